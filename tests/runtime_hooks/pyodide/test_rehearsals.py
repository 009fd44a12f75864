"""The calls that measure the probes' cost are invisible and harmless to the app."""

import json
import re
from pathlib import Path

import pytest

from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES
from tests.support.recording import record, write_app

PAGE = """<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { loadPyodide } from "./pyodide/pyodide.mjs";
  const pyodide = await loadPyodide();
  pyodide.FS.writeFile("awkward.py", await (await fetch("awkward.py")).text());
  console.log("SEEN", await pyodide.runPythonAsync("import awkward; await awkward.main()"));
  window.done = true;
</script>"""
SLOW_RUNS = [
    ("pyodide", "--native"),
    ("pyodide", "--no-isolation"),
    ("pyodide-0.29",),
    ("pyodide-0.28", "--builtins"),
    ("pyodide-0.27",),
]


@pytest.fixture(
    scope="module",
    params=[
        ("pyodide", "--builtins"),
        *(pytest.param(run, marks=pytest.mark.integration) for run in SLOW_RUNS),
    ],
    ids=" ".join,
)
def run(request, tmp_path_factory):
    package, *options = request.param
    program = (Path(__file__).parent / "programs/awkward.py").read_text()
    app = write_app(tmp_path_factory.mktemp("awkward"), {"index.html": PAGE, "awkward.py": program})
    arguments = ("--pyodide", NODE_MODULES / package, "--until", "window.done", "--console", *options)
    report = record(app, app / "run.wprof", "--events", "all", *arguments)
    return report, json.loads(re.search(r"SEEN (.*)", report.run.stderr)[1])


def test_the_apps_tracers_and_signal_handlers_see_only_the_app(run):
    _, seen = run
    assert [Path(file).name for file in seen["files"]] == ["awkward.py"]


def test_every_interrupt_reaches_the_app_once(run):
    _, seen = run
    assert seen["caught"] == seen["sent"] > 10


def test_the_apps_patches_are_not_run_and_its_exceptions_are_its_own(run):
    _, seen = run
    assert (seen["patched"], seen["wrong_exception"]) == ([], 0)


def test_the_profile_is_exact_and_holds_nothing_of_ours(run):
    report, seen = run
    profile = open_profile(report.path)
    assert report.figure("awkward.leaf") == seen["calls"]
    # Python 3.14 takes an interrupt as a function begins, and then reports only that it ended.
    assert report.profile["repaired_events"] <= seen["caught"]
    assert profile.overhead.unmeasured_calls == 0
    assert not [function.name for function in profile.functions if "wasmscope" in function.name]
    assert not [event for event in profile.events if "wasmscope" in str(event.detail)]
    assert "profiler-fault" not in {warning.code for warning in profile.info.warnings}
