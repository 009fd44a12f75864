"""Passes requests and WebSockets on to one dev server, and to nothing else."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import httpx
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from collector.errors import UsageError
from collector.server.app_host.upstream import Upstream, path_of
from collector.server.http.access import COOKIE_PREFIX
from collector.server.http.asgi import (
    routed,
    text_response,
    without,
)

_HOP_BY_HOP = (
    "connection",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
)
_HANDSHAKE = (
    "host",
    "sec-websocket-key",
    "sec-websocket-version",
    "sec-websocket-extensions",
    "sec-websocket-protocol",
)
_NAME_AN_ORIGIN = ("location", "access-control-allow-origin")
_OWN_COOKIE = re.compile(rf"{COOKIE_PREFIX}\d+=[^;]*;? *")
_COOKIE_DOMAIN = re.compile(r";\s*domain\s*=\s*\.?([^;\s]*)[^;]*", re.IGNORECASE)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """Never follow one: it could lead to another server."""
        return exc


class Proxy:
    def __init__(self, url: str) -> None:
        if not (upstream := Upstream.of(url)):
            raise UsageError(f"{url} is not a valid URL. Write it as http://localhost:5173.")
        self._given = upstream
        # It changes once, if the dev server sends its visitors on to https.
        self._upstream = upstream
        self._tls = upstream.tls()
        # A bare transport follows no redirect, keeps no cookie and uses no proxy from the environment.
        self._transport = httpx.AsyncHTTPTransport(
            verify=self._tls, limits=httpx.Limits(max_connections=None)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        if not target.startswith(b"/"):
            refusal = text_response("This is not a general proxy. Ask for a path.", 400)
            await routed(lambda _request: refusal)(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._relay_socket(WebSocket(scope, receive, send), target)
        else:
            with suppress(ClientDisconnect):
                await self._relay_request(Request(scope, receive), target, send)

    def _request_headers(self, request: HTTPConnection) -> Headers:
        """As if the browser had asked the dev server itself, which may check `Host` and `Origin`."""
        headers = MutableHeaders({"host": self._upstream.authority})
        for key, value in without(request.headers, "host", *_HOP_BY_HOP).items():
            if key in ("origin", "referer"):
                value = _rebase(value, _own_origin(request), self._upstream.origin)
            headers.append(key, _OWN_COOKIE.sub("", value) if key == "cookie" else value)
        return headers

    def _response_headers(self, answer: httpx.Response, request: Request) -> Headers:
        """What names the dev server is made to name the proxy, where the browser is."""
        given = Headers(raw=[(key.lower(), value) for key, value in answer.headers.raw])
        own, headers = _own_origin(request), MutableHeaders()
        for key, value in without(given, *_HOP_BY_HOP).items():
            url = f"{self._upstream.scheme}:{value}" if value.startswith("//") else value
            if key in _NAME_AN_ORIGIN and Upstream.of(url) in (self._given, self._upstream):
                value = own + path_of(url) if key == "location" else own
            elif key == "set-cookie" and (domain := _COOKIE_DOMAIN.search(value)):
                is_acceptable = f".{request.url.hostname}".endswith(f".{domain[1].lower()}")
                value = value if is_acceptable else _COOKIE_DOMAIN.sub("", value)
            headers.append(key, value)
        return headers

    async def _relay_request(self, request: Request, target: bytes, send: Send) -> None:
        upstream = self._upstream
        has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
        outgoing = httpx.Request(
            request.method,
            httpx.URL(scheme=upstream.scheme, host=upstream.address, port=upstream.port),
            headers=self._request_headers(request).raw,
            content=request.stream() if has_body else None,
            extensions={"target": target, "timeout": {"connect": 10}, "sni_hostname": upstream.host},
        )
        try:
            answer = await self._transport.handle_async_request(outgoing)
        except httpx.HTTPError as error:
            reason = str(error) or type(error).__name__
            text = f"{upstream.origin} did not answer ({reason}). Start the dev server and reload."
            return await text_response(text, 502)(request.scope, request.receive, send)
        if twin := upstream.secure_twin(target.decode("latin-1"), answer.headers.get("location", "")):
            self._upstream = twin
        response = StreamingResponse(answer.aiter_raw(), answer.status_code)
        response.raw_headers = self._response_headers(answer, request).raw
        if twin and answer.is_redirect:
            # To the browser this redirects a URL to itself, so it must not be remembered, nor lose its body.
            response.status_code = 307
            response.headers["cache-control"] = "no-store"
        try:
            # An event stream never ends by itself.
            await _until_either_ends(
                response.stream_response(send), response.listen_for_disconnect(request.receive)
            )
        finally:
            await answer.aclose()

    async def _relay_socket(self, page: WebSocket, target: bytes) -> None:
        try:
            upstream = await _Connect(
                f"ws{self._upstream.origin.removeprefix('http')}{target.decode('latin-1')}",
                host=self._upstream.address,
                subprotocols=page["subprotocols"] or None,
                additional_headers=without(self._request_headers(page), *_HANDSHAKE).items(),
                user_agent_header=None,
                proxy=None,
                max_size=None,
                ping_interval=None,
                ssl=self._tls if self._upstream.scheme == "https" else None,
            )
        except (OSError, WebSocketException):
            await page.close()
            return
        async with upstream:
            await page.accept(upstream.subprotocol)
            await _until_either_ends(_socket_to_page(upstream, page), _socket_from_page(upstream, page))


def _own_origin(request: HTTPConnection) -> str:
    return f"http://{request.headers.get('host')}"


def _rebase(url: str, old: str, new: str) -> str:
    return new + url[len(old) :] if url == old or url.startswith((f"{old}/", f"{old}?")) else url


async def _socket_to_page(upstream: ClientConnection, page: WebSocket) -> None:
    with suppress(WebSocketException):
        async for data in upstream:
            await (page.send_text(data) if isinstance(data, str) else page.send_bytes(data))
    # 1005 and 1006 describe a missing code, and may not be sent.
    code = upstream.close_code or 1006
    await page.close({1005: 1000, 1006: 1011}.get(code, code), upstream.close_reason)


async def _socket_from_page(upstream: ClientConnection, page: WebSocket) -> None:
    while (event := await page.receive())["type"] == "websocket.receive":
        await upstream.send(event["text"] if event.get("text") is not None else event["bytes"])


async def _until_either_ends(*steps: Coroutine[Any, Any, None]) -> None:
    """A side that fails has gone away, and the other is then simply closed."""
    tasks = [asyncio.create_task(step) for step in steps]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
