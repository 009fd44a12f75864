import json
from fractions import Fraction

import pytest
from markdown_it import MarkdownIt

from collector.analysis.compare import compare_profiles
from collector.analysis.compare_gate import judge
from collector.model.profile import Function
from collector.model.timeline import Event
from collector.store.reader import open_profile
from tests.present.exports.cases import AWKWARD_NAMES
from tests.support.command import collector
from tests.support.synthetic import Call, write_profile


def counted(path, counts, **info):
    """app.main calls each function so many times, for 1 µs each."""
    callees = [function for function, count in counts.items() for _ in range(count)]
    calls = [Call(function, n, n + 1) for n, function in enumerate(callees)]
    return write_profile(path, {"main": [Call("app.main", 0, len(calls), calls)]}, **info)


@pytest.fixture
def pair(tmp_path):
    def make(before, after, **new_info):
        return counted(tmp_path / "base.wprof", before), counted(tmp_path / "new.wprof", after, **new_info)

    return make


def changes(base, new, **options):
    comparison = compare_profiles(open_profile(base), open_profile(new), **options)
    figures = enumerate(zip(*comparison.by_path("calls"), strict=True))
    return {" ".join(comparison.path_names(node)): (old, now) for node, (old, now) in figures if old != now}


def test_a_rebuild_that_renumbers_functions_changes_nothing(pair):
    def build(digest, *names):
        return {
            Function(name, "wasm", f"app.{digest}.wasm", index=n, module_hash=digest): len(name)
            for n, name in enumerate(names)
        }

    assert changes(*pair(build("aa", "parse", "emit"), build("bb", "emit", "parse"))) == {}


def test_numbers_match_only_within_a_module_and_are_warned_of(pair):
    def unnamed(module, digest):
        return Function("wasm-function[3]", "wasm", module, index=3, module_hash=digest)

    paths = pair({unnamed("a", "1"): 1, unnamed("b", "2"): 5}, {unnamed("a", "1"): 5, unnamed("b", "3"): 1})
    comparison = compare_profiles(*map(open_profile, paths))
    assert sorted(zip(*comparison.by_function("calls"), strict=True)) == [(1, 1), (1, 5), (5, 1)]
    assert "collector symbolize" in comparison.warnings[0]


def test_a_call_that_moved_shows_by_path_but_not_a_job_that_changed_threads(tmp_path):
    def job(caller):
        return [Call(caller, 0, 9, [Call("key", 1, 2)])]

    base = write_profile(tmp_path / "a.wprof", {"main": job("sort"), "w1": job("work"), "w2": []})
    new = write_profile(
        tmp_path / "b.wprof", {"main": [Call("sort", 0, 9), Call("key", 9, 9)], "w1": [], "w2": job("work")}
    )
    assert changes(base, new) == {"sort key": (1, 0), "key": (0, 1)}


def test_a_section_leaves_the_rest_out(tmp_path):
    def run(name, loads):
        calls = [*[Call("load", 0, 0)] * loads, Call("click", 20, 30, [Call("key", 20, 20)] * loads)]
        return write_profile(tmp_path / name, {"main": calls}, events=[Event(0, "section", "go", 20, 10)])

    assert changes(run("a.wprof", 1), run("b.wprof", 3), section="go") == {"click key": (1, 3)}
    missing = collector("compare", tmp_path / "a.wprof", tmp_path / "b.wprof", "--section", "x", expect=1)
    assert "base profile" in missing.stderr


