"""An app works through the proxy as it does on its own dev server."""

import asyncio
import gzip
import ssl
import subprocess
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import brotli
import httpx
import pytest
import zstandard
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse
from starlette.websockets import WebSocket
from websockets.sync.client import connect

from collector.server.app_host.folder import folder_app
from collector.server.app_host.html import PageEditor
from collector.server.app_host.proxy import Proxy
from collector.server.listener import LOOPBACK, bind, serving, url_of
from tests.support.fib_app import fib_app, fib_calls, open_app, site, wait_for
from tests.support.recording import calls_of, ended_profiles, serve

SHIM_TAG = '<script src="/__wasmscope__/shim.js"'
PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstandard.compress}
MAY_GO_ON = threading.Event()
CACHE_FIRST = """
addEventListener("install", (e) => e.waitUntil(caches.open("v1").then((cache) => cache.add("/"))));
addEventListener("activate", (e) => e.waitUntil(clients.claim()));
addEventListener("fetch", (e) =>
  e.respondWith(caches.match(e.request).then((hit) => hit ?? fetch(e.request))));
"""


async def slow_page():
    yield "<!doctype html><body>first"
    await asyncio.to_thread(MAY_GO_ON.wait, 20)
    yield " second"


async def dev_server(scope, receive, send):
    if scope["type"] == "websocket":
        socket = WebSocket(scope, receive, send)
        await socket.accept()
        await socket.send_text(socket.headers["host"])
        return await socket.close()
    request = Request(scope, receive)
    query = request.query_params
    if scope["path"] == "/slow":
        response = StreamingResponse(slow_page(), media_type="text/html")
    elif encoding := query.get("content-encoding"):
        response = Response(PACKERS[encoding](b"<p>app"), headers=query, media_type="text/html")
    else:
        response = Response(request.headers.get("range") or request.headers["host"], headers=query)
    return await response(scope, receive, send)


@contextmanager
def running(app, port=0):
    with bind(LOOPBACK, port) as listening, serving(app, listening):
        yield url_of(listening)


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """A client that reaches `serve` as a browser would, and the dev server's `shop.localhost:PORT`."""
    with running(dev_server) as url:
        upstream = f"shop.localhost:{urlsplit(url).port}"
        with serve(f"http://{upstream}", "--store", tmp_path_factory.mktemp("store")) as served:
            app = urlsplit(served.app)
            base = f"http://{LOOPBACK}:{app.port}"
            with httpx.Client(base_url=base, headers={"host": app.netloc}, trust_env=False) as client:
                yield client, upstream


def test_the_app_keeps_its_localhost_name(proxied):
    client, upstream = proxied
    assert client.headers["host"].startswith("shop.localhost:")
    assert client.get("/").text == upstream
    with connect(f"ws://{LOOPBACK}:{client.base_url.port}/", proxy=None) as socket:
        assert socket.recv() == upstream


@pytest.mark.parametrize(
    ("header", "sent", "received"),
    [
        ("location", "http://{upstream}/a?b#c", "http://{own}/a?b#c"),
        ("location", "//{upstream}/a", "http://{own}/a"),
        ("location", "https://shop.localhost:1/sign-in", "https://shop.localhost:1/sign-in"),
        ("access-control-allow-origin", "http://{upstream}", "http://{own}"),
        ("set-cookie", "a=1; Domain=shop.localhost", "a=1; Domain=shop.localhost"),
        ("set-cookie", "a=1; Domain=.shop.example; Path=/", "a=1; Path=/"),
    ],
)
def test_headers_that_name_the_dev_server(proxied, header, sent, received):
    client, upstream = proxied
    answer = client.get("/", params={header: sent.format(upstream=upstream)})
    assert answer.headers[header] == received.format(own=client.headers["host"])


