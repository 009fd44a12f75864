"""Changes the body of a response on its way out."""

from __future__ import annotations

from collections.abc import Callable

import httpx
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from collector.server.http.asgi import without


def with_edited_body(
    app: ASGIApp, applies: Callable[[int, Headers], bool], edit: Callable[[bytes], bytes]
) -> ASGIApp:
    """`applies` judges by status and headers. A response that it accepts is held back until it is whole."""

    async def edited(scope: Scope, receive: Receive, send: Send) -> None:
        start: Message | None = None
        chunks: list[bytes] = []

        async def hold(message: Message) -> None:
            nonlocal start
            if message["type"] == "http.response.start" and applies(
                message["status"], Headers(scope=message)
            ):
                start = message
            elif start is None:
                await send(message)
            else:
                chunks.append(message.get("body", b""))
                if not message.get("more_body"):
                    await _edited_response(start, b"".join(chunks), edit)(scope, receive, send)

        # The whole body is needed: not a part, not "unchanged", and in an encoding that can be read.
        headers = without(Headers(scope=scope), "if-none-match", "if-modified-since", "range")
        headers["accept-encoding"] = "identity"
        await app({**scope, "headers": headers.raw}, receive, hold)

    return edited


def _edited_response(start: Message, body: bytes, edit: Callable[[bytes], bytes]) -> Response:
    # Some servers compress whether asked to or not.
    response = Response(
        edit(httpx.Response(200, headers=start["headers"], content=body).content), start["status"]
    )
    kept = without(Headers(scope=start), "content-length", "content-encoding", "etag", "last-modified")
    response.raw_headers += kept.raw
    return response
