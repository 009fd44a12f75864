"""What happens around the calls in a page, and calls mirrored into the page's own timeline."""

import json

import pytest

from collector.automation import record
from collector.store.reader import open_profile
from tests.support.fib_app import LOAD_FIB, fib_app, fib_calls, site, wait_for
from tests.support.recording import eventually

BODY = '<button id="now">Now</button><button id="later">Later</button><input name="q"><input type="password">'
SCRIPT = """
fib(5);
const job = new Worker("job.js", { type: "module" });
await new Promise((resolve) => (job.onmessage = resolve));
now.onclick = () => fib(10);
later.onclick = async ({ timeStamp }) => {
  await new Promise((resolve) => setTimeout(resolve));
  fib(11);
  job.onmessage = () => (window.answeredAfter = performance.now() - timeStamp);
  job.postMessage(12);
};
document.querySelector("[name=q]").onkeydown = ({ key }) => key === "Enter" && fib(13);
"""
# Loaded ahead, because a busy machine takes longer to compile than an interaction waits for more work.
JOB = {
    "job.js": f"const fib = {LOAD_FIB}; onmessage = ({{ data }}) => postMessage(fib(data)); postMessage(0);"
}


@pytest.fixture
def url(tmp_path):
    with site(fib_app(tmp_path / "app", SCRIPT, body=BODY, files=JOB)) as url:
        yield url


@pytest.fixture
def page(chromium):
    page = chromium.new_page()
    yield page
    page.close()


def load(page, url):
    page.goto(url)
    wait_for(page, "window.done")


def test_each_interaction_is_a_section_with_exactly_its_work(page, url):
    def record_without_a_stall():
        with record(page) as recording:
            load(page, url)
            page.click("#now")
            page.click("#later")
            wait_for(page, "window.answeredAfter")
            page.press("[name=q]", "Enter")
        # A busy machine can stall the app for as long as the rest that ends an interaction.
        return page.evaluate("answeredAfter") < 100 and recording

    recording = eventually(record_without_a_stall)
    expected = {
        "click button#now": fib_calls(10),
        "click button#later": fib_calls(11) + fib_calls(12),
        "key Enter on input[name=q]": fib_calls(13),
    }
    assert {name: recording.results(name).calls for name in recording.results().sections} == expected


def test_what_was_typed_is_not_recorded(page, url):
    with record(page) as recording:
        load(page, url)
        page.locator("[type=password]").press_sequentially("hunter2")
    (typing,) = open_profile(recording.path).sections
    assert typing.name.startswith("type in input")
    assert "hunter" not in repr(typing)


def test_the_browsers_timings_share_the_time_base_of_the_calls(page, url):
    with record(page, min_duration="0") as recording:
        load(page, url)
        page.evaluate("""() => new Promise((resolve) => setTimeout(() => {
          const start = performance.now();
          wasmscope.section("work", () => { fib(3); while (performance.now() < start + 80); });
          performance.measure("the app's", { start, detail: { rows: 3 } });
          setTimeout(resolve, 200);
        }))""")
    events = {(event.kind, event.name): event for event in open_profile(recording.path).events}
    assert {("navigation", "load"), ("resource", "fib.wasm"), ("paint", "first-paint")} <= set(events)
    assert {name for kind, name in events if kind == "resource"} <= {"app.js", "fib.wasm", "job.js"}
    measure, work = events["measure", "the app's"], events["section", "work"]
    assert measure.detail == {"rows": 3}
    assert measure.start_us <= work.start_us + 200 < work.end_us <= measure.end_us + 200
    assert events["long-task", "Long task"].duration_us >= 79_000
    assert recording.results("work").calls == fib_calls(3)


def test_events_can_be_turned_off(page, url):
    with record(page, events="none") as recording:
        load(page, url)
        page.click("#now")
    assert open_profile(recording.path).events == []


def test_start_and_stop_from_javascript(page, url):
    with record(page, paused=True) as recording:
        load(page, url)
        page.evaluate("fib(6), wasmscope.start(), fib(7), wasmscope.stop(), fib(8)")
    assert recording.results().calls == fib_calls(7)


def test_marks_reach_a_real_chromium_trace(chromium, page, url):
    with record(page, marks=True) as recording:
        load(page, url)
        chromium.start_tracing(page=page, categories=["blink.user_timing"])
        page.evaluate("fib(27)")
        wait_for(page, "performance.getEntriesByName('fib').length")
        trace = json.loads(chromium.stop_tracing())
    begun = [event for event in trace["traceEvents"] if (event["name"], event["ph"]) == ("fib", "b")]
    detail = json.loads(begun[0]["args"]["detail"])
    track = detail["devtools"]
    assert (track["dataType"], track["trackGroup"], track["track"]) == ("track-entry", "wasmscope", "main")
    assert (detail["wasmscope"]["runtime"], detail["wasmscope"]["namespace"]) == ("wasm", "fib.wasm")
    assert not [event for event in open_profile(recording.path).events if event.kind == "measure"]


def test_live_marks_have_the_tracks_and_colours_of_the_export(page, url):
    with record(page, marks=True, min_duration="0"):
        load(page, url)
        page.evaluate("wasmscope.section('step', () => fib(1)), wasmscope.mark('here')")
        wait_for(page, "performance.getEntriesByName('fib').length")
        call, section, mark = page.evaluate(
            "['fib', 'step', 'here'].map((name) => performance.getEntriesByName(name)[0].detail.devtools)"
        )
    assert (call["color"], section["track"], mark["dataType"]) == ("tertiary", "Sections", "marker")


@pytest.mark.parametrize(("app_is_first", "most"), [(True, 5000), (False, 2 * 5000)])
def test_marks_are_bounded_and_leave_the_apps_entries_alone(page, url, app_is_first, most):
    count = "performance.getEntriesByType('measure').length"
    apps_entries = "performance.measure('mine'), performance.measure('fib')"
    if app_is_first:
        page.add_init_script(apps_entries)
    with record(page, marks=True, min_duration="0") as recording:
        load(page, url)
        if not app_is_first:
            # Ours under that name can then not be cleared without the app's.
            wait_for(page, "performance.getEntriesByName('fib').length")
            page.evaluate(apps_entries)
        sizes = []
        while len(sizes) < 2 or sizes[-1] >= sizes[-2]:
            assert len(sizes) < 200, "the entries were never cleared"
            page.evaluate("fib(15)")
            page.wait_for_timeout(200)
            sizes.append(page.evaluate(count))
        assert max(sizes) <= most + 2
        kept = "performance.getEntriesByType('measure').filter((e) => !e.detail).map((e) => e.name).sort()"
        assert page.evaluate(kept) == ["fib", "mine"]
    assert any("--marks" in warning for warning in recording.results().warnings)
