"""Lines and memory in the report, comparisons, budgets and collapsed stacks."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from collector.automation import BudgetExceeded, CollectorError, load
from collector.model.heap import LIVE_UNKNOWN
from collector.model.profile import Function, Notice
from collector.model.timeline import Event
from collector.present.report.views import VIEWS
from tests.present.test_report import data, report
from tests.support.command import collector
from tests.support.counted import MB, MS, library, own, spent, write_counted
from tests.support.in_process import run
from tests.support.pantry import write_pantry

F, G = own("f"), own("g")


@pytest.fixture(scope="module")
def pantry(tmp_path_factory):
    return write_pantry(tmp_path_factory.mktemp("pantry") / "pantry.wprof")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.wprof"


def starting(lines, start):
    return [line for line in lines if line.startswith(start)]


def lines_of(*arguments):
    document = data(*arguments)
    names = {function["id"]: function["name"] for function in document["functions"]}
    return {(names[row.pop("function")], row.pop("line")): row for row in document["lines"]}


def compared(*arguments, expect=0):
    result = run("compare", *arguments) if not expect else collector("compare", *arguments, expect=expect)
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_hottest_line_pays_for_its_library_calls_but_not_for_the_apps_functions(pantry):
    screen = report(pantry)
    place = screen.index(
        "Hottest line: app.py:3 in app.add takes 360 ms in 6 hits, 60% of its function. See `--view lines`"
    )
    assert screen[place + 1].startswith("text = json.dumps(ITEMS)")
    assert screen[place + 2] == "Then 180 ms in 6 hits at app.py:10 in app.price: return sum(ITEMS)"
    rows = report(pantry, "--view", "lines")
    assert starting(rows, "6.0 ms 0.4% 186 ms 31.0% 6 app.py:2 in app.add")
    assert starting(report(pantry, "--view", "lines", "--all"), "12.0 ms 0.8% 360 ms 60.0% 6 app.py:3")


def test_json_lines_heed_the_section_and_the_focus(pantry):
    memory = {"allocations": 6, "allocated_bytes": 12 * MB, "live_bytes": 12 * MB}
    assert lines_of(pantry)["app.add", 4] == {"hits": 6, "ms": 24, "complete": True, **memory}
    one = lines_of(pantry, "--section", "click #add", "--occurrence", 2)
    assert [one["app.add", line]["ms"] for line in (2, 3)] == [31, 60]
    assert (one["app.add", 4]["live_bytes"], one["app.add", 5]["live_bytes"]) == (2 * MB, 0)
    assert list(lines_of(pantry, "--focus", "app.price")) == [("app.price", 10)]


def test_a_recursive_line_counts_once_and_one_with_only_memory_has_no_time(path):
    paths = {(F,): spent(), (F, 2): spent(ms=1), (F, 2, F): spent(), (F, 2, F, 2): spent(ms=4)}
    write_counted(path, {**paths, (G,): spent(ms=1), (G, 8): spent(0, allocated=64)})
    found = lines_of(path)
    assert (found["app.f", 2]["hits"], found["app.f", 2]["ms"]) == (2, 5)
    assert (found["app.g", 8]["ms"], found["app.g", 8]["complete"]) == (None, False)
    assert not [line for line in report(path, "--view", "lines") if "app.py:8" in line]


@pytest.mark.parametrize(("line_ms", "is_named"), [(5, False), (80, True)])
def test_a_partial_line_is_the_hottest_only_if_it_holds_much_of_its_function(path, line_ms, is_named):
    paths = {(F,): spent(ms=100 - line_ms), (F, 2): spent(9, line_ms), (G,): spent(), (G, 5): spent(ms=6)}
    screen = report(write_counted(path, paths, partial=[F]))
    named = "Hottest line: app.py:2 in app.f takes at least 80.0 ms in 9 hits (partial), 80% of its function"
    assert bool(starting(screen, "Hottest line")) == bool(starting(screen, named)) == is_named
    assert any(line.endswith("record with --lines app.f") for line in screen) != is_named
    rows = report(path, "--view", "lines")
    assert [row for row in rows if row.endswith(f" {line_ms}.0% 9+ app.py:2 in app.f (partial)")]
    assert [row for row in rows if re.fullmatch(rf"{100 - line_ms}.0 ms \S+ app.f \(no line\)", row)]


def test_the_lines_of_a_library_that_were_asked_for_are_not_folded(path):
    walk = library("copy.walk")
    write_counted(
        path, {(F,): spent(), (F, 2): spent(ms=1), (F, 2, walk): spent(), (F, 2, walk, 7): spent(3, 9)}
    )
    assert starting(report(path), "Hottest line: lib.py:7 in copy.walk takes 9.0 ms in 3 hits")


def test_memory_leads_with_the_leak_and_not_with_a_cache_a_buffer_or_the_start(pantry):
    assert report(pantry)[4:14] == [
        "Left behind: each click on #add keeps 2.0 MB (by the last 3 of 6), from app.py:4 in app.add: "
        "ITEMS.append(bytes(2_000_000))",
        "Left behind: each click on #add keeps 1 undestroyed proxy (by the last 3 of 6), from app.py:7 in "
        'app.add: on("click", create_proxy(add))',
        "Live memory: the app's code holds 20.0 MB; start-up and code that the app did not call hold "
        "50.0 MB. See `--view lines --metric live`",
        "12.0 MB from app.py:4 in app.add: ITEMS.append(bytes(2_000_000))",
        '5.0 MB from app.py:5 in app.add: CACHE.setdefault("all", load())',
        "3.0 MB from app.py:6 in app.add: LAST[:] = scratch()",
        "Allocates most: app.py:3 in app.add, ~60.0 MB, of which it holds none",
        "Proxies never destroyed: 6",
        '6 made by app.py:7 in app.add: on("click", create_proxy(add))',
        "Wasm memory grew: by 18.0 MB, of which 18.0 MB for app.py:4 in app.add",
    ]


def test_with_no_leak_no_bytes_are_said_to_be_left_behind(path):
    (left,) = starting(report(write_pantry(path, kept=0)), "Left behind")
    assert "proxy" in left


def test_a_module_with_no_lines_is_blamed_by_function(path):
    push = Function("push", "wasm", "list.wasm")
    events = [Event(0, "section", "step", second * 1000 * MS, 999 * MS) for second in range(4)]
    write_counted(
        path, *[{(push,): spent(allocated=5000, freed=1000)}] * 4, events=events, options={"memory": True}
    )
    screen = report(path)
    assert "Left behind: each run of step keeps 4.0 kB (by the last 2 of 4), from push" in screen
    assert "16.0 kB from push" in screen


def test_the_top_of_a_snippet_can_be_the_holder(path):
    top = Function("__main__.<module>", "python", "__main__", "<exec>", 1, source="app")
    paths = {(top,): spent(), (top, 1): spent(allocated=MB), (F,): spent(allocated=8)}
    write_counted(path, paths, source="kept = load()")
    assert "1.0 MB from <exec>:1 in __main__.<module>: kept = load()" in report(path)


def test_where_frees_cannot_be_seen_nothing_is_said_to_be_held(path):
    sort, order = Function("Shop.Sort", "dotnet"), Function("new Shop.Order", "dotnet", library=True)
    paths = {(sort,): spent(ms=1), (sort, order): spent(0, allocated=MB, freed=MB)}
    unknown = Notice("managed-objects", "There are no live bytes.", {LIVE_UNKNOWN: True})
    write_counted(path, paths, options={"memory": True}, warnings=[unknown])
    assert report(path)[3] == "Allocates most: Shop.Sort, 1.0 MB. See `--view flat --metric allocated`"
    assert "could not be followed" in collector("report", path, "--metric", "live", expect=1).stderr


@pytest.mark.parametrize(
    ("view", "live", "allocated"),
    [
        ("tree", "20.0 MB 28.6% 20.0 MB 6 app.add", "~95.0 MB 54.3% 35.0 MB 6 app.add"),
        ("flat", "20.0 MB 28.6% 20.0 MB 6 app.add", "~95.0 MB 54.3% ~95.0 MB 6 app.add"),
        ("bottom-up", "20.0 MB 28.6% 20.0 MB 6 app.add", "~95.0 MB 54.3% ~95.0 MB 6 app.add"),
        ("modules", "20.0 MB 28.6% 20.0 MB 12 app", "35.0 MB 20.0% ~95.0 MB 12 app"),
        ("lines", "12.0 MB 17.1% 12.0 MB 60.0% 6 app.py:4", "~60.0 MB 34.3% ~60.0 MB 63.2% 6 app.py:3"),
        ("sections", "20.0 MB 6 5.99 s", "~95.0 MB 6 5.99 s"),
    ],
)
def test_each_view_goes_by_either_metric_and_marks_estimates(pantry, view, live, allocated):
    assert starting(report(pantry, "--view", view, "--metric", "live"), live)
    assert starting(report(pantry, "--view", view, "--metric", "allocated"), allocated)


def test_what_needs_memory_says_how_to_record_it(pantry, path):
    write_counted(path, {(F,): spent(ms=1)})
    for command in (("report", path), ("compare", pantry, path), ("export", path, "--format", "collapsed")):
        error = collector(*command, "--metric", "live", expect=1).stderr
        assert "holds no live bytes. Record it again with --memory." in error
    assert load(path).function("app.f").live_bytes is None
    with pytest.raises(CollectorError, match="memory=True"):
        load(path).assert_budget("app.f", live_bytes=0)


def test_pyodides_start_is_left_out_of_a_scripts_report(path):
    write_pantry(path, options={"memory": True, "target": "app.py"})
    screen = report(path, "--view", "flat")
    assert starting(screen, "Left out: Pyodide's own start, 900 ms and 50.0 MB live")
    assert starting(screen, "420 ms 70.0% 600 ms 6 app.add")
    assert "importlib" not in "".join(screen)
    assert starting(report(path, "--view", "flat", "--all"), "900 ms 60.0%")
    assert sum(function["self_ms"] for function in data(path)["functions"]) == 1500


def test_quoted_source_stays_text_in_markdown(pantry, path):
    texts = [run("report", pantry, "--view", view, "--format", "markdown").stdout for view in VIEWS]
    texts.append(run("compare", pantry, write_pantry(path, dumps_ms=900), "--format", "markdown").stdout)
    pages = [MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text) for text in texts]
    assert sum("&lt;b&gt;@someone&lt;/b&gt; | `x`" in page for page in pages) == 3
    for page in pages:
        assert not re.search("<b>|<s>|@someone", re.sub(r"(?s)<code.*?</code>", "", page))


def test_a_comparison_finds_the_line_although_it_moved(pantry, path):
    write_pantry(path, dumps_ms=558, preamble="import json\n\n")
    assert starting(compared(pantry, path), "+3.00 s 6 360 ms 3.36 s 5: text = json.dumps(ITEMS)")
    assert "json.dumps(ITEMS)" not in "".join(compared(pantry, path, "--no-source"))
    first = json.loads(run("compare", pantry, path, "--format", "json").stdout)["lines"][0]
    assert first["base"] == {"line": 3, "hits": 6, "ms": 360, "complete": True}
    assert first["new"] == {"line": 5, "hits": 6, "ms": 3360, "complete": True}


def test_partial_lines_are_not_subtracted(tmp_path):
    source = "def f():\n    work()\n"
    base = write_counted(tmp_path / "a", {(F,): spent(ms=9), (F, 2): spent(ms=1)}, source=source, partial=[F])
    new = write_counted(tmp_path / "b", {(F,): spent(), (F, 2): spent(ms=500)}, source=source)
    assert "partial ≥ 1.0 ms 500 ms 2: work()" in compared(base, new)


def test_a_comparison_by_memory_has_a_verdict_and_a_gate(pantry, path):
    write_pantry(path, kept=5 * MB)
    screen = compared(pantry, path, "--metric", "live", "--fail-over", "10%", expect=1)
    assert screen[0] == "More live bytes: app.add has 18.0 MB more. In all: 70.0 MB → 88.0 MB, 18.0 MB more."
    assert "app.add: 20.0 MB → 38.0 MB (+18.0 MB, +90.0%)" in screen
    assert starting(screen, "+18.0 MB 12.0 MB 30.0 MB 4: ITEMS.append")
    assert starting(
        compared(pantry, path, "--metric", "live", "--fail-over", "30%", "--min-change", "19MB"),
        "Gate passed",
    )
    assert compared(path, pantry, "--metric", "live")[0].startswith(
        "Fewer live bytes: app.add has 18.0 MB less"
    )
    assert compared(pantry, pantry, "--metric", "allocated")[0].startswith("No change in allocated bytes")
    document = json.loads(run("compare", pantry, path, "--metric", "live", "--format", "json").stdout)
    assert (document["verdict"]["memory"]["change"], document["new"]["live_bytes"]) == ("more", 88 * MB)
    bad = collector(
        "compare", pantry, path, "--metric", "live", "--fail-over", "1%", "--min-change", "2ms", expect=2
    )
    assert "such as 500kB" in bad.stderr


def test_budgets_on_bytes_hold_what_a_function_calls(pantry):
    results = load(pantry)
    add = results.function("app.add")
    assert (add.allocated_bytes, add.live_bytes) == (95 * MB, 20 * MB)
    assert results.top(1, by="allocated_bytes") == [add]
    results.assert_budget("app.add", allocated_bytes=95 * MB, live_bytes=20 * MB)
    with pytest.raises(BudgetExceeded, match=r"(?s)95,000,000 \(estimated.*60.0 MB by this path.*json.dumps"):
        results.assert_budget("app.add", allocated_bytes=90 * MB)
    with pytest.raises(BudgetExceeded, match="live_bytes is 20,000,000, over"):
        load(pantry, "click #add").assert_budget("app.add", live_bytes=MB)


def test_collapsed_stacks_count_live_bytes(pantry):
    stacks = run("export", pantry, "--format", "collapsed", "--metric", "live").stdout.splitlines()
    assert sorted(stacks) == ["app.add 20000000", "importlib.load 50000000"]
