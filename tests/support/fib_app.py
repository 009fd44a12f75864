"""The smallest app with a wasm module: it starts in milliseconds, and its call counts are known."""

from contextlib import contextmanager
from functools import cache

import wasmtime

from collector.server.app_host.folder import folder_app
from collector.server.listener import LOOPBACK, bind, serving, url_of
from tests.support.command import ROOT
from tests.support.recording import calls_by_thread, eventually, wait_until_stored, write_app

LOAD_FIB = '(await WebAssembly.instantiateStreaming(fetch("fib.wasm"))).instance.exports.fib'


@cache
def fib_module():
    return bytes(wasmtime.wat2wasm((ROOT / "tests/capture/instrument/fixtures/fib.wat").read_text()))


@cache
def fib_calls(n):
    return 1 if n < 2 else 1 + fib_calls(n - 1) + fib_calls(n - 2)


def page_html(head="", body=""):
    return (
        f'<!doctype html><html><head>{head}<link rel="icon" href="data:,"></head>'
        f'<body>{body}<script type="module" src="app.js"></script></body></html>'
    )


def fib_app(folder, script="", *, head="", body="", files=None):
    """The page has `fib`, runs `script`, and then sets `done`."""
    return write_app(
        folder,
        {
            "index.html": page_html(head, body),
            "app.js": f"window.fib = {LOAD_FIB};\n{script};\nwindow.done = true;",
            "fib.wasm": fib_module(),
            **(files or {}),
        },
    )


@contextmanager
def site(folder, headers=None, *, mounts=None, socket_app=None):
    """The user's own server, which knows nothing of the profiler. Gives its URL."""
    files = folder_app({"": folder, **(mounts or {})})
    extra = [(name.lower().encode(), value.encode()) for name, value in (headers or {}).items()]

    async def app(scope, receive, send):
        async def add_headers(event):
            if event["type"] == "http.response.start":
                event = {**event, "headers": [*event["headers"], *extra]}
            await send(event)

        is_socket = scope["type"] == "websocket"
        await (socket_app if is_socket else files)(scope, receive, add_headers)

    with bind(LOOPBACK, 0) as listening, serving(app, listening):
        yield url_of(listening)


def open_app(browser, url, ready="window.done"):
    """A loaded page, with its console's lines as `.log` and its uncaught errors as `.errors`.

    Leave it by going to about:blank. Closing it can kill its process before it has handed in its counts.
    """
    page = browser.new_page()
    page.log, page.errors = [], []
    page.on("console", lambda message: page.log.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(error.message))
    page.goto(url)
    wait_for(page, ready)
    return page


def wait_for_fib_calls(by_thread):
    """Workers report in their own time, and end with their page."""
    wait_until_stored(lambda profile: calls_by_thread(profile, "fib") == by_thread)


def wait_for_log(page, text):
    # Playwright hands over console lines only during a call of its own.
    eventually(lambda: page.evaluate("true") and any(text in line for line in page.log))


def wait_for(page, expression):
    """Playwright's own polling needs `eval`, which a CSP forbids."""
    for _ in range(1200):
        if page.evaluate(f"Boolean({expression})"):
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"{expression} never held: {getattr(page, 'errors', '')} {getattr(page, 'log', '')}")
