"""The little of ASGI that the servers share."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, MutableMapping
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from flask import Flask

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

_REQUEST_THREADS = 16


def from_flask(app: Flask) -> App:
    return cast(App, WSGIMiddleware(cast(Any, app), workers=_REQUEST_THREADS))


def header(headers: Iterable[tuple[bytes, bytes]], name: str) -> str | None:
    wanted = name.encode()
    return next((value.decode("latin-1") for key, value in headers if key.lower() == wanted), None)


def without(headers: Iterable[tuple[bytes, bytes]], *names: str) -> Headers:
    unwanted = {name.encode() for name in names}
    return [(key, value) for key, value in headers if key.lower() not in unwanted]


async def request_body(receive: Receive) -> AsyncIterator[bytes]:
    while True:
        event = await receive()
        yield event.get("body", b"")
        if not event.get("more_body"):
            return


async def respond(
    scope: Scope, send: Send, status: int, text: str, kind: str = "text/plain", headers: Headers | None = None
) -> None:
    """A whole response. A WebSocket request is closed instead."""
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
        return
    own = [(b"content-type", f"{kind}; charset=utf-8".encode()), (b"x-content-type-options", b"nosniff")]
    own.append((b"cache-control", b"no-store"))
    await send({"type": "http.response.start", "status": status, "headers": own + (headers or [])})
    await send({"type": "http.response.body", "body": text.encode()})
