"""One profile with known costs, through every way of reading it."""

import json
import pstats
import shutil

import pytest
from playwright.sync_api import expect

from collector.automation import BudgetExceeded, load
from collector.model.costs import CallCost, Costs
from collector.model.timeline import Event
from tests.support.command import ROOT, collector
from tests.support.recording import Report, serve
from tests.support.synthetic import Call, write_profile
from tests.web_ui.screen import cell, row_of, show

FORMAT_1 = ROOT / "tests/store/samples/version-1.wprof"
# A call adds 1 ms to its caller and 7 to itself.
COSTS = Costs(own_us=5000, kinds={"python": CallCost(1_000_000, 7_000_000)})
# Own and total milliseconds, corrected and then raw.
EXPECTED = {"app.main": (42, 115, 60, 210), "app.tiny": (30, 30, 100, 100), "app.loop": (43, 43, 50, 50)}


def write(path, costs=COSTS):
    tiny = [Call("app.tiny", start, start + 10_000) for start in range(0, 100_000, 10_000)]
    calls = [Call("app.main", 0, 210_000, [*tiny, Call("app.loop", 100_000, 150_000)])]
    return write_profile(
        path, {"main": calls}, events=[Event(0, "section", "all", 0, 210_000, {})], costs=costs
    )


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "known.wprof")


@pytest.mark.parametrize("options", [(), ("--section", "all"), ("--view", "bottom-up")])
def test_json_has_corrected_and_raw_times(path, options):
    report = Report(path, *options)
    keys = ("self_ms", "total_ms", "raw_self_ms", "raw_total_ms")
    assert {each["name"]: tuple(each[key] for key in keys) for each in report.functions} == EXPECTED
    for node in report.nodes:
        if node["parent"] is None:
            assert tuple(node[key] for key in keys) == EXPECTED[report.functions[node["function"]]["name"]]
    assert report.profile["probe_ms"] == 12 * 8 + 5


def test_text_marks_what_is_mostly_correction_and_can_be_raw(path):
    def row(text, name):
        return next(line for line in text.splitlines() if name in line).split()[:5]

    corrected, raw = (collector("report", path, *options).stdout for options in ((), ("--raw",)))
    assert row(corrected, "app.tiny") == ["~30.0", "ms", "26.1%", "~30.0", "ms"]
    assert row(corrected, "app.loop")[0] == "43.0"
    assert "Profiling added 101 ms to the app's 115 ms" in corrected
    assert row(raw, "app.tiny") == ["100", "ms", "47.6%", "100", "ms"]
    assert "times are raw" in raw


def test_budgets_and_exports_of_totals_are_corrected(path, tmp_path):
    load(path).assert_budget("app.tiny", total_ms=30)
    with pytest.raises(BudgetExceeded):
        load(path).assert_budget("app.tiny", total_ms=29)
    assert "app.tiny 30000" in collector("export", path, "--format", "collapsed").stdout
    collector("export", path, "--format", "pstats", "-o", tmp_path / "out")
    assert pstats.Stats(str(tmp_path / "out")).total_tt == pytest.approx(0.115)


def test_a_timeline_export_keeps_real_times_and_says_so(path):
    run = collector("export", path, "--format", "marks")
    assert "keeps real timestamps" in run.stderr
    assert '"duration":210' in run.stdout.replace(" ", "")


def test_a_profile_with_no_measurement_is_compared_by_raw_times(path, tmp_path):
    unmeasured = write(tmp_path / "old.wprof", Costs())
    mixed, alike = (collector("compare", base, path, "--format", "json") for base in (unmeasured, path))

    def tiny_ms(run):
        tiny = next(each for each in json.loads(run.stdout)["functions"] if each["name"] == "app.tiny")
        return tiny["base"]["self_ms"], tiny["new"]["self_ms"]

    assert (tiny_ms(mixed), tiny_ms(alike)) == ((100, 100), (30, 30))
    assert "raw times" in mixed.stdout + mixed.stderr


def test_format_1_says_that_its_times_are_not_corrected():
    assert "Times are not corrected" in collector("report", FORMAT_1).stdout
    report = Report(FORMAT_1)
    assert report.profile["probe_ms"] is None
    assert all(each["raw_total_ms"] == each["total_ms"] for each in report.functions)


def test_the_ui_switches_between_corrected_and_raw(chromium, path, tmp_path):
    (store := tmp_path / "store").mkdir()
    for file in (path, FORMAT_1):
        shutil.copy(file, store)
    with serve("--store", store) as served, chromium.new_page() as page:
        show(page, served, "profile=known")
        expect(page.locator(".tiles dt:text-is('Profiling added') + dd")).to_have_text("101 ms")
        show(page, served, "profile=known&tab=tree&view=flat")
        expect(cell(row_of(page, "app.tiny"), "own")).to_have_text("~30.0 ms")
        expect(cell(row_of(page, "app.loop"), "own")).to_have_text("43.0 ms")
        page.get_by_role("button", name="Raw times").click()
        expect(cell(row_of(page, "app.tiny"), "own")).to_have_text("100 ms")
        show(page, served, "profile=known&tab=tree&view=flat&range=0_50000")
        expect(cell(row_of(page, "app.tiny"), "own")).to_have_text("~15.0 ms")
        show(page, served, "profile=known&tab=timeline")
        expect(page.get_by_text("Real timestamps")).to_be_visible()
        show(page, served, "profile=version-1&tab=tree")
        expect(page.get_by_text("Times are not corrected")).to_be_visible()
