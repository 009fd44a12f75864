"""Hits and times of lines, and the budget of those that nobody asked for."""

from collections import Counter
from pathlib import Path

import pytest

from collector.analysis.sections import section_ranges
from collector.analysis.totals import function_totals
from collector.model.samples import sampled_nodes
from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.runtime_hooks.pyodide.programs.lined import SPIN_STEPS
from tests.support.command import NODE_MODULES

PROGRAM = (Path(__file__).parent / "programs/lined.py").read_text()
SCRIPT = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.FS.writeFile("lined.py", await (await fetch("lined.py")).text());
const lined = pyodide.pyimport("lined");
if (globalThis.wasmscope) {
  wasmscope.section("counted", () => pyodide.runPython("import lined; lined.work(int)"));
  wasmscope.section("timed", () => pyodide.runPython("lined.work(lined.spin)"));
  lined.cheap();
  globalThis.results = lined.with_line_events().toJs();
} else globalThis.results = JSON.parse(lined.traced_hits());"""
EXACT = (
    "--exclude",
    "__main__",
    "--lines",
    "lined",
    "--lines",
    "difflib",
    "--lines",
    "fractions",
    "--lines",
    "lnied.work",
)


def lined_app(folder, package="pyodide"):
    (folder / "lined.py").write_text(PROGRAM)
    return write_app(folder, SCRIPT, pyodide=NODE_MODULES / package)


def figures(profile, column, section=None):
    """By function and line, counting recursion once in a cost."""
    lines = profile.detail.lines(section and section_ranges(profile, section))
    values = lines.own[column] if column == "calls" else lines.total[column] * lines.outermost
    found = Counter()
    for node, line, value in zip(lines.node, lines.line.tolist(), values.tolist(), strict=True):
        found[f"{profile.functions[profile.tree.function[node]].name}:{line}"] += value
    return +found


def place(function, comment):
    (line,) = (at for at, text in enumerate(PROGRAM.splitlines(), 1) if text.endswith(f"# {comment}"))
    return f"lined.{function}:{line}"


@pytest.mark.integration
@pytest.mark.parametrize("package", ["pyodide", "pyodide-0.29", "pyodide-0.28", "pyodide-0.27"])
def test_hits_are_those_of_settrace(chromium, tmp_path, package):
    app = lined_app(tmp_path, package)
    traced, recording = run_unprofiled(chromium, app), Recording(app, *EXACT)
    assert len(traced) > 200
    assert figures(recording.profile, "calls", "counted") == traced
    assert recording.profile.detail.lines().complete.all()
    assert "'lnied.work' matched no function" in recording.warnings["unmatched-pattern"]
    assert recording.profile.info.repaired_events == 0


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return Recording(lined_app(tmp_path_factory.mktemp("lined")), "--min-duration", "5ms")


@pytest.fixture(scope="module")
def profile(recording):
    return recording.profile


@pytest.mark.parametrize(
    ("function", "comment", "spins"),
    [
        ("loops", "in a comprehension", 3),
        ("numbers", "after a yield", 3),
        ("awaiting", "after an await", 1),
        ("awaiting", "while cancelled", 1),
        ("outer", "awaits the cancelled", 2),
        ("exceptions", "raises", 2),
        ("exceptions", "handles", 2),
        ("recursion", "recurses", 1),
    ],
)
def test_a_line_holds_what_it_called_and_no_more_than_its_function(profile, function, comment, spins):
    (number,) = (at for at, each in enumerate(profile.functions) if each.name == f"lined.{function}")
    whole_us = function_totals(profile.tree, len(profile.functions)).raw.total_us[number]
    # No machine takes a step in 3 ns, and a line with no spin takes microseconds.
    assert 0.003 * spins * SPIN_STEPS < figures(profile, "raw_self_us")[place(function, comment)] <= whole_us


def test_by_default_only_the_apps_lines_are_timed_and_cheap_ones_not_for_long(profile):
    lines = profile.detail.lines()
    names = [profile.functions[number].name for number in profile.tree.function[lines.node]]
    assert {name.partition(".")[0] for name in names} == {"lined", "__main__"}
    partial = {name for name, is_complete in zip(names, lines.complete, strict=True) if not is_complete}
    assert partial - {"lined.spin"} == {"lined.cheap", "lined.cheap_steps.<locals>.<genexpr>"}
    assert 0 < max(hits for line, hits in figures(profile, "calls").items() if "cheap" in line) < 400_000


def test_a_function_whose_lines_have_ended_raises_no_more_line_events(recording):
    assert recording.results == ["work"]


@pytest.mark.integration
@pytest.mark.parametrize("package", ["pyodide-0.29", "pyodide-0.27"])
def test_line_events_end_in_older_pythons_too(tmp_path, package):
    recording = Recording(lined_app(tmp_path, package))
    assert recording.results == ["work"]
    assert recording.calls(column="resumes")["lined.cheap_steps.<locals>.<genexpr>"] == 100_000
    assert recording.profile.info.repaired_events == 0


def test_lines_are_in_neither_the_tree_nor_the_timeline(profile):
    tree = profile.tree
    paths = [tuple(tree.function[tree.path(node)]) for node in range(len(tree))]
    assert (len(set(paths)), tree.function.min() >= 0) == (len(tree), True)
    (work,) = (
        node for node in range(len(tree)) if profile.functions[tree.function[node]].name == "lined.cheap"
    )
    assert tree.calls[work] == 1
    spans = list(profile.detail.spans(0))
    assert sum(map(len, spans)) > 30
    depth = tree.path_sum(1 - sampled_nodes(tree, profile.functions)) - 1
    assert all((chunk.depth == depth[chunk.node]).all() for chunk in spans)
