"""`collector report`, on one profile whose figures can be worked out by hand."""

import json
import pstats
import random
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from collector.analysis.libraries import folds_by_default
from collector.analysis.reshape import focusing, hiding
from collector.automation import UsageError, load
from collector.model.profile import Function
from collector.model.timeline import Event
from collector.present.missing_source import why_no_source
from collector.present.report.views import VIEWS
from collector.present.reshape_notes import focus_note
from collector.store.reader import open_profile
from tests.analysis.test_time_range import flattened, random_calls
from tests.present.exports.cases import AWKWARD_NAMES
from tests.support.in_process import run
from tests.support.synthetic import Call, write_profile

MS = 1000
DUMPS, ENCODE = (
    Function(name, "python", name.rpartition(".")[0], library=True)
    for name in ("json.dumps", "json.encoder.walk")
)
# Each click takes 1 ms itself, and then saves for so many.
SAVES = [n if n != 7 else 400 for n in range(1, 21)]


def call(function, start, end, *children):
    return Call(function, start * MS, end * MS, list(children))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    calls = [call("shop.setup", 300, 400, *(call(f"shop.step{n}", 300 + n, 301 + n) for n in range(12)))]
    events = [Event(0, "resource", "big.data", 0, 300 * MS, {"bytes": 5_000_000})]
    for second, time in enumerate(SAVES, 1):
        start, end = second * 1000 + 1, second * 1000 + 1 + time
        saving = call("shop.save", start, end, call(DUMPS, start, end, call(ENCODE, start, end)))
        calls.append(call("shop.click", start - 1, end, saving))
        events.append(Event(0, "interaction", "click #save", (start - 1) * MS, (time + 1) * MS))
    threads = {"main": calls, "worker": [call("shop.poll", 500, 503)]}
    return write_profile(tmp_path_factory.mktemp("shop") / "shop.wprof", threads, events=events)


def report(*arguments):
    """Its lines, with single spaces."""
    return [" ".join(line.split()) for line in run("report", *arguments).stdout.splitlines()]


def data(*arguments):
    return json.loads(run("report", *arguments, "--format", "json").stdout)


def test_the_wait_for_the_profiler_is_given_beside_the_start(tmp_path):
    events = [Event(0, "compile", "a.wasm", 0, 100 * MS), Event(0, "probing", "a.wasm", 100 * MS, 900 * MS)]
    path = write_profile(tmp_path / "wait.wprof", {"main": [call("app.main", 1000, 1050)]}, events=events)
    wait = "Waiting for the profiler to prepare modules took 900 ms more."
    assert f"Start-up: 150 ms: compile 100 ms, other code 50.0 ms. {wait} See `--view startup`" in report(
        path
    )
    assert f"Start-up took 150 ms. {wait}" in report(path, "--view", "startup")
    start = data(path, "--view", "startup")["startup"]
    assert (start["duration_ms"], start["probing_ms"]) == (150, 900)


def test_the_first_screen_names_the_click_the_path_and_the_library_call(shop):
    assert report(shop)[4:11] == [
        "Slowest interaction: click #save took 401 ms, with 401 ms in recorded code; the median of 20 runs "
        "is 12.5 ms. See --section 'click #save' --occurrence 7",
        "Hot path: shop.click › shop.save (400 ms in the last)",
        "Start-up: 503 ms: download 300 ms, other code 103 ms, waiting or unrecorded 100 ms. "
        "See `--view startup`",
        "Slowest of 1 download: big.data 300 ms",
        "",
        "own share total calls the app's hottest functions, with their library calls",
        "603 ms 83.1% 603 ms 20 shop.save app.py:1 603 ms in json.dumps",
    ]


@pytest.mark.parametrize("view", ["flat", "bottom-up"])
def test_the_apps_function_is_charged_until_all_is_asked_for(shop, view):
    folded, unfolded = report(shop, "--view", view), report(shop, "--view", view, "--all")
    assert (folded[5], unfolded[5]) == (
        "603 ms 83.1% 603 ms 20 shop.save app.py:1",
        "603 ms 83.1% 603 ms 20 json.encoder.walk",
    )
    assert any("includes the library code" in line for line in folded)


def test_nothing_is_folded_for_a_snippet_that_only_calls_libraries(tmp_path):
    def folds(file):
        top = Function("__main__.<module>", "python", "__main__", file)
        profile = open_profile(
            write_profile(tmp_path / f"{len(file)}.wprof", {"main": [call(top, 0, 9, call(DUMPS, 0, 9))]})
        )
        return folds_by_default(profile.tree, profile.functions)

    assert (folds("<exec>"), folds("main.py")) == (False, True)


def test_top_metric_and_focus(shop):
    lines = report(shop, "--view", "flat", "--metric", "calls", "--top", 2)
    assert [line.split()[:3] for line in lines[5:7]] == [["20", "21.3%", "80"], ["20", "21.3%", "60"]]
    assert lines[8].startswith("Left out: 16 smaller functions")
    assert sum("shop.step" in line for line in report(shop, "--top", 0)) >= 12
    focused = report(shop, "--focus", "json")
    assert "Focus: json, which leaves out 123 ms" in focused
    assert any(line.endswith("└─ json.encoder.walk") for line in focused)
    assert [
        one["name"] for one in data(shop, "--focus", "shop.save")["functions"] if "shop" in one["name"]
    ] == ["shop.save"]


