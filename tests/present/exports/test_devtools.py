import json
from pathlib import Path

from tests.present.exports.cases import export, on_timeline, tally
from tests.support.synthetic import Call, write_profile
from tests.support.toolchains import run


def read_trace(profile):
    return json.loads(run("node", Path(__file__).with_name("read_trace.mjs"), export(profile, "devtools")))


def calls_in(trace):
    return [entry for entry in trace["entries"] if entry["detail"]["kind"] == "call"]


def test_the_trace_engine_reports_the_same_totals(case):
    trace = read_trace(case)
    assert not trace["isGeneric"]
    assert trace["measures"] == len(trace["entries"])
    expected = on_timeline(case)
    assert tally((call["name"], 1, call["self"]) for call in calls_in(trace)) == expected
    annotated = ((call["name"], 1, round(call["detail"]["selfMs"] * 1000)) for call in calls_in(trace))
    assert tally(annotated) == expected
    assert all(0 <= entry["start"] <= trace["range"] - entry["duration"] for entry in trace["entries"])


def test_calls_and_events_are_on_their_tracks(case_path):
    trace = read_trace(case_path("plain"))
    entries = {entry["name"]: entry for entry in trace["entries"]}
    sort = entries["app.grid.sort"]
    assert (sort["group"], sort["track"], sort["parent"]) == ("wasmscope", "main", "app.main")
    assert (sort["start"], sort["duration"]) == (1100, 3000)
    assert dict(sort["properties"]) == {
        "Namespace": "app.grid",
        "Source": "app/grid.py:12",
        "Own time": "1.450 ms",
    }
    assert entries["sort <all>"]["track"] == "Sections"
    # The engine leaves out an entry that overlaps another on its track without nesting in it.
    assert (entries["a.wasm"]["track"], entries["b.wasm"]["track"]) == ("Resources", "Resources 2")
    assert entries["b.wasm"]["self"] == 300
    assert (entries["load"]["start"], entries["load"]["duration"]) == (0, 100)
    assert trace["firstShown"] == trace["range"] == 5000
    assert trace["markers"] == ["domComplete "]


def test_a_caller_is_drawn_above_a_callee_with_the_same_times(tmp_path):
    inner = Call("responseEnd", 5, 9, [Call("app.inner", 5, 9)])
    trace = read_trace(write_profile(tmp_path / "p.wprof", {"main": [Call("app.outer", 5, 9, [inner])]}))
    parents = {call["name"]: call["parent"] for call in calls_in(trace)}
    assert parents == {"app.outer": None, "responseEnd ": "app.outer", "app.inner": "responseEnd "}
