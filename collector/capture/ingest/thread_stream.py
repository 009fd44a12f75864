"""Applies one thread's slices and events to the profile."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace

import numpy as np

from collector.capture.ingest.functions import ThreadFunctions
from collector.capture.ingest.recent_calls import RecentCalls
from collector.capture.ingest.wire import DEPTH_BITS, Fields, Slice, WireError
from collector.model.counters import SELF_US, Counts
from collector.model.profile import Thread
from collector.model.timeline import Event, Spans
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask
from collector.store.writer import ProfileWriter

MAX_NODES = 8_000_000
_MAX_OPEN_EVENTS = 10_000


class Totals:
    """The counters so far, for every node of the profile."""

    def __init__(self, counts: Counts | None = None) -> None:
        # With room for more nodes.
        self._counts = Counts(0) if counts is None else counts
        self.node_count = self._counts.rows

    @property
    def counts(self) -> Counts:
        return self._counts.take(slice(self.node_count))

    def add_nodes(self, count: int) -> Ints:
        if self.node_count + count > MAX_NODES:
            raise WireError(f"a recording can hold {MAX_NODES} call paths. Narrow it with --include")
        self.node_count += count
        if self.node_count > self._counts.rows:
            room = self.node_count * 3 // 2 - self._counts.rows
            self._counts = self._counts.map(lambda column: np.pad(column, (0, room)))
        return np.arange(self.node_count - count, self.node_count)

    def add(self, nodes: Ints, added: Counts) -> None:
        self._counts.add_at(nodes, added)

    def raise_to(self, nodes: Ints, totals: Counts) -> Counts:
        """Gives what was added. None is lowered: a stuck thread's report runs ahead of its next slice."""
        before = self._counts.take(nodes)
        added = Counts.of(
            **{name: np.maximum(column - before.get(name, 0), 0) for name, column in totals.items()}
        )
        self._counts.add_at(nodes, added)
        return added


@dataclass
class StreamState:
    """Saved with each commit, so that a restarted collector can go on where this one stopped."""

    key: str
    is_page: bool
    offset_us: int
    shared_clock: bool
    seq: int = 0
    spans_seen: int = 0
    dropped_spans: int = 0
    dropped_events: int = 0
    merged: bool = False
    ended: bool = False
    # A worker that was still busy or blocked when the recording was ended.
    outlived: bool = False
    # By its latest slice, it is in an atomic wait: idle, and with all that it did reported.
    parked: bool = False
    # It has no shared memory, and has said that it is at work. So it may have calls that nobody can read.
    busy: bool = False
    # The app has ended it, or the worker that started it.
    terminated: bool = False
    # Its last messages arrived, but not all that came before them.
    lost_parting: bool = False
    health: dict[str, int] = field(default_factory=dict)
    # By id: the events that were stored as unfinished, and may yet end.
    unfinished: list[int] = field(default_factory=list)


