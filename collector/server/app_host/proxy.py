"""Passes requests and WebSockets on to one dev server, and to nothing else."""

from __future__ import annotations

import asyncio
import re
import ssl
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from collector.server.http.access import COOKIE_PREFIX, is_loopback
from collector.server.http.asgi import Headers, Receive, Scope, Send, header, request_body, respond, without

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
_OWN_COOKIE = re.compile(rf"{COOKIE_PREFIX}\d+=[^;]*;? *".encode())


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """Never follow one: it could lead to another server."""
        return exc


class Proxy:
    def __init__(self, upstream: str) -> None:
        parts = urlsplit(upstream)
        self._authority = parts.netloc.rpartition("@")[2]
        self._origin = f"{parts.scheme}://{self._authority}"
        self._tls = ssl.create_default_context()
        if is_loopback(parts.hostname):
            # Dev servers sign their own certificates.
            self._tls.check_hostname = False
            self._tls.verify_mode = ssl.CERT_NONE
        # A bare transport follows no redirect, keeps no cookie and uses no proxy from the environment.
        self._transport = httpx.AsyncHTTPTransport(
            verify=self._tls, limits=httpx.Limits(max_connections=None)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        if not target.startswith(b"/"):
            await respond(scope, send, 400, "This is not a general proxy. Ask for a path.")
        elif scope["type"] == "websocket":
            await self._relay_socket(scope, target, receive, send)
        else:
            await self._relay_request(scope, target, receive, send)

    def _request_headers(self, scope: Scope) -> Headers:
        """As if the browser had asked the dev server itself, which may check `Host` and `Origin`."""
        own_origin = f"http://{header(scope['headers'], 'host')}".encode()
        headers = [(b"host", self._authority.encode("idna"))]
        for key, value in without(scope["headers"], "host", *_HOP_BY_HOP):
            if key in (b"origin", b"referer"):
                value = _rebase(value, own_origin, self._origin.encode())
            headers.append((key, _OWN_COOKIE.sub(b"", value) if key == b"cookie" else value))
        return headers

    async def _relay_request(self, scope: Scope, target: bytes, receive: Receive, send: Send) -> None:
        has_body = any(header(scope["headers"], name) for name in ("content-length", "transfer-encoding"))
        request = httpx.Request(
            scope["method"],
            self._origin,
            headers=self._request_headers(scope),
            content=request_body(receive) if has_body else None,
            extensions={"target": target, "timeout": {"connect": 10}},
        )
        try:
            response = await self._transport.handle_async_request(request)
        except httpx.HTTPError as error:
            reason = str(error) or type(error).__name__
            text = f"{self._origin} did not answer ({reason}). Start the dev server and reload."
            return await respond(scope, send, 502, text)
        own_origin = f"http://{header(scope['headers'], 'host')}".encode()
        headers = [
            (
                key.lower(),
                _rebase(value, self._origin.encode(), own_origin) if key.lower() == b"location" else value,
            )
            for key, value in without(response.headers.raw, *_HOP_BY_HOP)
        ]

        async def forward() -> None:
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            async for chunk in response.aiter_raw():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})

        try:
            # An event stream never ends by itself.
            await _until_either_ends(forward(), _disconnection(receive))
        finally:
            await response.aclose()
        return None

    async def _relay_socket(self, scope: Scope, target: bytes, receive: Receive, send: Send) -> None:
        await receive()
        headers = without(self._request_headers(scope), *_HANDSHAKE)
        try:
            upstream = await _Connect(
                f"ws{self._origin.removeprefix('http')}{target.decode('latin-1')}",
                subprotocols=scope["subprotocols"] or None,
                additional_headers=[
                    (key.decode("latin-1"), value.decode("latin-1")) for key, value in headers
                ],
                user_agent_header=None,
                proxy=None,
                max_size=None,
                ping_interval=None,
                ssl=self._tls if self._origin.startswith("https") else None,
            )
        except (OSError, WebSocketException):
            await send({"type": "websocket.close"})
            return
        async with upstream:
            await send({"type": "websocket.accept", "subprotocol": upstream.subprotocol})
            await _until_either_ends(_socket_to_page(upstream, send), _socket_from_page(upstream, receive))


def _rebase(url: bytes, old: bytes, new: bytes) -> bytes:
    return new + url[len(old) :] if url == old or url.startswith((old + b"/", old + b"?")) else url


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _socket_to_page(upstream: ClientConnection, send: Send) -> None:
    with suppress(WebSocketException):
        async for data in upstream:
            await send({"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data})
    # 1005 and 1006 describe a missing code, and may not be sent.
    code = {1005: 1000, 1006: 1011, None: 1011}.get(upstream.close_code, upstream.close_code)
    await send({"type": "websocket.close", "code": code, "reason": upstream.close_reason})


async def _socket_from_page(upstream: ClientConnection, receive: Receive) -> None:
    while (event := await receive())["type"] == "websocket.receive":
        await upstream.send(event["text"] if event.get("text") is not None else event["bytes"])


async def _until_either_ends(*steps: Coroutine[Any, Any, None]) -> None:
    """A side that fails has gone away, and the other is then simply closed."""
    tasks = [asyncio.create_task(step) for step in steps]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
