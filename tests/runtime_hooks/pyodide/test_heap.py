"""`--memory` in Python, against `tracemalloc` in a page with no profiler."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.support.command import NODE_MODULES
from tests.support.recording import PYODIDE, first_screen
from tests.support.toolchains import pyodide_wheels, pypi_download

pytestmark = pytest.mark.integration

PROGRAM = (Path(__file__).parent / "programs/hoarding.py").read_text()
LOAD = """import { loadPyodide } from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide();"""
SCRIPT = f"""{LOAD}
pyodide.FS.writeFile("hoarding.py", await (await fetch("hoarding.py")).text());
const hoarding = pyodide.pyimport("hoarding");
globalThis.results = globalThis.wasmscope ? (hoarding.work(), 0) : JSON.parse(hoarding.traced_bytes());
for (let click = 0; click < 7; click++) hoarding.on_click(null);"""


def own_by_line(profile, counter, file):
    lines, found = profile.detail.lines(), Counter()
    for node, line, value in zip(lines.node, lines.line.tolist(), lines.own[counter].tolist(), strict=True):
        found[line] += value * (profile.functions[profile.tree.function[node]].file or "").endswith(file)
    return +found


def line_of(comment, text=PROGRAM):
    (line,) = (at for at, each in enumerate(text.splitlines(), 1) if each.endswith(f"# {comment}"))
    return line


@pytest.fixture(
    scope="module",
    params=[
        ("pyodide",),
        ("pyodide-0.29", "--no-lines"),
        ("pyodide-0.27", "--no-lines"),
    ],
    ids=" ".join,
)
def run(request, chromium, tmp_path_factory):
    package, *options = request.param
    app = write_app(tmp_path_factory.mktemp("hoarding"), SCRIPT, pyodide=NODE_MODULES / package)
    (app / "hoarding.py").write_text(PROGRAM)
    traced = {int(line): size for line, size in run_unprofiled(chromium, app).items()}
    return Recording(app, "--memory", *options).profile, traced


@pytest.mark.parametrize("comment", ["small objects", "large blocks", "reallocated", "from the raw domain"])
def test_live_bytes_are_within_5_per_cent_of_tracemalloc(run, comment):
    profile, traced = run
    line = line_of(comment)
    assert traced[line] > 1e6
    assert own_by_line(profile, "live_bytes", "hoarding.py")[line] == pytest.approx(traced[line], rel=0.05)


def test_what_is_freed_was_allocated_and_is_not_live(run):
    profile, _ = run
    allocated, live = (
        own_by_line(profile, name, "hoarding.py") for name in ("allocated_bytes", "live_bytes")
    )
    assert allocated[line_of("freed")] > 5 * 50_000 * 90
    assert live[line_of("freed")] < 50_000


def test_large_blocks_are_exact_and_dense_small_ones_are_marked_as_estimates(run):
    estimated = own_by_line(run[0], "estimated_bytes", "hoarding.py")
    assert estimated[line_of("large blocks")] < 10_000 < estimated[line_of("freed")]


def test_only_a_proxy_that_was_never_destroyed_is_live(run):
    made, live = (own_by_line(run[0], name, "hoarding.py") for name in ("proxies", "live_proxies"))
    assert live == {line_of("never destroyed"): 7}
    assert made[line_of("destroyed")] == made[line_of("borrowed")] == 7


WITH_NUMPY = """
import numpy
kept = []
def step():
    scratch = numpy.ones(300_000) * 2  # freed
    kept.append(numpy.zeros(100_000) + scratch[0])  # leaked
for _ in range(6): step()
sum(each.nbytes for each in kept)"""


def test_numpys_buffers(tmp_path):
    [wheel] = pyodide_wheels("numpy==2.6.0rc1").glob("*.whl")
    script = f"""{LOAD}
      await pyodide.loadPackage(new URL("wheels/{wheel.name}", location).href);
      globalThis.results = pyodide.runPython({json.dumps(WITH_NUMPY)}, {{ filename: "app.py" }});"""
    recording = Recording(write_app(tmp_path, script, pyodide=PYODIDE, wheels=wheel.parent), "--memory")
    allocated, live = (
        own_by_line(recording.profile, name, "app.py") for name in ("allocated_bytes", "live_bytes")
    )
    leaked = line_of("leaked", WITH_NUMPY)
    assert live[leaked] == pytest.approx(recording.results, rel=0.02)
    assert allocated[leaked] <= 2.02 * recording.results
    assert live[line_of("freed", WITH_NUMPY)] < 10_000
    assert f"app.py:{leaked} " in first_screen(recording.path)


OWN_TOOLS = """
import coverage, io, json, os, pdb, tracemalloc
lines = ["def work(n):", "kept = bytearray(n)", "if n < 0:", "    n = 0", "return kept"]
open("app.py", "w").write("\\n    ".join(lines))
import app
seen = []
for core in ("sysmon", "pytrace"):
    os.environ["COVERAGE_CORE"] = core
    measure = coverage.Coverage(data_file=None, include="*app.py")
    measure.start(); app.work(1); measure.stop()
    seen.append(sorted(measure.get_data().lines(app.__file__)))
output = io.StringIO()
pdb.Pdb(stdin=io.StringIO("next\\nnext\\np len(kept)\\ncontinue\\n"), stdout=output).runcall(app.work, 5)
tracemalloc.start()
traced = app.work(2_000_000)
seen += [output.getvalue(), tracemalloc.get_traced_memory()[0] // 10**6]
tracemalloc.stop()
later = app.work(3_000_000)
json.dumps(seen)"""


def test_the_apps_own_coverage_debugger_and_tracemalloc_still_work(chromium, tmp_path):
    [wheel] = pypi_download("coverage==7.10.7", options=("--platform", "any")).glob("*.whl")
    script = f"""{LOAD}
      pyodide.unpackArchive(await (await fetch("wheels/{wheel.name}")).arrayBuffer(), "zip");
      globalThis.results = JSON.parse(pyodide.runPython({json.dumps(OWN_TOOLS)}));"""
    app = write_app(tmp_path, script, pyodide=PYODIDE, wheels=wheel.parent)
    recording = Recording(app, "--memory", "--include", "app", "--lines", "app")
    assert recording.results == run_unprofiled(chromium, app)
    assert recording.results[:2] == [[2, 3, 5]] * 2
    assert own_by_line(recording.profile, "calls", "app.py")[2] == 5
    assert own_by_line(recording.profile, "live_bytes", "app.py")[2] == pytest.approx(5e6, rel=0.01)


def test_code_that_takes_the_place_of_freed_code_has_its_own_lines(tmp_path):
    program = """
kept = []
for blank in range(20):
    exec(compile("\\n" * blank + "kept.append(bytes(1_000_000))", "/home/pyodide/cell.py", "exec"))
"""
    script = f"{LOAD}\npyodide.runPython({json.dumps(program)});\nglobalThis.results = 0;"
    profile = Recording(write_app(tmp_path, script, pyodide=PYODIDE), "--memory", "--no-lines").profile
    megabytes = {line: size // 10**6 for line, size in own_by_line(profile, "live_bytes", "cell.py").items()}
    assert megabytes == dict.fromkeys(range(1, 21), 1)