@pytest.mark.parametrize(
    ("before", "after", "min_change", "breaches"),
    [
        ({"f": 100}, {"f": 110}, None, []),
        ({"f": 100}, {"f": 111}, None, ["total", "f"]),
        ({"f": 100}, {"f": 10}, None, []),
        ({"big": 1000, "f": 20}, {"big": 1000, "f": 40}, None, ["f"]),
        ({"big": 1000, "f": 20}, {"big": 1000, "f": 40}, 21, []),
        ({"big": 1000, "f": 20}, {"big": 1000, "f": 40}, Fraction(5, 100), []),
        ({"big": 1000, "f": 1}, {"big": 1000, "f": 2}, None, []),
        ({"big": 1000, "f": 1}, {"big": 1000, "f": 2}, 0, ["f"]),
        ({"a": 100, "b": 100}, {"a": 50, "b": 150}, None, ["b"]),
        ({"big": 1000, "old": 500}, {"big": 1000, "renamed": 500}, None, []),
        ({"big": 1000}, {"big": 1000, "eq": 50}, None, ["added"]),
    ],
)
def test_what_fails_a_gate_of_ten_percent(pair, before, after, min_change, breaches):
    base, new = map(open_profile, pair(before, after))
    verdict = judge(compare_profiles(base, new), new.info, "calls", Fraction(1, 10), min_change)
    assert [breach.name or breach.kind for breach in verdict.breaches] == breaches
    assert verdict.passed == (not breaches)


def test_a_run_that_broke_off_or_did_nothing_fails_the_gate(pair, tmp_path):
    base, new = pair({"f": 100}, {"f": 5}, complete=False, end_reason="crash")
    assert "incomplete" in collector("compare", base, new, "--fail-over", "10%", expect=1).stdout
    empty = write_profile(tmp_path / "empty.wprof", {"main": []})
    assert "no calls" in collector("compare", base, empty, "--fail-over", "10%", expect=1).stdout


def test_text_names_the_function_and_its_path(pair):
    paths = pair({"app.key": 100, "app.same": 7}, {"app.key": 2500, "app.same": 7})
    lines = [line.split() for line in collector("compare", *paths).stdout.splitlines()]
    assert ["+2,400", "+2,400.0%", "100", "2,500", "app.key"] in lines
    assert ["+2,400", "+2,400.0%", "100", "2,500", "app.main", "›", "app.key"] in lines
    assert not any("app.same" in line for line in lines)
    assert "Gate passed" in collector("compare", *paths[::-1], "--fail-over", "0").stdout


def test_json_has_the_figures_and_the_verdict(pair):
    paths = pair({"app.key": 1000, "app.gone": 1}, {"app.key": 3000})
    options = ("--format", "json", "--metric", "time", "--fail-over", "50%", "--min-change", "1ms")
    document = json.loads(collector("compare", *paths, *options, expect=1).stdout)
    key, gone, main = document["functions"]
    assert (key["name"], key["base"], key["new"]["calls"]) == (
        "app.key",
        {"calls": 1000, "self_ms": 1, "total_ms": 1},
        3000,
    )
    assert (gone["status"], main["new"]["total_ms"]) == ("removed", 3)
    (node,) = (node for node in document["nodes"] if node["function"] == key["id"])
    assert document["nodes"][node["parent"]]["function"] == main["id"]
    assert document["gate"]["breaches"][1] == {"kind": "function", "name": "app.key", "base": 1, "new": 3}


def test_names_stay_text_in_markdown_and_in_the_terminal(pair):
    names = [*AWKWARD_NAMES, "[x](javascript:1) @someone *a* _b_", "operator||", "a\\|b", "\x1b[2J"]
    paths = pair(dict.fromkeys(names, 1), dict.fromkeys(names, 2), label="<script>")
    text = collector("compare", *paths, "--format", "markdown", "--fail-over", "1%", expect=1).stdout
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert sum(token.type == "tr_open" for token in tokens) == 2 * (len(names) + 1)
    spans = {child.content for child in inline if child.type == "code_inline"}
    assert {name for name in names if name.isprintable() and "\\|" not in name} <= spans
    assert "\\x1b[2J" in collector("compare", *paths).stdout


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("--fail-over", "10"), "such as 10%"),
        (("--min-change", "5"), "Add --fail-over"),
        (("--fail-over", "10%", "--min-change", "5ms"), "number of calls"),
    ],
)
def test_bad_options_get_a_remedy(arguments, remedy):
    assert remedy in collector("compare", "a", "b", *arguments, expect=2).stderr
