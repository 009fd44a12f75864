"""The collector dies, stalls or cannot write, while the page goes on."""

import os
import resource
import signal
from pathlib import Path

import pytest

from tests.support.command import collector
from tests.support.fib_app import fib_app, fib_calls, open_app
from tests.support.recording import (
    calls_of,
    ended_profiles,
    eventually,
    serve,
    stored_profiles,
    wait_until_stored,
    warnings_of,
)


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
