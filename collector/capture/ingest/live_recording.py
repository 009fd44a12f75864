"""A recording with its connected threads. Every method may be called from any thread."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from collector.capture.ingest.recording import MAX_PENDING_BYTES, Recording
from collector.capture.ingest.thread_stream import ThreadStream
from collector.capture.ingest.wire import MAX_MESSAGE_BYTES, Fields, Hello, WireError
from collector.capture.options import FilterTerm
from collector.capture.samples.batch import Batch, Delivery
from collector.capture.samples.naming_queue import NamingQueue
from collector.capture.samples.scripts import Fetch, ScriptNames
from collector.errors import CollectorError
from collector.model.event_kinds import SECTION
from collector.model.notices import busy_at_boundary, filters_changed, refused, samples_dropped
from collector.model.profile import Notice
from collector.model.timeline import Event
from collector.store.history.summary import keep_summary

Send = Callable[[dict[str, Any]], None]

FINISHED = "finished"
CLOSED = "closed"
_SIGN_OF_LIFE_SECONDS = 10
# The page's parting beacon can arrive after its socket has closed.
_PARTING_GRACE_SECONDS = 1.0
# A worker may block for good, as a thread pool does. Its watchdog reports for it.
_WORKER_WAIT_SECONDS = 2.0
# For scripts and source maps.
_NAMING_WAIT_SECONDS = 20
_NAMING_POLL_SECONDS = 0.005


@dataclass(eq=False)
class Peer:
    stream: ThreadStream
    send: Send
    synced: int = 0
    synced_at_us: int = 0
    saved: int = 0


class LiveRecording:
    def __init__(self, recording: Recording, fetch: Fetch, *, awaited: bool = False) -> None:
        self.recording = recording
        # Someone will call `finish`, so it does not end when its pages go.
        self.awaited = awaited
        self.closed = False
        self.save_error: CollectorError | None = None
        self._changed = threading.Condition()
        self._peers: list[Peer] = []
        self._partings: dict[str, Fields] = {}
        self._deserted_at = time.monotonic()
        self._sync_token = 0
        self._last_boundary_us = 0
        options = recording.info.options
        names = ScriptNames(fetch, keep_source=options.get("source", True))
        self._naming = NamingQueue(names, self._accept_samples, builtins=bool(options.get("builtins")))

    @property
    def is_connected(self) -> bool:
        return bool(self._peers)

    @property
    def has_silent_page(self) -> bool:
        """A page has not answered the latest `sync`."""
        with self._changed:
            running = filter(self._is_running, self._peers)
            return any(peer.stream.state.is_page and peer.synced < self._sync_token for peer in running)

    def connect(self, hello: Hello, send: Send) -> Peer | None:
        """None if the recording has just been closed."""
        with self._changed:
            if self.closed:
                return None
            peer = Peer(self.recording.join(hello), send)
            self._peers = [*(other for other in self._peers if other.stream is not peer.stream), peer]
            send({"type": "welcome", "received": peer.stream.state.seq})
            if not peer.stream.state.seq and self._was_steered():
                send({"type": "pause", "paused": self.recording.paused})
            if self.recording.filters_changed:
                send(self._filter_command())
            return peer

    def refuse(self, hello: Hello, reason: str) -> None:
        with self._changed:
            self.recording.note_refusal(hello, reason)

    def add_samples(self, delivery: Delivery) -> None:
        """A V8 CPU profile of one of the threads. It returns at once."""
        with self._changed:
            if not self.closed and self.recording.info.options.get("js"):
                self._naming.add(delivery)

    def receive(self, peer: Peer, message: Fields) -> None:
        self._take_samples(message)
        with self._changed:
            if self.closed:
                return
            was_paused = self.recording.paused
            self.recording.apply(peer.stream, message)
            if self.recording.paused != was_paused:
                self._broadcast({"type": "pause", "paused": not was_paused}, but=peer)
            if message.text("type") == "end":
                self._deserted_at = time.monotonic()
            if message.text("type") == "synced":
                peer.synced = message.integer("token")
                peer.synced_at_us = message.integer("time") + peer.stream.state.offset_us
            if self.recording.writer.pending_bytes > MAX_PENDING_BYTES // 4 and not self.save_error:
                self.save()
            self._changed.notify_all()

    def disconnect(self, peer: Peer, fault: str | None = None) -> None:
        with self._changed:
            self._peers = [other for other in self._peers if other is not peer]
            self._deserted_at = time.monotonic()
            if fault:
                self.recording.add_notice(refused(thread=peer.stream.thread.name, fault=fault))
            self._apply_parting(peer.stream)
            self._save_for_a_sudden_end(peer.stream)
            self._changed.notify_all()

    def part(self, hello: Hello, parting: Fields) -> None:
        """A worker waits for the answer, which keeps its socket alive until what came before is here."""
        for message in parting.nested_list("messages"):
            self._take_samples(message)
        with self._changed:
            if self.closed:
                return
            # A short-lived worker can end before its socket has opened.
            stream = self.recording.stream_of(hello) or self.recording.join(hello)
            self._partings[stream.state.key] = parting
            self._deserted_at = time.monotonic()
            self._changed.wait_for(
                lambda: self.closed or stream.state.seq >= parting.integer("after"), _PARTING_GRACE_SECONDS
            )
            self._apply_parting(stream)
            self._save_for_a_sudden_end(stream)
            self._changed.notify_all()

    def save(self) -> None:
        """Commit, then tell each thread what it may forget. A failure is kept in `save_error`."""
        with self._changed:
            if self.closed or not self.recording.runtimes:
                return
            if not self.recording.changed:
                # So that a listing can tell an idle page from a collector that has died.
                with suppress(OSError):
                    if time.time() - self.recording.writer.path.stat().st_mtime > _SIGN_OF_LIFE_SECONDS:
                        os.utime(self.recording.writer.path)
                return
            try:
                self.recording.commit(CLOSED if self._has_parted() and not self.awaited else "")
            except CollectorError as error:
                self.save_error = error
                return
            self.save_error = None
            for peer in self._peers:
                if peer.saved != peer.stream.state.seq:
                    peer.saved = peer.stream.state.seq
                    peer.send({"type": "saved", "seq": peer.saved})

    def save_once_received(self, thread: str, seq: int, timeout: float) -> bool:
        """For a thread that waits, and so cannot answer a `sync`. False if its message did not come."""

        def has_come() -> bool:
            return any(each.state.key == thread and each.state.seq >= seq for each in self.recording.streams)

        with self._changed:
            is_known = any(each.state.key == thread for each in self.recording.streams)
            if not (is_known and self._changed.wait_for(has_come, timeout)):
                return False
            self.save()
            return True

    def sync(self, timeout: float, *, settle: bool = False) -> bool:
        """Have every thread report what it has counted so far. False if one was too busy to answer.

        `settle` also ends an interaction that is only waiting to see whether more work follows.
        """
        with self._changed:
            token = self._sync_token = self._sync_token + 1
            self._broadcast({"type": "sync", "token": token, "settle": settle})
            if self._wait_for_peers(lambda peer: peer.synced >= token, timeout):
                return True
            # Only now, since word of a thread's waking comes a moment late.
            running = filter(self._is_running, self._peers)
            return all(peer.synced >= token or peer.stream.state.parked for peer in running)

    def wait_for_samples(self) -> None:
        """Until those that have come are named."""
        deadline = time.monotonic() + _NAMING_WAIT_SECONDS
        with self._changed:
            while not self._naming.is_idle and time.monotonic() < deadline:
                self._changed.wait(_NAMING_POLL_SECONDS)

    def boundary(self, timeout: float) -> int:
        """A time on the profile's clock that lies after all calls so far, and before all later ones."""
        with self._changed:
            if not self.sync(timeout, settle=True):
                self.recording.add_notice(busy_at_boundary())
            times = [peer.synced_at_us for peer in self._peers if peer.synced == self._sync_token]
            if not times and self.recording.streams:
                times = [round((time.time() - self.recording.info.started_at) * 1e6)]
            self._last_boundary_us = max([self._last_boundary_us, *times])
            return self._last_boundary_us

    def add_section(self, name: str, start_us: int, end_us: int) -> None:
        with self._changed:
            if not self.closed:
                self.recording.add_event(Event(0, SECTION, name, start_us, end_us - start_us))

    def set_paused(self, paused: bool) -> None:
        with self._changed:
            self.recording.paused = paused
            self._broadcast({"type": "pause", "paused": paused})

    def set_filters(self, filters: Sequence[FilterTerm]) -> None:
        with self._changed:
            self.recording.set_filters(filters)
            self.recording.add_notice(filters_changed())
            self._broadcast(self._filter_command())

    def finish(self, reason: str = FINISHED, notice: Notice | None = None, *, timeout: float) -> None:
        """Collect the last counts and close the file. Any other `reason` marks it incomplete."""
        with self._changed:
            if self.closed:
                return
            self._broadcast({"type": "finish"})
            self._wait_for_peers(lambda _peer: False, timeout)
            if reason == FINISHED:
                for peer in filter(self._is_running, self._peers):
                    peer.stream.state.outlived = not peer.stream.state.is_page
                self._changed.wait_for(self._pages_have_parted, self._grace_left())
            self.wait_for_samples()
            if notice:
                self.recording.add_notice(notice)
            self._close(reason, whole=reason == FINISHED)

    def close_if_deserted(self) -> None:
        with self._changed:
            # A page in the back/forward cache has parted, but its sockets may stay open.
            is_deserted = (not self._peers or self._has_parted()) and self._naming.is_idle
            if is_deserted and not (self.closed or self.awaited) and self._grace_left() == 0:
                self._close(CLOSED if self._pages_have_parted() else "disconnected", whole=True)

    def suspend(self, timeout: float) -> None:
        """The collector is stopping. The page goes on, and can resume with the next collector."""
        is_synced = self.sync(timeout)
        self.wait_for_samples()
        with self._changed:
            if not self.closed:
                at_rest = [peer.stream for peer in self._peers if is_synced and not peer.stream.is_at_work]
                self._close("collector stopped" if self._peers else CLOSED, whole=True, at_rest=at_rest)

    def _save_for_a_sudden_end(self, stream: ThreadStream) -> None:
        """A test runner kills the collector as soon as its last page has gone."""
        if stream.state.is_page:
            self.save()

    def _filter_command(self) -> dict[str, Any]:
        return {"type": "filter", "rules": [asdict(rule) for rule in self.recording.rules]}

    def _take_samples(self, message: Fields) -> None:
        """Those that come twice do no harm."""
        if message.text("type") == "samples":
            self.add_samples(Delivery.read(message.text("event", MAX_MESSAGE_BYTES)))

    def _accept_samples(self, batch: Batch, sources: Mapping[str, str], notices: Sequence[Notice]) -> None:
        with self._changed:
            if not self.closed:
                self.recording.add_samples(batch, sources)
                for notice in notices:
                    self.recording.add_notice(notice)

    def _close(self, reason: str, *, whole: bool, at_rest: Sequence[ThreadStream] = ()) -> None:
        self.closed = True
        if not self._naming.close():
            self.recording.add_notice(samples_dropped())
        for stream in self.recording.streams:
            stream.state.lost_parting = stream.state.key in self._partings
        if self.recording.runtimes:
            self.recording.commit(reason, whole=whole, at_rest=at_rest)
            keep_summary(self.recording.writer.path)

    def _was_steered(self) -> bool:
        return self.recording.paused != bool(self.recording.info.options.get("paused"))

    def _wait_for_peers(self, has_answered: Callable[[Peer], bool], timeout: float) -> bool:
        def answered(peers: list[Peer]) -> bool:
            return all(has_answered(peer) or not self._is_running(peer) for peer in peers)

        asked = list(self._peers)
        pages = [peer for peer in asked if peer.stream.state.is_page]
        return self._changed.wait_for(lambda: answered(pages), timeout) and self._changed.wait_for(
            lambda: answered(asked), min(timeout, _WORKER_WAIT_SECONDS)
        )

    def _is_running(self, peer: Peer) -> bool:
        return peer in self._peers and not peer.stream.state.ended

    def _pages_have_parted(self) -> bool:
        return all(stream.state.ended for stream in self.recording.streams if stream.state.is_page)

    def _has_parted(self) -> bool:
        return any(stream.state.is_page for stream in self.recording.streams) and self._pages_have_parted()

    def _grace_left(self) -> float:
        return max(0, self._deserted_at + _PARTING_GRACE_SECONDS - time.monotonic())

    def _broadcast(self, command: dict[str, Any], but: Peer | None = None) -> None:
        for peer in self._peers:
            if peer is not but:
                peer.send(command)

    def _apply_parting(self, stream: ThreadStream) -> None:
        """Only if nothing before it is missing; otherwise the thread stays marked as cut off."""
        parting = self._partings.get(stream.state.key)
        with suppress(WireError):
            if parting and not self.closed and parting.integer("after") <= stream.state.seq:
                del self._partings[stream.state.key]
                for message in parting.nested_list("messages"):
                    self.recording.apply(stream, message)
