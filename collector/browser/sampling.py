"""Lets the shim sample a page's JavaScript, and its workers', through the DevTools protocol.

The shim begins and ends each batch with `console.profile`. A driver only turns the profiler on, and passes on
what it gives.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from playwright import async_api, sync_api
from playwright.sync_api import Error

from collector.capture.ingest.live_recording import LiveRecording
from collector.capture.ingest.wire import WireError
from collector.capture.samples.batch import Delivery

Command = tuple[str, dict[str, Any]]
# The sessions that lead from a page to one of its workers.
Route = tuple[str, ...]

# Added to the shim's configuration.
DEVTOOLS_SAMPLER = {"sampler": "devtools"}

_HAND_IN = "globalThis.wasmscope?.[Symbol.for('wasmscope.samples')]?.() ?? true"
# Playwright has no sessions with workers, so their messages go through their page's.
_TURN_ON: list[Command] = [
    ("Profiler.enable", {}),
    (
        "Target.setAutoAttach",
        {
            "autoAttach": True,
            "waitForDebuggerOnStart": False,
            "flatten": False,
            "filter": [{"type": "worker"}],
        },
    ),
]
_EVENTS = (
    "Profiler.consoleProfileFinished",
    "Target.attachedToTarget",
    "Target.detachedFromTarget",
    "Target.receivedMessageFromTarget",
)
_HAND_IN_ID = 2
# A thread that is stuck, or parked for good, never answers.
_ANSWER_WAIT_MS = 2000
_POLL_MS = 5


class _Protocol:
    """What to send to one page, whichever of Playwright's two APIs sends it."""

    def __init__(self, live: LiveRecording) -> None:
        self._live = live
        self._sampling: set[Route] = set()
        self._asked: set[Route] = set()
        self._answers_due_at = 0.0
        # The titles of the batches that have begun and not yet come.
        self._open: set[str] = set()
        # It answered the last hand-in. Whatever is sent to one that is stuck or crashed never returns.
        self.is_responsive = False

    def awaits(self, title: object) -> bool:
        """That batch of the page's, or a worker's answer."""
        return (title in self._open or bool(self._asked)) and time.monotonic() < self._answers_due_at

    def ask_workers(self) -> list[Command]:
        self.is_responsive = True
        self._asked, self._answers_due_at = set(self._sampling), time.monotonic() + _ANSWER_WAIT_MS / 1000
        command = ("Runtime.evaluate", {"expression": _HAND_IN})
        return [_routed(route, command, _HAND_IN_ID) for route in self._asked]

    def replies(self, method: str, event: dict[str, Any], route: Route = ()) -> Iterator[Command]:
        child = (*route, event.get("sessionId", ""))
        match method:
            case "Profiler.consoleProfileStarted":
                self._sampling |= {route} - {()}
                self._open.add(event.get("title", ""))
            case "Profiler.consoleProfileFinished":
                self._open.discard(event.get("title", ""))
                with suppress(WireError):  # The app may call `console.profile` too.
                    self._live.add_samples(Delivery.read(event))
            case "Target.attachedToTarget":
                yield from (_routed(child, command) for command in _TURN_ON)
            case "Target.detachedFromTarget":
                self._sampling = {each for each in self._sampling if each[: len(child)] != child}
                self._asked &= self._sampling
            case "Target.receivedMessageFromTarget":
                message = json.loads(event["message"])
                if message.get("id") == _HAND_IN_ID:
                    self._asked.discard(child)
                yield from self.replies(message.get("method", ""), message.get("params", {}), child)


def _routed(route: Route, command: Command, number: int = 1) -> Command:
    for session in reversed(route):
        message = json.dumps({"id": number, "method": command[0], "params": command[1]})
        command, number = ("Target.sendMessageToTarget", {"sessionId": session, "message": message}), 1
    return command


class Sampling:
    """A page that closes, or a worker that ends, fails whatever is sent to it. That is no error here."""

    def __init__(self, live: LiveRecording) -> None:
        self._live = live
        self._pages: list[tuple[sync_api.Page, sync_api.CDPSession, _Protocol]] = []

    def follow(self, page: sync_api.Page) -> None:
        if not self._live.recording.info.options.get("js"):
            return
        with suppress(Error):
            session, protocol = page.context.new_cdp_session(page), _Protocol(self._live)
            self._pages.append((page, session, protocol))
            for method in _EVENTS:
                session.on(method, _listener(session, protocol, method))
            _send(session, _TURN_ON)

    def collect(self) -> None:
        """Has every thread hand in its samples so far."""
        for page, session, protocol in self._pages:
            with suppress(Error):
                protocol.is_responsive = False
                title = page.wait_for_function(_HAND_IN, timeout=_ANSWER_WAIT_MS).json_value()
                _send(session, protocol.ask_workers())
                while protocol.awaits(title):
                    page.wait_for_timeout(_POLL_MS)

    def stop(self) -> None:
        for _, session, protocol in self._pages:
            with suppress(Error):
                if protocol.is_responsive:
                    session.detach()


def _listener(session: sync_api.CDPSession, protocol: _Protocol, method: str) -> Any:
    return lambda event: _send(session, list(protocol.replies(method, event)))


def _send(session: sync_api.CDPSession, commands: list[Command]) -> None:
    with suppress(Error):
        for command in commands:
            session.send(*command)


class AsyncSampling:
    """As `Sampling`, but awaited."""

    def __init__(self, live: LiveRecording) -> None:
        self._live = live
        self._pages: list[tuple[async_api.Page, async_api.CDPSession, _Protocol]] = []

    async def follow(self, page: async_api.Page) -> None:
        if not self._live.recording.info.options.get("js"):
            return
        with suppress(Error):
            session, protocol = await page.context.new_cdp_session(page), _Protocol(self._live)
            self._pages.append((page, session, protocol))
            for method in _EVENTS:
                session.on(method, _async_listener(session, protocol, method))
            await _send_async(session, _TURN_ON)

    async def collect(self) -> None:
        for page, session, protocol in self._pages:
            with suppress(Error):
                protocol.is_responsive = False
                title = await (await page.wait_for_function(_HAND_IN, timeout=_ANSWER_WAIT_MS)).json_value()
                await _send_async(session, protocol.ask_workers())
                while protocol.awaits(title):
                    await page.wait_for_timeout(_POLL_MS)

    async def stop(self) -> None:
        for _, session, protocol in self._pages:
            with suppress(Error):
                if protocol.is_responsive:
                    await session.detach()


def _async_listener(session: async_api.CDPSession, protocol: _Protocol, method: str) -> Any:
    async def listen(event: dict[str, Any]) -> None:
        await _send_async(session, list(protocol.replies(method, event)))

    return listen


async def _send_async(session: async_api.CDPSession, commands: list[Command]) -> None:
    with suppress(Error):
        for command in commands:
            await session.send(*command)
