"""Installs the package outside the checkout, as users do, and profiles an app with it."""

import os
import subprocess
import sys
import urllib.request

import pytest

from tests.support.fib_app import fib_app, fib_calls
from tests.support.recording import Report, serve


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.usefixtures("users_browser")
def test_record_and_serve_work_when_installed(repository, tmp_path, source):
    scripts = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", scripts.parent)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        (wheel,) = tmp_path.glob("*.whl")
        # With nothing on PATH, there is no Node.
        run(scripts / "pip", "install", "-q", wheel, env=os.environ | {"PATH": str(scripts)})
    else:
        run(scripts / "pip", "install", "-q", f"git+{repository.as_uri()}")
    app = fib_app(tmp_path / "app", "fib(10)")
    run(scripts / "collector", "record", app, "-o", "run.wprof", cwd=tmp_path)
    assert Report(tmp_path / "run.wprof").figure("fib") == fib_calls(10)
    with serve(app, command=[scripts / "collector"], cwd=tmp_path) as served:
        assert b"<script" in urllib.request.urlopen(served.ui).read()
        assert b"WebAssembly" in urllib.request.urlopen(f"{served.ui}shim.js").read()
        assert b"def mark" in urllib.request.urlopen(f"{served.ui}wasmscope.py").read()
