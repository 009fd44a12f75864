"""The timeline's calls, indexed only as far as the questions so far have needed."""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from collector.analysis.lanes import Lane, timeline_lane
from collector.model.profile import Profile
from collector.model.timeline import Spans, TimeRange
from collector.store.outline import CELLS, QUICKLY_INDEXED, taken, visible

_FOR_EVER = 1 << 62
# So that an outline also serves the next steps of zooming in.
_CELLS_PER_PIXEL = 4
_OUTLINES_KEPT = 6


@dataclass(frozen=True)
class _Outline:
    within: TimeRange
    cell_us: int
    lane: Lane


class Timelines:
    """For one state of a profile. Safe to share between request threads."""

    def __init__(self, profile: Profile, earlier: Timelines | None = None) -> None:
        self._profile = profile
        self._lane_lock, self._outline_lock = threading.Lock(), threading.Lock()
        self._lanes: dict[int, Lane] = {}
        # By thread: a lane from earlier in the recording, and the time before which it is final.
        self._settled: dict[int, tuple[Lane, int]] = dict(earlier._settled) if earlier else {}
        self._wholes: dict[int, _Outline] = {}
        self._parts = defaultdict[int, deque[_Outline]](lambda: deque(maxlen=_OUTLINES_KEPT))

    @cached_property
    def extent(self) -> int:
        return max(self._profile.info.duration_us, *(thread.end_us for thread in self._profile.threads), 0)

    def lane(self, thread: int) -> Lane:
        """Every call."""
        with self._lane_lock:
            if thread not in self._lanes:
                earlier, since = self._settled.get(thread, (None, 0))
                chunks = self._profile.detail.spans(thread, (since, _FOR_EVER))
                lane = self._lanes[thread] = timeline_lane(chunks, earlier, since)
                if not self._profile.info.complete:
                    self._settled[thread] = (lane, lane.last_end_before(self._profile.threads[thread].end_us))
            return self._lanes[thread]

    def visible(self, thread: int, start: float, end: float, pixels: int) -> tuple[Lane, int]:
        """At least the calls that can be seen in this window, and the number of rows in the whole thread."""
        if thread in self._lanes or not self._is_outlined:
            return (lane := self.lane(thread)), lane.row_count
        pixel_us = max((end - start) / pixels, 1)
        first, last = max(int(start), 0), min(int(end) + 1, self.extent)
        with self._outline_lock:
            if thread not in self._wholes:
                self._wholes[thread] = self._whole(thread)
            whole, parts = self._wholes[thread], self._parts[thread]
            for outline in (whole, *parts):
                if outline.cell_us <= pixel_us and outline.within[0] <= first and last <= outline.within[1]:
                    return outline.lane, whole.lane.row_count
            parts.append(self._outline(thread, (first, last), pixel_us / _CELLS_PER_PIXEL))
            return parts[-1].lane, whole.lane.row_count

    @cached_property
    def _is_outlined(self) -> bool:
        """The index of a recording that grows is only added to, which is quicker than reading it again."""
        return bool(self._profile.info.end_reason) and self._profile.detail.span_count() > QUICKLY_INDEXED

    def _whole(self, thread: int) -> _Outline:
        if kept := self._profile.detail.outline(thread):
            return _Outline((0, self.extent), kept.cell_us, timeline_lane([kept.spans]))
        return self._outline(thread, (0, self.extent), self.extent / CELLS)

    def _outline(self, thread: int, within: TimeRange, cell_us: float) -> _Outline:
        cell = max(int(cell_us), 1)
        middle = sum(within) // 2

        def read(part: TimeRange, is_later: bool) -> list[Spans]:
            """A chunk can be in both parts, so each takes the calls that end on its side."""
            chunks = self._profile.detail.spans(thread, part)
            return [taken(one, visible(one, cell) & ((one.end_us >= middle) == is_later)) for one in chunks]

        # Decompressing is most of the work, and runs on both cores.
        with ThreadPoolExecutor(1) as pool:
            later = pool.submit(read, (middle, within[1]), is_later=True)
            chunks = read((within[0], middle), is_later=False) + later.result()
        return _Outline(within, cell, timeline_lane(filter(len, chunks)))
