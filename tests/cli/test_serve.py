"""The three ways in, and what `serve` says when it cannot start."""

import socket
import urllib.error
import urllib.request

import pytest

from tests.support.command import collector
from tests.support.fib_app import fib_app, fib_calls, open_app, site, wait_for_log
from tests.support.recording import calls_of, ended_profiles, serve

HOT_RELOAD = """
window.updates = new WebSocket(`ws://${location.host}/hmr?token=1`, "vite-hmr");
updates.onopen = () => updates.send("ping");
window.update = await new Promise((resolve) => (updates.onmessage = ({ data }) => resolve(data)));
fib(12);
"""


async def hot_reload_socket(scope, receive, send):
    await receive()
    await send({"type": "websocket.accept", "subprotocol": scope["subprotocols"][0]})
    question = (await receive())["text"]
    await send(
        {"type": "websocket.send", "text": f"{question} {scope['path']}?{scope['query_string'].decode()}"}
    )
    await receive()


def visit(chromium, url, expression="crossOriginIsolated"):
    page = open_app(chromium, url)
    value = page.evaluate(expression)
    page.goto("about:blank")
    assert page.errors == []
    (profile,) = ended_profiles()
    assert calls_of(profile, "fib") == fib_calls(12)
    assert profile.info.complete
    return profile, value


@pytest.mark.parametrize("is_isolated", [True, False])
def test_a_folder(chromium, tmp_path, is_isolated):
    with serve(fib_app(tmp_path / "app", "fib(12)"), *[] if is_isolated else ["--no-isolation"]) as served:
        profile, isolated = visit(chromium, served.app)
    assert (isolated, profile.info.clock) == (is_isolated, "shared" if is_isolated else "performance")
    assert f"Saved {profile.info.id}" in "".join(served.log)


def test_the_script_tag(chromium, tmp_path):
    with serve() as served, site(fib_app(tmp_path / "app", "fib(12)", head=served.script_tag)) as url:
        assert served.ui.startswith("http://127.0.0.1:")
        profile, _ = visit(chromium, url)
    assert profile.info.url == f"{url}/"


def test_a_dev_server_with_its_hot_reload_socket(chromium, tmp_path):
    with (
        site(fib_app(tmp_path / "app", HOT_RELOAD), socket_app=hot_reload_socket) as url,
        serve(url) as served,
    ):
        _, seen = visit(chromium, served.app, "[update, updates.protocol, crossOriginIsolated]")
    assert seen == ["ping /hmr?token=1", "vite-hmr", False]


def test_a_dev_server_that_is_down_is_named(tmp_path):
    with site(tmp_path) as url:
        pass
    with serve(url) as served, pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(served.app)
    assert refusal.value.code == 502
    assert url in refusal.value.read().decode()


def test_with_the_collector_down_the_app_runs_and_one_line_is_logged(chromium, tmp_path):
    with serve() as served:
        shim = urllib.request.urlopen(f"{served.ui}shim.js").read()
    head = '<script src="saved_shim.js"></script>'
    with site(fib_app(tmp_path / "app", head=head, files={"saved_shim.js": shim})) as url:
        page = open_app(chromium, url)
        assert page.evaluate("fib(12)") == 144
        wait_for_log(page, "wasmscope")
        # Time for a second line, which must not come.
        page.wait_for_timeout(1000)
    (line,) = (line for line in page.log if "wasmscope" in line)
    assert "runs unprofiled. Start `collector serve`" in line
    assert page.errors == []


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = collector("serve", "--port", port, expect=1).stderr
    assert str(port) in message
    assert "--port" in message
