"""Changes the body of a response on its way out."""

from __future__ import annotations

from collections.abc import Callable

import httpx

from collector.server.http.asgi import App, Message, Receive, Scope, Send, without


async def edit_response(
    app: App,
    scope: Scope,
    receive: Receive,
    send: Send,
    applies: Callable[[Message], bool],
    edit: Callable[[bytes], bytes],
) -> None:
    """`applies` judges by the response's start. One that it accepts is held back until it is whole."""
    start: Message | None = None
    chunks: list[bytes] = []

    async def hold(message: Message) -> None:
        nonlocal start
        if message["type"] == "http.response.start" and applies(message):
            start = message
        elif start is None:
            await send(message)
        else:
            chunks.append(message.get("body", b""))
            if not message.get("more_body"):
                await _send_edited(start, b"".join(chunks), edit, send)

    # The whole body is needed: not a part, not "unchanged", and in an encoding that can be read.
    headers = without(scope["headers"], "accept-encoding", "if-none-match", "if-modified-since", "range")
    await app({**scope, "headers": [*headers, (b"accept-encoding", b"identity")]}, receive, hold)


async def _send_edited(start: Message, body: bytes, edit: Callable[[bytes], bytes], send: Send) -> None:
    # Some servers compress whether asked to or not.
    edited = edit(httpx.Response(200, headers=start["headers"], content=body).content)
    headers = without(start["headers"], "content-length", "content-encoding", "etag", "last-modified")
    await send({**start, "headers": [*headers, (b"content-length", str(len(edited)).encode())]})
    await send({"type": "http.response.body", "body": edited})
