"""What the servers add to, change in and leave out of requests and responses."""

import gzip

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from collector.server.listener import LOOPBACK, bind, serving, url_of
from tests.support.recording import serve

TOKEN = "a-long-enough-secret"


async def dev_server(scope, receive, send):
    request = Request(scope, receive)
    if scope["path"] == "/echo":
        response = JSONResponse({**request.headers, "body": (await request.body()).decode()})
        response.headers["location"] = f"{request.base_url}next"
    else:
        headers = {"content-encoding": "gzip", "etag": '"1"', "cross-origin-opener-policy": "unsafe-none"}
        response = Response(gzip.compress(b"<p>app"), headers=headers, media_type="text/html")
        response.headers.append("content-security-policy", "script-src 'none'")
        response.headers.append("content-security-policy", "img-src 'none'")
        response.set_cookie("a", "1")
        response.set_cookie("b", "2")
    await response(scope, receive, send)


def test_a_token_in_the_url_becomes_a_cookie_that_scripts_cannot_read():
    with serve("--token", TOKEN) as served, httpx.Client(trust_env=False) as client:
        base = f"http://{LOOPBACK}:{served.port}"
        refusal = client.get(f"{base}/?token=wrong")
        assert (refusal.status_code, refusal.headers["x-content-type-options"]) == (401, "nosniff")
        assert refusal.headers["cache-control"] == "no-store"
        redirect = client.get(f"{base}//other.example/?a=&token={TOKEN}&b=1")
        assert (redirect.status_code, redirect.headers["location"]) == (307, "/other.example/?a=&b=1")
        cookie = redirect.headers["set-cookie"]
        assert {"httponly", "samesite=lax", "path=/"} <= set(cookie.lower().split("; "))
        assert TOKEN not in cookie
        assert client.get(f"{base}/api/profiles").status_code == 200


def test_the_proxy_edits_only_what_it_must():
    with (
        bind(LOOPBACK, 0) as listening,
        serving(dev_server, listening),
        serve(upstream := url_of(listening)) as served,
    ):
        page = httpx.get(served.app, trust_env=False)
        headers = {"origin": served.app.rstrip("/"), "cookie": "wasmscope_token_1=x; own=1", "te": "trailers"}
        echo = httpx.post(f"{served.app}echo", headers=headers, content="sent", trust_env=False)
    assert page.text.startswith("<script") and page.text.endswith("<p>app")
    assert page.headers["content-security-policy"].startswith("script-src 'self' blob:;")
    assert page.headers["content-security-policy"].endswith(", img-src 'none'")
    assert page.headers["cross-origin-opener-policy"] == "unsafe-none"
    assert page.headers["cross-origin-embedder-policy"] == "credentialless;by=wasmscope"
    assert (dict(page.cookies), "etag" in page.headers) == ({"a": "1", "b": "2"}, False)
    seen = echo.json()
    assert (seen["origin"], seen["cookie"], seen["body"], "te" in seen) == (upstream, "own=1", "sent", False)
    assert echo.headers["location"] == f"{served.app}next"
