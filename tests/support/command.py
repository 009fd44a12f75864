"""Runs the real `collector` command."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
NODE_MODULES = ROOT / "node_modules"
COLLECTOR = [sys.executable, "-m", "collector"]


def collector(*arguments, expect=0, **options):
    result = subprocess.run([*COLLECTOR, *map(str, arguments)], capture_output=True, text=True, **options)
    assert "Traceback (most recent call last)" not in result.stderr or "page error" in result.stderr, (
        result.stderr
    )
    assert result.returncode == expect, result.stderr
    return result