def test_sections_have_median_p95_and_the_worst(shop):
    assert data(shop, "--view", "sections")["section_runs"] == [
        {
            "name": "click #save",
            "kind": "interaction",
            "runs": 20,
            "total_ms": 623,
            "median_ms": 12.5,
            "p95_ms": 21,
            "worst_ms": 401,
            "worst_occurrence": 7,
            "worst_start_ms": 7000,
        }
    ]
    lines = report(shop, "--view", "sections", "--section", "click #save", "--top", 2)
    assert {"20 623 ms 12.5 ms 21.0 ms 401 ms 7 click #save", "401 ms 7.00 s 7", "21.0 ms 20.00 s 20"} <= {
        *lines
    }


@pytest.mark.parametrize(("occurrence", "milliseconds"), [(3, 3), ("slowest", 400)])
def test_one_run_of_a_section_is_the_same_everywhere(shop, occurrence, milliseconds):
    picked = ("--section", "click #save", "--occurrence", occurrence)
    assert sum(one["self_ms"] for one in data(shop, *picked)["functions"]) == milliseconds + 1
    assert load(shop, "click #save", occurrence).function("shop.save").total_ms == milliseconds
    assert (
        f"json.encoder.walk {milliseconds * MS}\n"
        in run("export", shop, "--format", "collapsed", *picked).stdout
    )
    entries = json.loads(run("export", shop, "--format", "marks", *picked).stdout)["entries"]
    assert [entry["duration"] for entry in entries if entry["name"] == "shop.save"] == [milliseconds]


def test_an_export_honours_a_range_and_a_thread(shop):
    def stacks(*options):
        return run("export", shop, "--format", "collapsed", "--metric", "calls", *options).stdout.splitlines()

    assert stacks("--range", "1.5s..3.5s")[0] == stacks("--range", "1500000_3500000")[0] == "shop.click 2"
    assert stacks("--thread", 1, "--no-source") == ["shop.poll 1"]
    for options, names in {("--thread", 1): {"shop.poll"}, ("--range", "450ms..0.6s"): {"shop.poll"}}.items():
        entries = json.loads(run("export", shop, "--format", "marks", *options).stdout)["entries"]
        assert {entry["name"] for entry in entries} == names


def test_modules_and_startup(shop):
    figures = {
        one["name"]: (one["self_ms"], one["total_ms"]) for one in data(shop, "--view", "modules")["modules"]
    }
    assert figures == {"json": (603, 603), "shop": (123, 726)}
    assert report(shop, "--view", "modules")[5] == "603 ms 83.1% 603 ms 40 json hottest: json.encoder.walk"
    assert "300 ms 0 µs 5.0 MB big.data" in report(shop, "--view", "startup")
    start = data(shop, "--view", "startup")["startup"]
    assert sum(phase["duration_ms"] for phase in start["phases"]) == start["duration_ms"] == 503


def test_blazor_components_have_renders_and_time(tmp_path):
    def method(name, start, end, *children):
        return call(Function(name, "dotnet", "App"), start, end, *children)

    calls = [
        method("App.Grid.Sort", 0, 50, method("App.GridHelper.Key", 0, 20)),
        method("App.Grid.BuildRenderTree", 50, 60, method("App.Grid.Format", 50, 54)),
        method("App.Grid.BuildRenderTree.<lambda 1>", 60, 65),
        *(method("App.Row<App.Order>.BuildRenderTree", n, n + 1) for n in range(70, 73)),
        method("Microsoft.AspNetCore.Components.ComponentBase.BuildRenderTree", 80, 81),
    ]
    path = write_profile(tmp_path / "a.wprof", {"main": calls})
    found = data(path, "--view", "modules")["components"]
    assert [(one["name"], one["renders"], one["render_ms"], one["total_ms"]) for one in found] == [
        ("App.Grid", 1, 15, 65),
        ("App.Row<App.Order>", 3, 3, 3),
    ]
    assert "1 15.0 ms 65.0 ms App.Grid" in report(path, "--view", "modules")


