"""The collector dies, stalls or cannot write, while the page goes on."""

import json
import os
import resource
import signal
import time
from pathlib import Path

import httpx
import pytest

from tests.support.command import collector
from tests.support.fib_app import LOAD_FIB, fib_app, fib_calls, open_app, page_html, site, wait_for
from tests.support.recording import (
    calls_of,
    ended_profiles,
    eventually,
    serve,
    stored_profiles,
    wait_until_stored,
    warnings_of,
    write_app,
)
from tests.support.wire import client

RECORDING_KEY = "window[Symbol.for('wasmscope:recording')].known.recording"


@pytest.fixture
def app(tmp_path):
    return fib_app(tmp_path / "app", "fib(10)")


def wait_for_calls(count):
    wait_until_stored(lambda profile: calls_of(profile, "fib") == count)


def leave(page):
    page.goto("about:blank")
    assert page.errors == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_restarted_collector_resumes_and_counts_nothing_twice(chromium, app, how):
    with serve(app, "--min-duration", "0") as first:
        page = open_app(chromium, first.app)
        wait_for_calls(fib_calls(10))
        page.evaluate("fib(20)")
        # Aims at a slice in flight. Any other moment must give the same counts.
        page.wait_for_timeout(130)
        first.stop(how)
    assert page.evaluate("fib(21)") == 10946
    with serve(app, "--min-duration", "0", port=first.port):
        page.evaluate("fib(12)")
        calls = sum(map(fib_calls, (10, 20, 21, 12)))
        wait_for_calls(calls)
        leave(page)
        eventually(lambda: stored_profiles()[0].info.complete)
    (profile,) = stored_profiles()
    assert calls_of(profile, "fib") == calls
    assert profile.detail.span_count() + profile.info.dropped_events == calls
    assert ("dropped-events" in warnings_of(profile)) == (profile.info.dropped_events > 0)


def test_a_stalled_collector_costs_timeline_detail_and_no_counts(chromium, app):
    with serve(app, "--min-duration", "0") as served:
        page = open_app(chromium, served.app)
        served.process.send_signal(signal.SIGSTOP)
        # Sixteen bytes each: several times what the page may hold.
        page.evaluate("fib(33)")
        served.process.send_signal(signal.SIGCONT)
        calls = fib_calls(10) + fib_calls(33)
        wait_for_calls(calls)
        leave(page)
        (profile,) = ended_profiles()
    assert profile.info.dropped_events > calls / 2
    assert profile.detail.span_count() + profile.info.dropped_events == calls
    assert "Call counts and times are whole" in warnings_of(profile)["dropped-events"]


def test_a_full_disk_is_reported_and_saving_resumes(chromium, app):
    """A limit on file size fails writes as a full disk does, and needs no privileges."""
    with serve(app, "--min-duration", "0") as served:
        leave(open_app(chromium, served.app))
        eventually(lambda: any("Saved" in line for line in served.log))
        (earlier,) = Path(os.environ["WASMSCOPE_STORE"]).glob("*.wprof")
        content = earlier.read_bytes()
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        page = open_app(chromium, served.app)
        assert page.evaluate("fib(24)") == 46368
        (message,) = eventually(lambda: [line for line in served.log if "Cannot" in line])
        assert "disk" in message
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        leave_when_saved(page, fib_calls(10) + fib_calls(24))
    assert earlier.read_bytes() == content


def leave_when_saved(page, calls):
    def is_saved():
        return f"{calls}" in collector("list", "--format", "json").stdout

    eventually(is_saved)
    leave(page)
    assert calls_of(ended_profiles(2)[-1], "fib") == calls


def test_a_store_that_cannot_be_written_is_refused_at_once(app):
    for command in ("serve", "record"):
        message = collector(command, app, "--store", app / "fib.wasm" / "store", expect=1, timeout=60).stderr
        assert "fib.wasm" in message
        assert "--store" in message


def test_a_click_that_spans_a_restart_is_stored_once_and_a_live_filter_holds(chromium, tmp_path):
    app = fib_app(tmp_path / "app", "fib(10)", body='<button id="go">Go</button>')
    with serve(app) as first:
        page = open_app(chromium, first.app)
        wait_for_calls(fib_calls(10))
        url = f"{first.ui}api/internal/profiles/{stored_profiles()[0].info.id}/filters"
        filters = [{"pattern": "shop", "include": False}]
        httpx.put(url, json={"filters": filters}, trust_env=False).raise_for_status()
        page.hover("#go")
        page.mouse.down()
        page.evaluate("window.end = wasmscope.section('open'), fib(11)")
        wait_for_calls(fib_calls(10) + fib_calls(11))
    assert [event.detail.get("unfinished") for event in stored_profiles()[0].sections] == [True, True]
    with serve(app, port=first.port) as second:
        page.mouse.up()
        page.evaluate("end(), fib(12)")
        wait_for_calls(sum(map(fib_calls, (10, 11, 12))))
        with client(second) as late_worker:
            late_worker.greet(recording=page.evaluate(RECORDING_KEY), thread="late", isPage=False)
            assert [rule["text"] for rule in late_worker.reply("filter")["rules"]] == ["shop"]
        leave(page)
        eventually(lambda: stored_profiles()[0].info.end_reason == "closed")
    (profile,) = stored_profiles()
    sections = [(event.name, "unfinished" in event.detail) for event in profile.sections]
    assert sections == [("click button#go", False), ("open", False)]


def test_a_collector_that_is_killed_right_after_a_page_has_finished_has_saved_it(chromium, app):
    with serve(app) as served:
        open_app(chromium, served.app).evaluate("fib(11), wasmscope.finish()")
        served.stop(signal.SIGKILL)
    (profile,) = stored_profiles()
    assert (calls_of(profile, "fib"), profile.info.complete) == (fib_calls(10) + fib_calls(11), True)


@pytest.mark.integration
def test_an_idle_tab_is_recording_and_then_complete(chromium, app):
    def states():
        return [run["state"] for run in json.loads(collector("list", "--format", "json").stdout)]

    with serve(app) as served:
        page = open_app(chromium, served.app)
        wait_for_calls(fib_calls(10))
        page.wait_for_timeout(1000)
        (path,) = Path(os.environ["WASMSCOPE_STORE"]).glob("*.wprof")
        # As if it had been idle for an hour.
        os.utime(path, (time.time() - 3600,) * 2)
        eventually(lambda: states() == ["recording"], 20)
    assert states() == ["complete"]


@pytest.mark.integration
def test_a_collector_that_stalls_while_it_adds_probes_lets_the_app_go_on(chromium, app):
    with serve() as served, site(app) as url:
        write_app(app, {"index.html": page_html(served.script_tag)})
        page = open_app(chromium, url)
        wait_for_calls(fib_calls(10))
        served.process.send_signal(signal.SIGSTOP)
        page.evaluate(f"void (async () => {{ window.answers = [({LOAD_FIB})(11), ({LOAD_FIB})(12)]; }})()")
        wait_for(page, "window.answers")
        served.process.send_signal(signal.SIGCONT)
        assert (page.evaluate("answers"), len(page.log)) == ([89, 144], 1)
        wait_until_stored(lambda profile: "fib.wasm" in warnings_of(profile).get("module-skipped", ""))
