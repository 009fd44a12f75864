"""A C extension from `collector build`, profiled in Pyodide."""

import shutil
import zipfile

import pytest

from collector.symbols.extension_build import extensions_in
from tests.support import toolchains
from tests.support.command import collector
from tests.support.pyodide_build import PYODIDE, build_environment
from tests.support.recording import Report, record, write_app
from tests.symbols.samples import FIXTURES, line_of, without_sections

APP = """
import tally

def score(item):
    return item * item

def main():
    return tally.total(score, 25)
"""
PAGE = """<script type="module">
import { loadPyodide } from "/pyodide/pyodide.mjs";
const pyodide = await loadPyodide();
await pyodide.loadPackage(new URL("WHEEL", location).href);
pyodide.FS.writeFile("app.py", await (await fetch("app.py")).text());
console.log("total", pyodide.runPython("import app; app.main()"));
window.done = true;
</script>"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    project = shutil.copytree(FIXTURES / "tally", tmp_path_factory.mktemp("build") / "tally")
    result = collector("build", "--no-isolation", "-x", cwd=project, env=build_environment())
    return project / result.stdout.strip()


def profile(folder, wheel_name, wheel_bytes, *options):
    files = {"index.html": PAGE.replace("WHEEL", wheel_name), "app.py": APP, wheel_name: wheel_bytes}
    arguments = ["--pyodide", PYODIDE, "--until", "window.done", "--native", "--console", *options]
    report = record(write_app(folder / "app", files), folder / "run.wprof", *arguments)
    assert f"total {sum(item * item for item in range(25))}" in report.run.stderr
    return report


def assert_python_calls_c_calls_python(report):
    wanted = ("app.main", "tally_total", "weigh", "app.score")
    calls = report.paths()
    into_score = {path: count for path, count in calls.items() if path[-1] == "app.score"}
    assert {tuple(name for name in path if name in wanted) for path in into_score} == {wanted}
    assert sum(into_score.values()) == 25
    for name, declaration in (("tally_total", "*tally_total("), ("weigh", "long weigh(")):
        (function,) = (each for each in report.functions if each["name"] == name)
        assert function["file"].endswith("tally.c")
        assert function["line"] == line_of(declaration, "tally/tally.c")


def test_python_caller_then_named_c_then_callback(wheel, tmp_path):
    assert_python_calls_c_calls_python(profile(tmp_path, wheel.name, wheel.read_bytes()))


def test_a_stripped_wheel_is_named_by_the_unstripped_one(wheel, tmp_path):
    stripped = tmp_path / wheel.name
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(stripped, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(
                name, without_sections(data, r"name|\.debug_.*") if name.endswith(".so") else data
            )
    report = profile(tmp_path, wheel.name, stripped.read_bytes())
    assert "PyInit_tally" in report.names
    assert "weigh" not in report.names
    assert "`collector build`" in report.warnings
    collector("symbolize", report.path, "--symbols", wheel)
    assert_python_calls_c_calls_python(Report(report.path))


def test_plain_pyodide_build_would_have_stripped_it(tmp_path):
    project = shutil.copytree(FIXTURES / "tally", tmp_path / "tally")
    toolchains.run("pyodide", "build", "--no-isolation", "-x", cwd=project, env=build_environment())
    (extension,) = extensions_in(next(project.glob("dist/*.whl")))
    assert (extension.named_count, extension.has_dwarf) == (0, False)
