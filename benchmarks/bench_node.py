"""The same Python and SQLite work, recorded under Node and in Chromium."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import ROOT

# By runtime and name.
Calls = Counter[tuple[str, str]]


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        in_page, in_node = calls_in_both(Path(folder))
    differing = (in_page - in_node) + (in_node - in_page)
    yield Figure("Calls recorded under Node", in_node.total(), "")
    yield Figure("Calls that differ from the browser's", differing.total(), "", at_most=0)


def calls_in_both(folder: Path) -> tuple[Calls, Calls]:
    app = shutil.copytree(ROOT / "benchmarks/node_app", folder / "app")
    shutil.copytree(ROOT / "node_modules/pyodide", app / "pyodide")
    shutil.copytree(ROOT / "node_modules/sql.js/dist", app / "sql")
    return _calls(app, ".", "--until", "window.done"), _calls(app, "--", "node", "main.mjs")


def _calls(app: Path, *target: str) -> Calls:
    def collector(*arguments: str) -> bytes:
        done = subprocess.run([sys.executable, "-m", "collector", *arguments], cwd=app, capture_output=True)
        check(f"`collector {arguments[0]}` succeeds: {done.stderr.decode()}", not done.returncode)
        return done.stdout

    collector("record", "-o", "run.wprof", *target)
    report = json.loads(collector("report", "run.wprof", "--section", "work", "--format", "json"))
    calls = Calls()
    for each in report["functions"]:
        calls[each["runtime"], each["name"]] += each["calls"]
    check_equal("Additions of fractions", calls["python", "fractions.Fraction._add"], 299)
    check("SQLite was recorded", sum(count for key, count in calls.items() if key[0] == "wasm") > 100_000)
    return +calls
