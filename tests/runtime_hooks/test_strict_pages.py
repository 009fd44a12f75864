"""Pages with a Content-Security-Policy or a service worker."""

import pytest

from tests.support.fib_app import (
    LOAD_FIB,
    fib_app,
    fib_calls,
    open_app,
    page_html,
    site,
    wait_for,
    wait_for_fib_calls,
    wait_for_log,
)
from tests.support.recording import (
    calls_by_thread,
    ended_profiles,
    record,
    serve,
    wait_until_stored,
    warnings_of,
    write_app,
)

POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:"
META = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
WITH_WORKER = """
fib(10);
await new Promise((resolve) => (new Worker("job.js", { type: "module" }).onmessage = resolve));
"""
JOB = {"job.js": f"postMessage(({LOAD_FIB})(11));"}
CALLS = {"main": fib_calls(10), "worker job.js": fib_calls(11)}
OFFLINE_FIRST = """
const FILES = ["./", "app.js", "job.js", "fib.wasm"];
oninstall = (event) => event.waitUntil(caches.open("app").then((cache) => cache.addAll(FILES)));
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(
  caches.match(event.request).then((kept) => kept ?? new Response("offline", { status: 503 })),
);
"""


def leave(page, calls=CALLS):
    wait_for_fib_calls(calls)
    page.goto("about:blank")


@pytest.mark.parametrize("where", ["header", "meta"])
def test_serve_makes_room_in_a_policy_and_no_more(chromium, tmp_path, where):
    app = fib_app(tmp_path / "app", WITH_WORKER, head=META if where == "meta" else "", files=JOB)
    write_app(app, {"index.html": (app / "index.html").read_text() + "<script>window.inline = 1</script>"})
    headers = {"Content-Security-Policy": POLICY} if where == "header" else {}
    with site(app, headers) as url, serve(url) as served:
        page = open_app(chromium, served.app)
        assert page.evaluate("window.inline") is None
        leave(page)
        (profile,) = ended_profiles()
    assert calls_by_thread(profile, "fib") == CALLS
    assert (warnings_of(profile), profile.info.clock) == ({}, "shared")


def test_record_profiles_a_strict_site(tmp_path):
    with site(fib_app(tmp_path / "app", WITH_WORKER, files=JOB), {"Content-Security-Policy": POLICY}) as url:
        report = record(url, tmp_path / "run.wprof", "--until", "window.done")
    assert report.figure("fib") == sum(CALLS.values())


def test_with_the_script_tag_a_blocked_socket_names_its_directive(chromium, tmp_path):
    with serve() as served:
        origin = served.ui.rstrip("/")
        app = fib_app(tmp_path / "app", WITH_WORKER, head=served.script_tag, files=JOB)
        policy = f"default-src 'self'; script-src 'self' 'wasm-unsafe-eval' {origin}; img-src data:"
        with site(app, {"Content-Security-Policy": policy}) as url:
            page = open_app(chromium, url)
            wait_for_log(page, "runs unprofiled")
    advice = "\n".join(line for line in page.log if line.startswith("wasmscope:"))
    assert f"connect-src {origin.replace('http', 'ws')} {origin}" in advice
    assert page.errors == []


def test_with_the_script_tag_blocked_workers_run_unprofiled(chromium, tmp_path):
    with serve() as served:
        origin = served.ui.rstrip("/")
        app = fib_app(tmp_path / "app", WITH_WORKER, head=served.script_tag, files=JOB)
        policy = (
            f"default-src 'self' data: {origin} {origin.replace('http', 'ws')};"
            f"script-src 'self' 'wasm-unsafe-eval' {origin}"
        )
        with site(app, {"Content-Security-Policy": policy}) as url:
            page = open_app(chromium, url)
            wait_until_stored(lambda profile: "worker-unprofiled" in warnings_of(profile))
            leave(page, {"main": fib_calls(10)})
            (profile,) = ended_profiles()
    assert calls_by_thread(profile, "fib") == {"main": fib_calls(10)}
    assert "worker-src blob:" in warnings_of(profile)["worker-unprofiled"]
    assert page.errors == []


def test_a_service_worker_that_answers_everything_from_its_cache(chromium, tmp_path):
    script = f"""
        if (navigator.serviceWorker.controller) {{ {WITH_WORKER}; window.controlled = true; }}
        await navigator.serviceWorker.register("offline.js");
        await navigator.serviceWorker.ready;
    """
    files = {**JOB, "offline.js": OFFLINE_FIRST, "index.html": page_html()}
    with serve(fib_app(tmp_path / "app", script, files=files)) as served:
        page = open_app(chromium, served.app)
        wait_for(page, "navigator.serviceWorker.controller")
        page.reload()
        wait_for(page, "window.controlled")
        leave(page)
        _, profile = ended_profiles(2)
    assert calls_by_thread(profile, "fib") == CALLS
    assert page.errors == []