def test_a_page_is_passed_on_as_it_comes(proxied):
    with proxied[0].stream("GET", "/slow") as answer:
        pieces, text = answer.iter_text(), ""
        while "first" not in text:
            text += next(pieces)
        MAY_GO_ON.set()
        assert SHIM_TAG in text
        assert "".join(pieces) == " second"


@pytest.mark.parametrize("encoding", PACKERS)
def test_a_compressed_page_gets_the_shim(proxied, encoding):
    page = proxied[0].get("/", params={"content-encoding": encoding}).text
    assert page.startswith(SHIM_TAG) and page.endswith("<p>app")


def test_a_range_reaches_the_dev_server(proxied):
    assert proxied[0].get("/", headers={"range": "bytes=1-2"}).text == "bytes=1-2"


@pytest.mark.parametrize(
    ("encoding", "mark"), [("utf-8", ""), ("utf-8", "\ufeff"), ("shift_jis", ""), ("utf-16-be", "\ufeff")]
)
def test_a_page_is_edited_alike_wherever_it_is_cut(encoding, mark):
    start = (
        f'{mark}<!doctype html><!-- <p> --><html a=">"><head><title>表<</title><meta charset="{encoding}">'
    )
    rest = """<link><meta http-equiv="content-security-policy" content="a>'b'">表"""
    page = (start + rest).encode(encoding)
    edited = f"{start}<shim>{rest.replace('<meta', '<META')}".encode(encoding)
    tag = rest[len("<link>") : -1]
    for size in range(1, len(page) + 1):
        editor = PageEditor("<shim>", lambda text: text.replace(tag, tag.replace("<meta", "<META")))
        pieces = [editor(page[at : at + size], False) for at in range(0, len(page), size)]
        assert b"".join(pieces) + editor(b"", True) == edited


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{self.path} {body.decode()}".encode())


@pytest.fixture
def https_port(tmp_path):
    pem = tmp_path / "server.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split()  # noqa: SIM905
    subprocess.run([*command, "-keyout", tmp_path / "key", "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, tmp_path / "key")
    with ThreadingHTTPServer((LOOPBACK, 0), Echo) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_a_redirect_to_https_stays_in_the_proxy(https_port):
    redirect = RedirectResponse(f"https://{LOOPBACK}:{https_port}/cart?a=1", 301)
    with running(redirect) as upstream, running(Proxy(upstream)) as url:
        answer = httpx.post(f"{url}/cart?a=1", content="sent", follow_redirects=True, trust_env=False)
    assert (answer.url, answer.text) == (f"{url}/cart?a=1", "/cart?a=1 sent")
    assert [(step.status_code, step.headers["cache-control"]) for step in answer.history] == [
        (307, "no-store")
    ]


def test_a_page_with_an_integrity_policy_runs_the_shim(chromium, tmp_path):
    app = fib_app(tmp_path / "app", "fib(9)")
    (app / "index.html").write_text(f"<script type=module>{(app / 'app.js').read_text()}</script>")
    with site(app, {"Integrity-Policy": "blocked-destinations=(script)"}) as url, serve(url) as served:
        page = open_app(chromium, served.app)
        assert page.evaluate("'wasmscope' in window")
        page.goto("about:blank")
        assert calls_of(ended_profiles()[0], "fib") == fib_calls(9)


def test_a_service_worker_from_an_earlier_visit_gives_way(chromium, tmp_path):
    script = "fib(9); await navigator.serviceWorker.register('sw.js')"
    app = fib_app(tmp_path / "app", script, files={"sw.js": CACHE_FIRST})
    with chromium.new_context() as context:
        with running(folder_app({"": app})) as url:
            page = open_app(context, url, "navigator.serviceWorker.controller")
            page.goto("about:blank")
        with serve(app, "--app-port", urlsplit(url).port) as served:
            with page.expect_response("**/shim.js"):
                page.goto(served.app)
            wait_for(page, "window.wasmscope && window.done && navigator.serviceWorker.controller")
            page.goto("about:blank")
            assert calls_of(ended_profiles()[0], "fib") == fib_calls(9)
