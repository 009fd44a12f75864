"""The WebSocket that a page's threads record into."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from starlette.status import WS_1008_POLICY_VIOLATION, WS_1009_MESSAGE_TOO_BIG
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from collector.capture.ingest import wire
from collector.capture.ingest.hub import Hub
from collector.capture.ingest.live_recording import LiveRecording, Peer
from collector.errors import CollectorError
from collector.server.http.access import Access

MAX_CONNECTIONS = 512
_HELLO_WAIT_SECONDS = 10


class PageSocket:
    def __init__(self, hub: Hub, access: Access) -> None:
        self._hub = hub
        self._access = access
        self._connections = 0
        self._refusals: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        # Accepted even if it will be refused, because a page cannot read why a handshake failed.
        await socket.accept()
        self._connections += 1
        try:
            self._admit(socket.headers.get("origin"))
            await self._serve(socket)
        except (wire.WireError, CollectorError) as error:
            await self._refuse(socket, str(error).rstrip("."))
        except ConnectionError:
            pass
        finally:
            self._connections -= 1

    def _admit(self, origin: str | None) -> None:
        if not self._access.may_record(origin):
            shown = (origin or "")[:200]
            raise wire.WireError(f"{shown} may not record here. To allow it, add --allow-origin {shown}")

    async def _serve(self, socket: WebSocket) -> None:
        loop = asyncio.get_running_loop()
        outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

        def post(message: dict[str, Any]) -> None:
            with suppress(RuntimeError):  # The server's loop has closed.
                loop.call_soon_threadsafe(outbox.put_nowait, message)

        try:
            first = await asyncio.wait_for(_next_message(socket), _HELLO_WAIT_SECONDS)
        except TimeoutError:
            raise ConnectionError("no hello") from None
        hello = wire.Hello.read(wire.decode(first))
        if self._connections > MAX_CONNECTIONS:
            reason = f"{MAX_CONNECTIONS} threads are connected already. Close some tabs"
            await asyncio.to_thread(self._hub.refuse, hello, reason)
            raise wire.WireError(reason)
        live, peer = await asyncio.to_thread(self._hub.connect, hello, post)
        sender = asyncio.create_task(_keep_sending(outbox, socket))
        fault = None
        try:
            while True:
                # One at a time: a collector that lags then holds back the page, not more memory.
                await asyncio.to_thread(_apply, live, peer, await _next_message(socket))
        except wire.WireError as error:
            fault = str(error)
            raise
        finally:
            sender.cancel()
            await asyncio.to_thread(live.disconnect, peer, fault)

    async def _refuse(self, socket: WebSocket, reason: str) -> None:
        if reason not in self._refusals and len(self._refusals) < MAX_CONNECTIONS:
            self._refusals.add(reason)
            self._hub.listener.problem(f"A page was refused: {reason}.")
        refusal = {"type": "refused", "reason": f"the app runs unprofiled, because {reason}."}
        with suppress(WebSocketDisconnect, RuntimeError):  # It has gone already.
            await socket.send_bytes(wire.encode(refusal))
            await socket.close(WS_1008_POLICY_VIOLATION)


def _apply(live: LiveRecording, peer: Peer, data: bytes) -> None:
    live.receive(peer, wire.decode(data))


async def _next_message(socket: WebSocket) -> bytes:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        if event.get("code") == WS_1009_MESSAGE_TOO_BIG:
            raise wire.WireError(f"a message is larger than {wire.MAX_MESSAGE_BYTES >> 20} MB")
        raise ConnectionError("the page has gone")
    if event.get("bytes") is None:
        raise wire.WireError("a message is text, not binary")
    data: bytes = event["bytes"]
    return data


async def _keep_sending(outbox: asyncio.Queue[dict[str, Any]], socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # The receiving side notices that the page has gone.
        while True:
            await socket.send_bytes(wire.encode(await outbox.get()))
