"""However a page or worker ends, its profile opens with what it had done."""

import os
import signal

import pytest
from playwright.sync_api import Error

from tests.support.fib_app import LOAD_FIB, fib_app, fib_calls, open_app, wait_for
from tests.support.recording import (
    calls_of,
    ended_profiles,
    serve,
    wait_until_stored,
    warnings_of,
)

# The lock is free again once the worker has ended.
JOB = {
    "job.js": "onmessage = ({ data }) => "
    f"navigator.locks.request('alive', async () => postMessage(({LOAD_FIB})(data)));"
}
FOR_EVER = 70
# Where an interaction is ended in an app that never rests.
LONGEST_CLICK_US = 30e6


@pytest.fixture
def served(tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(5)", files=JOB)) as served:
        yield served


def wait_until_stuck():
    wait_until_stored(lambda profile: any(thread.stack for thread in profile.threads))


def running_names(profile):
    return {
        profile.functions[profile.tree.function[node]].name
        for thread in profile.threads
        for node, _ in thread.stack
    }


@pytest.mark.parametrize("leaving", ["location.reload()", "location.href = 'fib.wasm.absent'"])
def test_calls_just_before_a_navigation_are_kept(chromium, served, leaving):
    page = open_app(chromium, served.app)
    with page.expect_navigation():
        page.evaluate(f"fib(15), {leaving}")
    first = ended_profiles()[0]
    page.close()
    assert (calls_of(first, "fib"), first.info.complete) == (fib_calls(5) + fib_calls(15), True)


def test_a_closed_tab(chromium, served):
    page = open_app(chromium, served.app)
    page.evaluate("fib(15)")
    wait_until_stored(lambda profile: calls_of(profile, "fib") > fib_calls(5))
    page.close(run_before_unload=True)
    (profile,) = ended_profiles()
    assert calls_of(profile, "fib") == fib_calls(5) + fib_calls(15)


def test_a_worker_terminated_in_mid_call_leaves_its_stack(chromium, served):
    page = open_app(chromium, served.app)
    page.evaluate(f"(window.job = new Worker('job.js')).postMessage({FOR_EVER})")
    wait_until_stuck()
    page.evaluate("job.terminate(), navigator.locks.request('alive', () => {})")
    page.goto("about:blank")
    (profile,) = ended_profiles()
    assert running_names(profile) == {"fib"}
    assert (list(warnings_of(profile)), profile.info.complete) == (["terminated"], True)
    assert "'worker job.js'" in warnings_of(profile)["terminated"]


@pytest.mark.parametrize("fate", ["terminated", "parked"])
def test_a_worker_that_has_stopped_does_not_make_later_clicks_last(chromium, tmp_path, fate):
    stop = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)" if fate == "parked" else "fib(70)"
    files = {"job.js": f"const fib = {LOAD_FIB}; fib(20); postMessage(0); {stop};"}
    script = f"""
      const job = new Worker("job.js", {{ type: "module" }});
      await new Promise((resolve) => {{ job.onmessage = resolve; }});
      {"job.terminate();" * (fate == "terminated")}
      await new Promise((resolve) => setTimeout(resolve, 1000));
      go.onclick = () => fib(10);"""
    with serve(fib_app(tmp_path / "app", script, body='<button id="go">Go</button>', files=files)) as served:
        page = open_app(chromium, served.app)
        page.click("#go")
        wait_until_stored(lambda profile: profile.sections)
        page.goto("about:blank")
        ((click,),) = (profile.sections for profile in ended_profiles())
    assert click.duration_us < LONGEST_CLICK_US / 2


def test_a_renderer_killed_in_mid_call_leaves_its_stack(chromium, served):
    page = open_app(chromium, served.app)
    page.evaluate(f"setTimeout(() => fib({FOR_EVER}))")
    wait_until_stuck()
    kill_renderers(chromium)
    (profile,) = ended_profiles()
    with pytest.raises(Error, match="crashed"):
        wait_for(page, "false")
    page.close()
    assert (running_names(profile), profile.info.complete) == ({"fib"}, False)
    assert calls_of(profile, "fib") > fib_calls(20)
    assert "the stack that was running is kept" in warnings_of(profile)["cut-off"]


def kill_renderers(browser):
    for process in browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]:
        if process["type"] == "renderer":
            os.kill(process["id"], signal.SIGKILL)
