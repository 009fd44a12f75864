import json

import pytest

from tests.present.exports.cases import export, on_timeline, reported, tally
from tests.support.command import ROOT
from tests.support.fib_app import fib_app, fib_calls
from tests.support.recording import record

APP_API = ROOT / "runtime_hooks/app_api/wasmscope.js"
REPLAY = """async ([api, text]) => {
    const { replay } = await import(`data:text/javascript,${encodeURIComponent(api)}`);
    replay(JSON.parse(text), 0);
    const entries = [...performance.getEntriesByType("measure"), ...performance.getEntriesByType("mark")];
    return JSON.stringify(entries.map((entry) => ({ ...entry.toJSON(), detail: entry.detail })));
}"""


@pytest.fixture
def replay(chromium):
    with chromium.new_page() as page:
        yield lambda profile: json.loads(
            page.evaluate(REPLAY, [APP_API.read_text(), export(profile, "marks").read_text()])
        )


def test_a_browser_takes_every_entry_and_the_totals_agree(case, replay):
    calls = [entry for entry in replay(case) if entry["detail"]["wasmscope"]["kind"] == "call"]
    own_times = ((call["name"], 1, round(call["detail"]["wasmscope"]["selfMs"] * 1000)) for call in calls)
    assert tally(own_times) == on_timeline(case)


def test_calls_under_sampled_javascript_are_all_there(tmp_path, replay):
    script = """
    function busy() { for (const until = performance.now() + 5; performance.now() < until; ); fib(5); }
    for (let turn = 0; turn < 40; turn++) busy()"""
    app = fib_app(tmp_path / "app", script)
    report = record(app, tmp_path / "run.wprof", "--until", "window.done", "--min-duration", "0")
    assert report.figure("busy", "self_ms") > 0
    calls = [entry for entry in replay(report.path) if entry["detail"]["wasmscope"]["kind"] == "call"]
    assert [call["name"] for call in calls] == ["fib"] * 40 * fib_calls(5)


def test_entries_are_annotated(case_path, replay):
    entries = {entry["name"]: entry for entry in replay(case_path("plain"))}
    sort = entries["app.grid.sort"]
    assert (sort["startTime"], sort["duration"]) == pytest.approx((1.1, 3.0))
    assert sort["detail"]["wasmscope"] == {
        "kind": "call",
        "runtime": "python",
        "namespace": "app.grid",
        "file": "app/grid.py",
        "line": 12,
        "selfMs": 1.45,
    }
    assert sort["detail"]["devtools"]["color"] != entries["memcpy"]["detail"]["devtools"]["color"]
    assert entries["domComplete "]["entryType"] == "mark"
    assert entries["a.wasm"]["detail"]["wasmscope"]["detail"] == {"bytes": 5, "cached": False, "ratio": None}


def test_a_section_keeps_the_calls_that_began_in_it(case_path):
    entries = json.loads(export(case_path("plain"), "marks", section="sort <all>").read_text())["entries"]
    details = [(entry["name"], entry["detail"]["wasmscope"]) for entry in entries]
    calls = ((name, 1, round(detail["selfMs"] * 1000)) for name, detail in details if "selfMs" in detail)
    assert tally(calls) == reported(
        case_path("plain"), "calls", "self", arguments=("--section", "sort <all>")
    )
    assert [name for name, detail in details if "selfMs" not in detail] == [
        "sort <all>",
        "domComplete ",
        "KeyError",
    ]


def test_calls_left_out_count_as_their_callers_own_time(case_path):
    entries = json.loads(export(case_path("plain"), "marks", min_duration_us=1250).read_text())["entries"]
    own_times = {entry["name"]: entry["detail"]["wasmscope"].get("selfMs") for entry in entries}
    assert {name: ms for name, ms in own_times.items() if ms} == {
        "app.main": 1,
        "app.grid.sort": 1.75,
        "memcpy": 1.25,
    }