@pytest.mark.parametrize("seed", range(4))
def test_the_report_and_the_exports_agree_with_the_calls_that_were_made(tmp_path, seed):
    rng = random.Random(seed)
    threads = {name: [Call("a", 0, 900, random_calls(rng, 0, 900))] for name in ("main", "worker")}
    calls, own = Counter(), Counter()
    for made in flattened(threads["main"] + threads["worker"]):
        calls[made.function] += 1
        own[made.function] += sum(
            (c.end_us - c.start_us) * (1 if c is made else -1) for c in (made, *made.children)
        )
    expected = {name: (calls[name], own[name]) for name in calls}
    path = write_profile(tmp_path / "a.wprof", threads)

    listed = data(path)["functions"]
    assert {one["name"]: (one["calls"], round(one["self_ms"] * MS)) for one in listed} == expected
    for view in ("flat", "bottom-up"):
        rows = [line.split() for line in report(path, "--view", view, "--all") if line.endswith("app.py:1")]
        plain = [row for row in rows if len(row) == 8]
        assert {row[6]: int(row[5]) for row in plain} == calls
    run("export", path, "--format", "pstats", "-o", tmp_path / "out")
    stats = pstats.Stats(str(tmp_path / "out")).stats
    assert {key[2]: (row[1], round(row[2] * 1e6)) for key, row in stats.items()} == expected
    assert {key[2]: round(row[3] * 1e3, 3) for key, row in stats.items()} == {
        f["name"]: f["total_ms"] for f in listed
    }
    collapsed = Counter()
    for line in run("export", path, "--format", "collapsed").stdout.splitlines():
        name, time = line.rpartition(";")[2].split()
        collapsed[name] += int(time)
    assert collapsed == own


# This profile has no lines. test_lines_and_memory.py does the same for those.
@pytest.mark.parametrize("view", [view for view in VIEWS if view not in ("lines", "frames", "aot")])
def test_the_apps_text_stays_text_in_markdown_and_in_the_terminal(tmp_path, view):
    names = [*AWKWARD_NAMES, "[x](javascript:1) @someone *a* ~~b~~", "```", "operator||", "\x1b[2J"]
    calls = [Call(Function(name, name, name, name), n * 10, n * 10 + 9) for n, name in enumerate(names)]
    events = [
        Event(0, kind, name, n * 10, 9) for n, name in enumerate(names) for kind in ("section", "import")
    ]
    info = {"label": "<b>@someone</b>", "complete": False, "end_reason": "<i>@someone</i>"}
    path = write_profile(tmp_path / "a.wprof", {"@someone": calls[:3], "w": calls[3:]}, events=events, **info)
    text = run("report", path, "--view", view, "--format", "markdown", "--top", 0).stdout
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert not any("@" in child.content for child in inline if child.type == "text")
    code = [each.content for each in (*tokens, *inline) if each.type in ("fence", "code_inline")]
    assert all(any(name in span for span in code) for name in names if name.isprintable())
    assert "\x1b" not in text + run("report", path, "--view", view, "--top", 0).stdout


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_has_something_to_say_of_an_empty_profile(tmp_path, view):
    path = write_profile(tmp_path / "a.wprof", {"main": []})
    assert report(path, "--view", view)[3].startswith(("No ", "There are no"))
    assert data(path, "--view", view)["functions"] == []


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        (("report", "--occurrence", "1"), 2, "Add --section"),
        (("report", "--section", "click #save", "--occurrence", "0"), 2, "from 1"),
        (("report", "--section", "click #save", "--occurrence", "21"), 1, "Give 1 to 20"),
        (("report", "--focus", "save"), 1, "nearest names are shop.save"),
        (
            ("report", "--focus", "shop.setup", "--section", "click #save"),
            1,
            "did not run in the chosen section",
        ),
        (("report", "--view", "startup", "--focus", "shop"), 2, "It is for: tree"),
        (("export", "--format", "pstats", "--range", "2s..1s"), 2, "such as 1.5s..2s"),
        (("export", "--format", "marks", "--range", "99s..100s"), 2, "after the profile ends"),
        (("export", "--format", "marks", "--range", "0..1s", "--section", "x"), 2, "Give one of them"),
        (("export", "--format", "marks", "--thread", "2"), 2, "0 (main), 1 (worker)"),
    ],
)
def test_bad_options_get_a_remedy(shop, arguments, status, remedy):
    assert remedy in " ".join(run(*arguments, shop, expect=status).stderr.split())


def test_the_api_refuses_an_occurrence_that_is_no_run(shop):
    with pytest.raises(UsageError, match="whole number"):
        load(shop, "click #save", "worst")


def test_a_focus_says_why_nothing_matches(shop):
    profile = open_profile(shop)
    tree, save = profile.tree, [function.name for function in profile.functions].index("shop.save")
    nothing = focusing(tree, tree.function < 0).of(tree)
    hidden = hiding(tree, tree.function == save).of(tree)
    assert "an earlier step" in focus_note("shop.save", save, tree, hidden, nothing)
    assert "not by the call path" in focus_note("shop.save", save, tree, tree, nothing)


@pytest.mark.parametrize(
    ("function", "options", "remedy"),
    [
        (Function("f", "python", file="a.py"), {"source": False}, "without that"),
        (Function("f", "python", file="<string>"), {}, "Ship the `.py` file"),
        (Function("f", "python", file="a.py", source="never-sent"), {}, "Record again"),
        (Function("len", "python"), {}, "`--native`"),
        (Function("f", "wasm"), {}, "`-g`"),
        (Function("f", "dotnet"), {}, "debug build"),
    ],
)
def test_missing_source_has_a_remedy(tmp_path, function, options, remedy):
    profile = open_profile(write_profile(tmp_path / "a.wprof", {"main": []}, options=options))
    assert remedy in why_no_source(profile, function)
