"""Each animation frame is a section that holds just its own work."""

import pytest

from collector.automation import record
from collector.errors import CollectorError
from tests.support import recording
from tests.support.fib_app import LOAD_FIB, fib_app, fib_calls, site

NEXT_FRAME = "await new Promise(requestAnimationFrame)"
WORKER = f"const fib = {LOAD_FIB}; postMessage(0); setInterval(() => fib(8), 1);"


@pytest.fixture
def frames_of(chromium, tmp_path):
    def run(script, files=None, polling="raf", **options):
        with site(fib_app(tmp_path / "app", script, files=files)) as url, chromium.new_page() as page:
            with record(page, **options) as recorded:
                page.goto(url)
                # Playwright's polling must make no frames.
                page.wait_for_function("window.done", polling=polling)
            run.result = page.evaluate("window.result")
        calls = []
        while "frame" in recorded.results().sections:
            try:
                calls.append(recorded.results("frame", occurrence=len(calls) + 1).calls)
            except CollectorError as error:
                assert "has no occurrence" in str(error)
                break
        run.in_all = recorded.results("frame").calls if calls else 0
        return calls

    return run


def test_a_frame_holds_all_its_callbacks_and_their_promise_jobs_but_not_what_runs_between(frames_of):
    calls = frames_of(f"""
        requestAnimationFrame(() => fib(5));
        requestAnimationFrame(() => fib(6));
        {NEXT_FRAME};
        fib(7);
        await new Promise((resolve) => setTimeout(resolve));
        fib(15);
        {NEXT_FRAME};
        fib(9);""")
    assert calls == [fib_calls(5) + fib_calls(6) + fib_calls(7), fib_calls(9)]
    assert frames_of.in_all == sum(calls)


def test_callbacks_behave_as_they_do_unprofiled(frames_of):
    calls = frames_of(
        f"""
        const seen = (window.result = []);
        cancelAnimationFrame(requestAnimationFrame(() => seen.push("cancelled")));
        await new Promise((resolve) => setTimeout(resolve, 100));
        for (let id = requestAnimationFrame(() => seen.push("swept")); id; id--) cancelAnimationFrame(id);
        try {{ requestAnimationFrame(7); }} catch (error) {{ seen.push(error.name); }}
        requestAnimationFrame(() => {{ fib(4); throw new Error("in a frame"); }});
        requestAnimationFrame((time) => seen.push(typeof time));
        {NEXT_FRAME};""",
        polling=50,
    )
    assert frames_of.result == ["TypeError", "number"]
    assert calls == [fib_calls(4)]


def test_a_busy_worker_adds_nothing_to_the_pages_frames(frames_of):
    script = f"""
        const worker = new Worker("worker.js", {{ type: "module" }});
        await new Promise((resolve) => (worker.onmessage = resolve));
        for (let frame = 0; frame < 8; frame++) {{
          {NEXT_FRAME};
          fib(3);
          for (const end = performance.now() + 40; performance.now() < end; );
        }}"""
    assert frames_of(script, {"worker.js": WORKER}) == [fib_calls(3)] * 8


def test_an_app_that_names_its_own_frames_has_each_once(frames_of):
    script = f"for (const n of [4, 5]) {{ {NEXT_FRAME}; fib(2); wasmscope.section('frame', () => fib(n)); }}"
    assert frames_of(script) == [fib_calls(4), fib_calls(5)]


def test_frames_belong_to_the_browser_events(frames_of):
    assert frames_of(f"{NEXT_FRAME}; fib(3)", events="none") == []


def test_slow_frames_have_their_cause_in_javascript_and_in_wasm(tmp_path):
    script = f"""
        function rebuild() {{ for (const end = performance.now() + 400; performance.now() < end; ); }}
        for (let frame = 1; frame <= 12; frame++) {{
          {NEXT_FRAME};
          fib(frame === 9 ? 36 : 5);
          if (frame === 5) rebuild();
        }}"""
    report = recording.record(
        fib_app(tmp_path / "app", script), tmp_path / "run.wprof", "--until", "window.done"
    )
    slowest = recording.Report(report.path, "--view", "frames").data["frames"]["slowest"]
    causes = {frame["occurrence"]: frame["cause"][-1:] for frame in slowest}
    assert (causes[5], causes[9]) == (["rebuild"], ["fib"])
