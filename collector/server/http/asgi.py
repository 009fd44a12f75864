"""Ways to put ASGI apps together, which the servers share."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from flask import Flask
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# For the layers above the server, which may not import Starlette.
App = ASGIApp

_REQUEST_THREADS = 16
_TEXT_HEADERS = {"x-content-type-options": "nosniff", "cache-control": "no-store"}


def from_flask(app: Flask) -> ASGIApp:
    return cast(ASGIApp, WSGIMiddleware(cast(Any, app), workers=_REQUEST_THREADS))


def text_response(
    text: str, status: int = 200, media_type: str = "text/plain", headers: Mapping[str, str] | None = None
) -> Response:
    return Response(text, status, {**_TEXT_HEADERS, **(headers or {})}, media_type)


def routed(choose: Callable[[HTTPConnection], ASGIApp]) -> ASGIApp:
    """`choose` gives the app or the response for each request. A response to a WebSocket closes it."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        chosen = choose(HTTPConnection(scope))
        if scope["type"] == "websocket" and isinstance(chosen, Response):
            chosen = WebSocketClose()
        await chosen(scope, receive, send)

    return app


def with_scope(app: ASGIApp, **changes: object) -> ASGIApp:
    return lambda scope, receive, send: app({**scope, **changes}, receive, send)


def with_response_headers(app: ASGIApp, edit: Callable[[MutableHeaders], None]) -> ASGIApp:
    async def edited(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_edited(message: Message) -> None:
            if message["type"] == "http.response.start":
                edit(MutableHeaders(scope=message))
            await send(message)

        await app(scope, receive, send_edited)

    return edited


def without(headers: Headers, *names: str) -> MutableHeaders:
    kept = headers.mutablecopy()
    for name in names:
        del kept[name]
    return kept