class ThreadStream:
    def __init__(
        self,
        number: int,
        thread: Thread,
        state: StreamState,
        functions: ThreadFunctions,
        totals: Totals,
        writer: ProfileWriter,
    ) -> None:
        self.number = number
        self.thread = thread
        self.state = state
        self.functions = functions
        # The profile's id of each of the thread's nodes.
        self.node_ids: Ints = np.zeros(0, np.int64)
        self.is_line: Mask = np.zeros(0, np.bool_)
        # Each node's parent, by the thread's own number, and its function, by the profile's.
        self.parents: Ints = np.zeros(0, np.int64)
        self.function_ids: Ints = np.zeros(0, np.int64)
        self.recent = RecentCalls()
        self.last_slice_at = time.monotonic()
        # When it last answered a `sync`.
        self.synced_us = 0
        self._totals = totals
        self._writer = writer
        self._open_events: dict[int, Event] = {}

    @property
    def is_at_work(self) -> bool:
        state = self.state
        return not state.ended and (state.busy or (bool(self.thread.stack) and not state.parked))

    @property
    def worked_past_the_end(self) -> bool:
        """With shared memory, a thread that is idle without answering is known to be parked."""
        state = self.state
        is_active = not state.parked if state.shared_clock else self.is_at_work
        return state.outlived and is_active and not state.terminated

    @property
    def was_cut_off(self) -> bool:
        """A worker is simply gone with its page. That matters only if it was busy."""
        state = self.state
        return not (state.ended or state.outlived or state.terminated) and (
            state.is_page or state.lost_parting or self.is_at_work
        )

    def restore(self, tree: CallTree, node_ids: Ints) -> None:
        self.node_ids, self.function_ids = node_ids, tree.function[node_ids]
        self.is_line = self.function_ids < 0
        parents = tree.parent[node_ids]
        self.parents = np.where(parents == NO_PARENT, NO_PARENT, np.searchsorted(node_ids, parents))

    def add_slice(self, piece: Slice, *, keep_spans: bool, awaits_samples: bool) -> int:
        """Gives the microseconds of work that it added."""
        self._add_nodes(piece)
        end_us = self._profile_time(piece.end)
        nodes = self.node_ids[piece.changed]
        added = self._totals.raise_to(nodes, piece.counts)
        spans = self._add_spans(piece, keep_spans)
        starts = np.maximum(piece.stack[:, 1] + self.state.offset_us, 0)
        if added.any().any():
            already_until = self.thread.end_us if self.thread.stack else 0
            start_us = min(max(self._profile_time(piece.start), already_until), end_us)
            self._writer.add_slice(self.number, start_us, end_us, nodes, added)
            self.last_slice_at = time.monotonic()
            if awaits_samples:
                running = np.column_stack([piece.stack[:, 0], starts])
                self.recent.add(start_us, end_us, piece.changed, added, spans, running)
        stack = list(zip(self.node_ids[piece.stack[:, 0]].tolist(), starts.tolist(), strict=True))
        self.thread = replace(self.thread, end_us=max(self.thread.end_us, end_us), stack=stack)
        self.state.health = piece.health
        self.state.parked = piece.parked
        self.state.merged |= piece.merged
        return int(added[SELF_US].sum())

    def add_event(self, fields: Fields) -> Event:
        duration = fields.integer("duration") if "duration" in fields else None
        start_us = self._profile_time(fields.time("start"))
        end_us = self._profile_time(fields.time("start") + (duration or 0))
        kind, name, detail = fields.text("kind", 64), fields.text("name"), fields.json_object("detail")
        event = Event(self.number, kind, name, start_us, end_us - start_us, detail)
        if duration is None:
            if len(self._open_events) < _MAX_OPEN_EVENTS:
                self._open_events[fields.integer("id")] = event
        else:
            event_id = fields.integer("id") if "id" in fields else -1
            self._open_events.pop(event_id, None)
            if event_id in self.state.unfinished:
                self.state.unfinished.remove(event_id)
                self._writer.remove_event(event)
            self._writer.add_event(event)
        return event

    def end(self, time_us: int) -> None:
        self.thread = replace(
            self.thread, end_us=max(self.thread.end_us, self._profile_time(time_us)), stack=()
        )
        self.state.ended = True

    def close_open_events(self, end_us: int) -> None:
        for event in self._open_events.values():
            detail = {**event.detail, "unfinished": True}
            self._writer.add_event(replace(event, duration_us=max(0, end_us - event.start_us), detail=detail))
        self.state.unfinished += self._open_events
        self._open_events.clear()

    def _profile_time(self, time_us: int) -> int:
        return max(0, time_us + self.state.offset_us)

    def _add_nodes(self, piece: Slice) -> None:
        if piece.first_node > len(self.node_ids):
            raise WireError("a slice skips some nodes")
        new = piece.nodes[len(self.node_ids) - piece.first_node :]
        if len(new):
            functions = self.functions.to_profile_ids(new[:, 1])
            is_line = np.append(self.is_line, functions < 0)
            if np.any(np.append(is_line, True)[new[functions < 0, 0]]):
                raise WireError("a line belongs to no function")
            self.is_line = is_line
            self.parents = np.append(self.parents, new[:, 0])
            self.function_ids = np.append(self.function_ids, functions)
            self.node_ids = np.append(self.node_ids, self._totals.add_nodes(len(new)))
            parents = np.where(new[:, 0] == NO_PARENT, NO_PARENT, self.node_ids[new[:, 0]])
            self._writer.add_nodes(self.number, parents, functions)

    def _add_spans(self, piece: Slice, keep: bool) -> Spans | None:
        """Gives the new ones, with the thread's own numbers for their nodes."""
        last = piece.first_span + piece.span_count
        if last <= self.state.spans_seen:
            return None
        rows = piece.spans[max(0, self.state.spans_seen - piece.first_span) :] if keep else piece.spans[:0]
        self.state.dropped_spans += last - self.state.spans_seen - len(rows)
        self.state.spans_seen = last
        if not len(rows):
            return None
        packed = rows["duration_and_depth"]
        end_us = rows["end"] + np.int64(piece.start + self.state.offset_us)
        start_us = end_us - (packed >> DEPTH_BITS)
        depth = packed & ((1 << DEPTH_BITS) - 1)
        spans = Spans(self.number, rows["node"], depth, start_us.clip(0), end_us.clip(0))
        self._writer.add_spans(replace(spans, node=self.node_ids[spans.node]))
        return spans
