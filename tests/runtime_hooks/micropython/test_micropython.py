"""MicroPython's functions, against CPython's account of the same program."""

import asyncio
import json
import runpy
import sys
from collections import Counter
from pathlib import Path

import pytest

from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES
from tests.support.fib_app import page_html
from tests.support.recording import copy_package, record, write_app
from tests.support.toolchains import npm

PROGRAM = Path(__file__).with_name("program.py")
PACKAGE = "@micropython/micropython-webassembly-pyscript"
RUN = """
python.runPython("import program; print('RESULT', program.main())");
await python.runPythonAsync("await program.gather()");"""


def record_app(folder, script, *options, package=NODE_MODULES / PACKAGE, build="micropython"):
    start = f"""import {{ loadMicroPython }} from "./mp/micropython.mjs";
        const python = await loadMicroPython({{ url: new URL("mp/{build}.wasm", location).href }});
        python.FS.writeFile("/program.py", {json.dumps(PROGRAM.read_text())});"""
    app = write_app(
        folder / "app", {"index.html": page_html(), "app.js": f"{start}{script}\nwindow.done = 1"}
    )
    copy_package(package, app / "mp")
    return record(app, folder / "run.wprof", "--until", "window.done", "--console", *options)


@pytest.fixture(scope="module")
def expected():
    """The result, the calls by path, and the line of each function."""
    program, stack, frames, paths, lines = runpy.run_path(str(PROGRAM)), [], set(), Counter(), {}

    def note(frame, event, _argument):
        if frame.f_code.co_filename != str(PROGRAM):
            return
        if event == "call":
            stack.append(frame.f_code.co_qualname)
            paths[tuple(stack)] += frame not in frames
            frames.add(frame)
            lines.setdefault(stack[-1], set()).add(frame.f_code.co_firstlineno)
        elif event == "return":
            stack.pop()

    sys.setprofile(note)
    try:
        result = program["main"]()
        asyncio.run(program["gather"]())
    finally:
        sys.setprofile(None)
    return result, dict(paths), lines


def assert_exact(report, expected):
    result, paths, lines = expected
    assert f"RESULT {result}" in report.run.stdout + report.run.stderr
    recorded = {path: calls for path, calls in report.paths("program.").items() if path[0] != "<module>"}
    assert recorded == paths
    for name, numbers in lines.items():
        assert {one["line"] for one in report.functions if one["name"] == f"program.{name}"} == numbers, name
    assert report.profile["repaired_events"] == 0
    assert not [warning for warning in report.profile["warnings"] if "clock" not in warning]


def test_every_kind_of_function_has_its_calls_its_line_and_its_source(tmp_path, expected):
    report = record_app(tmp_path, RUN)
    assert_exact(report, expected)
    assert report.figure("program.numbers", "resumes") == 3 + 2
    profile = open_profile(report.path)
    functions = {function.name: function for function in profile.functions}
    assert profile.detail.source(functions["program.Shape.area"].source) == PROGRAM.read_text()
    assert functions["asyncio.core.sleep"].library
    assert not functions["program.fib"].library
    assert "micropython" in profile.threads[0].costs.kinds


@pytest.mark.integration
@pytest.mark.parametrize(
    ("version", "build"),
    [("1.24.1", "micropython"), ("1.28.0-6", "micropython-ulab"), ("1.29.0-6", "micropython-settrace")],
)
def test_other_releases_and_builds(tmp_path, expected, version, build):
    package = npm(f"{PACKAGE}@{version}") / PACKAGE
    assert_exact(record_app(tmp_path, RUN, package=package, build=build), expected)


STEERING = """
import program, wasmscope

@wasmscope.section("plain")
def plain():
    return program.fib(5)

@wasmscope.section("awaited")
async def awaited():
    return await program.gather()

plain()
await awaited()
with wasmscope.section("block"):
    program.fib(6)
wasmscope.stop()
program.fib(20)
wasmscope.start()
"""
# Each snippet is freed before the next, which then gets its addresses.
SNIPPETS = """
for (let n = 0; n < 30; n++) {
  python.runPython(`def step${n}(): pass\\nfor _ in range(${n + 1}): step${n}()\\ndel step${n}`);
  python.runPython("import gc; gc.collect()");
}
try { python.runPython("import js\\ndef throws(): js.JSON.parse('{')\\nthrows()"); } catch {}"""


def test_filters_sections_and_code_that_is_replaced(tmp_path):
    script = f"await python.runPythonAsync({json.dumps(STEERING)});{SNIPPETS}"
    options = ("--include", "micropython:program", "--include", "__main__", "--exclude", "*.fetch")
    report = record_app(tmp_path, script, *options)
    assert [report.figure(f"__main__.step{n}") for n in range(30)] == list(range(1, 31))
    assert report.figure("program.fib") == 15 + 25
    assert not {"program.fetch", "asyncio.core.sleep"} & report.names
    assert report.profile["repaired_events"] == 0
    in_sections = {
        name: type(report)(report.path, "--section", name) for name in ("plain", "awaited", "block")
    }
    assert (in_sections["plain"].figure("program.fib"), in_sections["block"].figure("program.fib")) == (
        15,
        25,
    )
    assert in_sections["awaited"].paths("program.")["gather", "leaf"] == 2


@pytest.mark.integration
def test_an_interpreter_that_is_not_recognised_runs_on_and_is_named(tmp_path):
    script = "python.runPython('print(\"RESULT\", 6 * 7)')"
    report = record_app(tmp_path, script, package=npm(f"{PACKAGE}@1.21.0-279") / PACKAGE)
    assert "RESULT 42" in report.run.stdout + report.run.stderr
    assert "This MicroPython's Python runs unprofiled" in report.warnings
