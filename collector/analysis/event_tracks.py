"""Sorts the events of a profile into the tracks of the timeline."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.lanes import Lane, lane_of
from collector.model.event_kinds import MEMORY, UI_TRACKS, event_kind
from collector.model.timeline import Event
from collector.model.tree import Ints


@dataclass(frozen=True, eq=False)
class EventTrack:
    """The lane's nodes are places in `events`."""

    label: str
    events: Sequence[Event]
    lane: Lane


@dataclass(frozen=True, eq=False)
class MemoryCounter:
    thread: int
    name: str
    time_us: Ints
    bytes: Ints


def event_tracks(events: Sequence[Event]) -> list[EventTrack]:
    """`events` come by start time."""
    grouped: dict[str, list[Event]] = {label: [] for label in UI_TRACKS}
    for event in events:
        if event.kind != MEMORY:
            grouped[event_kind(event.kind).ui_track].append(event)
    return [EventTrack(label, members, _stack(members)) for label, members in grouped.items() if members]


def memory_counters(events: Sequence[Event]) -> list[MemoryCounter]:
    readings: dict[tuple[int, str], list[tuple[int, int]]] = {}
    for event in events:
        if (size := event.memory_bytes) is not None:
            readings.setdefault((event.thread, event.name), []).append((event.start_us, size))
    return [MemoryCounter(*key, *np.array(points, np.int64).T) for key, points in readings.items()]


def _stack(events: Sequence[Event]) -> Lane:
    """Give each event the first row that is free when it starts."""
    free: list[int] = []
    busy: list[tuple[int, int]] = []
    rows = []
    for event in events:
        while busy and busy[0][0] <= event.start_us:
            heapq.heappush(free, heapq.heappop(busy)[1])
        rows.append(heapq.heappop(free) if free else len(busy))
        heapq.heappush(busy, (event.end_us, rows[-1]))
    start, end = np.array([(event.start_us, event.end_us) for event in events], np.int64).clip(0).T
    return lane_of(np.arange(len(events)), np.array(rows, np.int64), start, end)
