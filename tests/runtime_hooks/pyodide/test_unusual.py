"""Generated functions, cancelled tasks, odd source files, snapshots, and apps that take what we use."""

import json
from pathlib import Path

import pytest

from collector.automation import record
from tests.capture.instrument.apps import Recording, run_unprofiled, serving, write_app
from tests.support.command import NODE_MODULES
from tests.support.recording import PYODIDE, Report
from tests.support.toolchains import pypi_download

PROGRAMS = Path(__file__).parent / "programs"
SCRIPT = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide();
for (const name of ["tally.py", "program.py"]) pyodide.FS.writeFile(name, await (await fetch(name)).text());
globalThis.results = JSON.parse(await pyodide.runPythonAsync("import program; await program.main()"));
results.tools = JSON.parse(pyodide.runPython("program.take_every_tool_id()"));"""
# Some files' `<module>` is left out, so that they are not first recorded as they are compiled.
INCLUDED = ("program", "made", "formula", "namedtuple_Pair", "latin", "edited.early", "edited.late", "*.ran")


def on_versions(*quick):
    packages = ("pyodide", "pyodide-0.29", "pyodide-0.27")
    return [each if each in quick else pytest.param(each, marks=pytest.mark.integration) for each in packages]


@pytest.fixture(scope="module", params=on_versions("pyodide"))
def run(request, tmp_path_factory):
    app = write_app(tmp_path_factory.mktemp("unusual"), SCRIPT, pyodide=NODE_MODULES / request.param)
    for name, program in {"program.py": "unusual.py", "tally.py": "tally.py"}.items():
        (app / name).write_bytes((PROGRAMS / program).read_bytes())
    recording = Recording(app, *(part for pattern in INCLUDED for part in ("--include", pattern)))
    return recording, Report(recording.path)


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("program.Point.__init__", [30]),
        ("program.Invoice.__init__", [2]),
        ("program.Invoice.__lt__", [1]),
        ("namedtuple_Pair.Pair.__new__", [1]),
        ("made.rule", [3, 5]),
        ("program.generated.<locals>.<lambda>", [1, 2]),
        ("formula.<module>", [9]),
    ],
)
def test_functions_that_share_a_name_and_a_line_keep_their_own_rows(run, name, calls):
    assert sorted(function["calls"] for function in run[1].functions if function["name"] == name) == calls


def test_what_is_thrown_into_runs_under_those_that_await_it(run):
    recording, report = run
    own = {tuple(path.split()): calls for path, calls in recording.results["paths"].items()}
    assert ("nested", "nested", "nested", "inner", "cleanup") in own
    recorded = report.paths("program.")
    assert {path: recorded.get(path) for path in own} == own
    assert report.profile["repaired_events"] == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("latin.café", "# coding: latin-1\ndef café(): return 'é'\n"),
        ("edited.early", "def early(): return 1\n"),
        ("edited.late", "\n\ndef late(): return 22\n"),
        ("script.ran", "def ran(): return 1\nran()\n"),
        ("impostor.ran", None),
    ],
)
def test_the_source_is_the_text_that_python_compiled_or_none(run, name, text):
    profile = run[0].profile
    (function,) = (function for function in profile.functions if function.name == name)
    assert (function.source and profile.detail.source(function.source)) == text


def test_the_app_gets_any_tool_id_and_the_profile_says_when_none_is_left(run):
    recording, report = run
    assert recording.results["tools"] == ["the app"] * 6
    assert (report.figure("program.in_time"), report.figure("program.too_late")) == (5, 0)
    assert "sys.monitoring" in recording.warnings["python-no-tool"]


MAKE_SNAPSHOT = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const first = await loadPyodide({ _makeSnapshot: true });
first.runPython("def square(n): return n * n\\nsquare(1)");
globalThis.snapshot = first.makeMemorySnapshot();
first.runPython("square(2)");
const second = await loadPyodide({ _loadSnapshot: snapshot });
globalThis.results = second.runPython("sum([square(n) for n in range(10)])");"""
DOWNLOAD = """Object.assign(document.createElement("a"),
  { href: URL.createObjectURL(new Blob([snapshot])), download: "made" }).click()"""
USE_SNAPSHOT = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const _loadSnapshot = new Uint8Array(await (await fetch("made")).arrayBuffer());
globalThis.results = (await loadPyodide({ _loadSnapshot })).runPython(`
import gc, sys, colorsys
gc.collect()
ours = [each for each in (*sys.modules, *sys.meta_path) if "wasmscope" in str(each)]
tools = set(map(sys.monitoring.get_tool, range(6)))
str((square(7), ours, gc.callbacks, tools, sys.monitoring.use_tool_id))`);"""


@pytest.mark.parametrize("package", on_versions())
def test_a_snapshot_holds_nothing_of_the_profiler(chromium, tmp_path, package):
    app = write_app(tmp_path, MAKE_SNAPSHOT, pyodide=NODE_MODULES / package)
    with serving(app) as url, chromium.new_context() as context, record(context, memory=True) as recording:
        page = context.new_page()
        page.goto(url)
        page.wait_for_function("globalThis.done", timeout=120_000)
        assert page.evaluate("results") == 285
        with page.expect_download() as download:
            page.evaluate(DOWNLOAD)
        download.value.save_as(app / "made")
    report = Report(recording.path)
    assert (report.figure("__main__.square"), report.profile["repaired_events"]) == (12, 0)
    (app / "app.js").write_text(USE_SNAPSHOT)
    assert run_unprofiled(chromium, app) == "(49, [], [], {None}, <built-in function use_tool_id>)"


FROZEN = """
import gc, freezegun, time
def leaf(): pass
with freezegun.freeze_time("2001-01-01") as clock:
    import colorsys
    class Slow:
        def __del__(self): clock.tick(3600)
    cycle = Slow(); cycle.own = cycle; del cycle
    gc.collect()
    for _ in range(100_000): leaf()
    now = time.time()
now"""


@pytest.mark.integration
def test_a_frozen_clock_is_the_apps_alone(tmp_path):
    wheels = pypi_download("freezegun==1.5.5", "python-dateutil==2.9.0.post0", "six==1.17.0")
    script = f"""
      import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
      const pyodide = await loadPyodide();
      for (const name of {json.dumps([wheel.name for wheel in wheels.glob("*.whl")])})
        pyodide.unpackArchive(await (await fetch(`wheels/${{name}}`)).arrayBuffer(), "zip");
      globalThis.results = pyodide.runPython({json.dumps(FROZEN)});"""
    recording = Recording(write_app(tmp_path, script, pyodide=PYODIDE, wheels=wheels))
    assert (recording.results, recording.calls()["__main__.leaf"]) == (978307200 + 3600, 100_000)
    events = recording.profile.events
    (imported,) = (event for event in events if event.name == "colorsys")
    assert imported.duration_us > 0
    assert min(event.start_us for event in events if event.kind == "gc") > 0
