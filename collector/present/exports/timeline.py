"""Chooses the calls and events that a timeline export holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from collector.model.event_kinds import MEMORY, event_kind
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import Ints, Mask
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.options import THREAD
from collector.present.exports.picked import picked_ranges

BATCH_CALLS = 1 << 15


@dataclass(frozen=True)
class PlacedEvent:
    """Events of one thread, track and lane nest; those that would overlap get another lane."""

    event: Event
    track: str
    lane: int


class Timeline:
    """With a section or a range: the calls that began in it, and the events that touch it."""

    def __init__(self, profile: Profile, options: ExportOptions) -> None:
        self.profile = profile
        self._min_duration_us = options.min_duration_us
        self._within: tuple[int, int] | None = None
        self._thread = options[THREAD]
        if ranges := picked_ranges(profile, options):
            self._starts, self._ends = np.sort(ranges, axis=0).T
            self._within = int(self._starts[0]), int(self._ends[-1])

    def call_batches(self, thread: int) -> Iterator[Ints]:
        """Rows of function, depth, start and end, with a column per call, in the order in which they left."""
        if self._thread not in (None, thread):
            return
        waiting: list[Ints] = []
        count = 0
        for spans in self.profile.detail.spans(thread, self._within):
            start, end = spans.start_us, spans.end_us
            calls = np.stack([self.profile.tree.function[spans.node], spans.depth, start, end])
            keep = (end - start >= self._min_duration_us) & self._began_inside(start, end)
            waiting.append(calls if keep.all() else calls[:, keep])
            count += waiting[-1].shape[1]
            if count >= BATCH_CALLS:
                joined = np.concatenate(waiting, axis=1)
                whole = count - count % BATCH_CALLS
                yield from np.split(joined[:, :whole], whole // BATCH_CALLS, axis=1)
                waiting, count = [joined[:, whole:]], count - whole
        if count:
            yield np.concatenate(waiting, axis=1)

    def placed_events(self) -> Iterator[PlacedEvent]:
        # Per track and lane, the ends of the events that are still open, outermost first.
        tracks: defaultdict[tuple[int, str], list[list[int]]] = defaultdict(list)
        for event in self._events():
            if event.kind != MEMORY:
                track = event_kind(event.kind).track
                yield PlacedEvent(event, track, _take_lane(tracks[event.thread, track], event))

    def memory_sizes(self) -> Iterator[tuple[Event, int]]:
        for event in self._events():
            if (size := event.memory_bytes) is not None:
                yield event, size

    def _events(self) -> list[Event]:
        # Loading the page began before the profile did, and no format has negative times.
        events = [
            event if event.start_us >= 0 else replace(event, start_us=0, duration_us=max(0, event.end_us))
            for event in self.profile.events
            if self._thread in (None, event.thread)
        ]
        if self._within:
            begun = np.searchsorted(self._starts, [event.end_us for event in events], "right")
            ended = np.searchsorted(self._ends, [event.start_us for event in events], "left")
            events = [events[place] for place in np.flatnonzero(begun > ended).tolist()]
        return sorted(events, key=lambda event: (event.start_us, -event.duration_us))

    def _began_inside(self, start: Ints, end: Ints) -> Mask | bool:
        if not self._within:
            return True
        # A call that starts just as a section ends belongs to it only if it ends then too.
        ended = np.searchsorted(self._ends, start + (end > start), "left")
        return np.searchsorted(self._starts, start, "right") > ended


def _take_lane(lanes: list[list[int]], event: Event) -> int:
    for lane, ends in enumerate(lanes):
        while ends and ends[-1] <= event.start_us:
            ends.pop()
        if not ends or event.end_us <= ends[-1]:
            ends.append(event.end_us)
            return lane
    lanes.append([event.end_us])
    return len(lanes) - 1
