"""The app sees what it would with no profiler, and its user is told nothing that is not so."""

import json
import os
import re
import socket
import subprocess

import pytest
import wasmtime

from collector.automation import record as record_page
from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES
from tests.support.fib_app import (
    LOAD_FIB,
    fib_app,
    fib_calls,
    open_app,
    page_html,
    site,
    wait_for,
    wait_for_log,
)
from tests.support.recording import (
    calls_of,
    ended_profiles,
    record,
    serve,
    stored_profiles,
    wait_until_stored,
    warnings_of,
    write_app,
)

LOOK = "[typeof SharedArrayBuffer, crossOriginIsolated]"
ASK = """new Promise((resolve) => {
  new Worker("job.js", { type: "module" }).onmessage = ({ data }) => resolve(data);
})"""
IN_BOTH = f"window.seen = [{LOOK}, await {ASK}]; console.log(`SEEN ${{JSON.stringify(seen)}}`); fib(10);"
ISOLATED = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}


@pytest.mark.integration
@pytest.mark.parametrize(("headers", "seen"), [({}, ["undefined", False]), (ISOLATED, ["function", True])])
def test_the_profilers_shared_memory_is_not_the_apps(chromium, tmp_path, headers, seen):
    files = {"job.js": f"({LOAD_FIB})(10); postMessage({LOOK});"}
    with site(fib_app(tmp_path / "app", IN_BOTH, files=files), headers) as url:
        assert open_app(chromium, url).evaluate("seen") == [seen] * 2
        report = record(url, tmp_path / "run.wprof", "--until", "window.done", "--console")
        assert json.loads(re.search(r"SEEN (.*)", report.run.stderr)[1]) == [seen] * 2
        assert (report.profile["clock"], report.figure("fib")) == ("shared", 2 * fib_calls(10))
        with serve(url) as served:
            page = open_app(chromium, served.app)
            assert page.evaluate("seen") == [seen] * 2
            page.goto("about:blank")
            assert ended_profiles()[0].info.clock == "shared"


@pytest.mark.parametrize("is_hosted", [True, False], ids=["serve", "script tag"])
def test_the_search_for_symbols_finds_them_and_logs_no_error(chromium, tmp_path, is_hosted):
    stripped = bytes(wasmtime.wat2wasm('(module (func (export "fib") (call 1)) (func))'))
    files = {
        "fib.wasm": stripped,
        "other.wasm": stripped + b"\0\2\1x",
        "fib.js.symbols": "0:fib\n1:on_page\n",
        "other.js.symbols": "0:fib\n1:in_worker\n",
        "job.js": f"({LOAD_FIB.replace('fib.', 'other.')})(); await fetch('absent'); postMessage(0)",
    }
    app = fib_app(tmp_path / "app", f"fib(); await {ASK}", files=files)
    with serve(*[app] * is_hosted) as served, site(app) as url, chromium.new_context() as context:
        write_app(app, {"index.html": page_html("" if is_hosted else served.script_tag)})
        page = context.new_page()
        # Those of the page and its own workers, which are the ones that its console shows.
        failed = set()
        page.on("response", lambda response: response.ok or failed.add(response.url.rpartition("/")[2]))
        page.goto(served.app or url)
        wait_for(page, "window.done")
        wait_until_stored(lambda profile: calls_of(profile, "on_page") == calls_of(profile, "in_worker") == 1)
        page.wait_for_timeout(300)
    assert failed == {"absent"}
    assert not [event.name for event in stored_profiles()[0].events if "symbols" in event.name]


@pytest.mark.integration
def test_a_collector_that_accepts_and_then_hangs_holds_the_app_up_only_briefly(chromium, tmp_path):
    script = f"window.answers = [fib(10), ({LOAD_FIB})(11), await {ASK}];"
    with serve() as served:
        shim = chromium.new_context().request.get(f"{served.ui}shim.js").text()
    with socket.create_server(("127.0.0.1", 0)) as mute:
        files = {
            "job.js": f"postMessage(({LOAD_FIB})(12));",
            "shim.js": shim.replace(f":{served.port}/", f":{mute.getsockname()[1]}/"),
        }
        app = fib_app(tmp_path / "app", script, head='<script src="shim.js"></script>', files=files)
        with site(app) as url:
            page = open_app(chromium, url)
            assert (page.evaluate("answers"), page.errors) == ([55, 89, 144], [])
            (line,) = page.log
            page.close()
    assert "does not answer" in line


@pytest.mark.parametrize("is_paused", [True, pytest.param(False, marks=pytest.mark.integration)])
def test_a_fake_clock_that_came_first_is_the_apps_alone(chromium, tmp_path, is_paused):
    with site(fib_app(tmp_path / "app", "fib(25)")) as url:
        page = chromium.new_page()
        page.clock.install(time="2001-01-01T00:00:00Z")
        if is_paused:
            page.clock.pause_at("2001-01-01T01:00:00Z")
        with record_page(page, marks=True) as recording:
            page.goto(url)
            wait_for(page, "window.done")
            assert page.evaluate("new Date().getUTCFullYear()") == 2001
    profile = open_profile(recording.path)
    assert (calls_of(profile, "fib"), profile.info.complete) == (fib_calls(25), True)
    assert profile.info.started_at == pytest.approx(recording.path.stat().st_mtime, abs=600)
    assert 0 < profile.tree.raw.self_us.sum() < profile.info.duration_us < 600e6


@pytest.mark.integration
def test_scopes_that_run_no_wasm_get_no_warning(chromium, tmp_path):
    script = """
      new SharedWorker(URL.createObjectURL(new Blob(["onconnect = () => {}"], { type: "text/javascript" })));
      await navigator.serviceWorker.register("offline.js", { scope: "none/" });
      await new OfflineAudioContext(1, 128, 48000).audioWorklet.addModule("plain.js");
      await CSS.paintWorklet.addModule("plain.js");
      document.body.insertAdjacentHTML("beforeend", "<iframe srcdoc='<p>text'></iframe><iframe></iframe>");
      fib(10);
      await new Promise((resolve) => setTimeout(resolve, 1500));"""
    files = {"offline.js": 'importScripts("plain.js"); const FILES = ["fib.wasm"];', "plain.js": ""}
    with serve(fib_app(tmp_path / "app", script, files=files)) as served:
        page = open_app(chromium, served.app)
        page.goto("about:blank")
        (profile,) = ended_profiles()
    assert (warnings_of(profile), page.log, [thread.name for thread in profile.threads]) == ({}, [], ["main"])


@pytest.mark.integration
def test_a_vite_app_gets_no_warning_as_its_server_goes_away(chromium, tmp_path):
    app = fib_app(tmp_path / "app", "fib(10)")
    command = ["node", NODE_MODULES / "vite/bin/vite.js", "--port", "0", "--host", "127.0.0.1"]
    plain = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=app, stdout=subprocess.PIPE, text=True, env=plain) as vite:
        try:
            url = next(found[0] for line in vite.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))
            with serve(url) as served:
                page = open_app(chromium, served.app)
                wait_for_log(page, "[vite] connected")
                vite.kill()
                wait_for_log(page, "connection lost")
                page.wait_for_timeout(1500)
                page.goto("about:blank")
                (profile,) = ended_profiles()
        finally:
            vite.kill()
    assert (calls_of(profile, "fib"), warnings_of(profile)) == (fib_calls(10), {})
