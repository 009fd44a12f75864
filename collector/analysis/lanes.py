"""Bars in rows, as a timeline or a flame graph draws them, indexed to answer any zoom at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from collector.model.timeline import Spans, TimeRange
from collector.model.tree import CallTree, Ints, Mask

Lengths = NDArray[np.int32] | Ints

# A bar's key is its row above the 44 bits of its end, which hold 200 days of microseconds.
_TIME_BITS = 44
_LATEST = (1 << _TIME_BITS) - 1
# Temporary columns of a whole lane would take several times its memory.
_BARS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Bars:
    node: Ints
    row: Ints
    start: Ints
    end: Ints

    def __len__(self) -> int:
        return len(self.node)


@dataclass(frozen=True, eq=False)
class Lane:
    """Bars sorted by row and then by end. Those of one row do not overlap."""

    keys: Ints
    lengths: Lengths
    nodes: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def row_count(self) -> int:
        return int(self.keys[-1] >> _TIME_BITS) + 1 if len(self) else 0

    def bars(self, places: Ints) -> Bars:
        keys = self.keys[places]
        end = keys & _LATEST
        return Bars(self.nodes[places].astype(np.int64), keys >> _TIME_BITS, end - self.lengths[places], end)

    def sample(self, start: float, end: float, pixels: int, rows: range) -> Ints:
        """The places of the bars to draw: for each pixel the bar under its middle, else any within it.

        So every bar of a pixel or more is there, and a run of narrower ones still looks busy.
        """
        if not len(self):
            return np.zeros(0, np.int64)
        row = np.arange(rows.start, min(rows.stop, self.row_count))[:, None]
        marks = np.linspace(start, end, 2 * pixels + 1).clip(0, _LATEST)
        left, middle, right = marks[:-1:2], marks[1::2], marks[2::2]
        # One search for both kinds of mark, since neighbours share most of their way through the keys.
        following = self._first_ending_from(row, marks[:-1])
        nearby, covering = following[:, 0::2], following[:, 1::2]
        covers = self._overlaps(covering, row, middle, middle)
        is_near = self._overlaps(nearby, row, left, right)
        places: Ints = np.where(covers, covering, nearby)[covers | is_near]
        return places[np.diff(places, prepend=-1) > 0]

    def longest(self, count: int) -> Ints:
        """The places of the `count` longest bars, in no order."""
        return np.arange(len(self)) if len(self) <= count else np.argpartition(self.lengths, -count)[-count:]

    def overlapping(self, start: int, end: int, rows: range | None = None) -> Ints:
        """The places of all bars that touch this range."""
        row = np.array(range(self.row_count) if rows is None else rows, np.int64) << _TIME_BITS
        first = np.searchsorted(self.keys, row + min(max(start, 0), _LATEST))
        # One bar of each row may end later and still begin in time.
        beyond = np.searchsorted(self.keys, row + min(max(end, 0), _LATEST), "right") + 1
        counts = np.minimum(beyond, np.searchsorted(self.keys, row + _LATEST, "right")) - first
        places: Ints = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return places[(self.keys[places] & _LATEST) - self.lengths[places] <= end]

    def touching(self, ranges: Sequence[TimeRange]) -> Lane:
        """With only the bars that overlap one of these."""
        starts, ends = np.sort(np.array(ranges, np.int64).reshape(-1, 2), axis=0).T
        keep = np.empty(len(self), np.bool_)
        for first in range(0, len(self), _BARS_AT_ONCE):
            part = slice(first, first + _BARS_AT_ONCE)
            end = self.keys[part] & _LATEST
            keep[part] = np.searchsorted(starts, end) > np.searchsorted(
                ends, end - self.lengths[part], "right"
            )
        return self if keep.all() else self.take(keep)

    def take(self, places: Ints | Mask) -> Lane:
        """`places` must be in order."""
        return Lane(self.keys[places], self.lengths[places], self.nodes[places])

    def last_end_before(self, time: int) -> int:
        ends = self.keys & _LATEST
        return int(ends.max(initial=0, where=ends < time))

    def ended_before(self, time: int) -> Lane:
        return self.take((self.keys & _LATEST) < time)

    def _first_ending_from(self, rows: Ints, times: NDArray[np.float64]) -> Ints:
        """By row and time. Where a row has no such bar, the place is that of another row's."""
        wanted = (rows << _TIME_BITS) + np.ceil(times).astype(np.int64)
        places: Ints = np.searchsorted(self.keys, wanted).clip(max=len(self) - 1)
        return places

    def _overlaps(
        self, places: Ints, row: Ints, start: NDArray[np.float64], end: NDArray[np.float64]
    ) -> Mask:
        keys = self.keys[places]
        ends = keys & _LATEST
        found: Mask = (keys >> _TIME_BITS == row) & (ends >= start) & (ends - self.lengths[places] <= end)
        return found


def timeline_lane(chunks: Iterable[Spans], earlier: Lane | None = None, since: int = 0) -> Lane:
    """Index a thread's calls. With `earlier`, only those that end at `since` or later are read anew."""
    parts = [earlier.ended_before(since)] if earlier else []
    for spans in chunks:
        # Calls come in the order they ended, so a radix sort by row alone is enough.
        order = np.argsort(spans.depth.astype(np.uint16), kind="stable")
        if earlier:
            order = order[spans.end_us[order] >= since]
        keys = (spans.depth << _TIME_BITS) + spans.end_us.clip(0, _LATEST)
        lengths = _narrowed(spans.end_us - spans.start_us)
        parts.append(Lane(keys[order], lengths[order], spans.node.astype(np.int32)[order]))
    return _joined(parts)


def _narrowed(lengths: Ints) -> Lengths:
    """Touching fresh memory is much of the time to index, and few calls last 35 minutes."""
    narrow = lengths.astype(np.int32)
    return narrow if np.array_equal(narrow, lengths) else lengths


def _joined(parts: list[Lane]) -> Lane:
    """Each row is that row of every part in turn. Sorting the parts, which fit a cache, is the fast way."""
    row_starts = np.arange(max((part.row_count for part in parts), default=0) + 1) << _TIME_BITS
    sizes = np.zeros(len(row_starts) - 1, np.int64)
    for part in parts:
        sizes += np.diff(np.searchsorted(part.keys, row_starts))
    total, filled = int(sizes.sum()), np.cumsum(sizes) - sizes
    length_type = np.result_type(np.int32, *{part.lengths.dtype for part in parts})
    lane = Lane(np.empty(total, np.int64), np.empty(total, length_type), np.empty(total, np.int32))
    for part in parts:
        edges = np.searchsorted(part.keys, row_starts)
        places = np.repeat(filled - edges[:-1], np.diff(edges)) + np.arange(len(part))
        lane.keys[places], lane.lengths[places], lane.nodes[places] = part.keys, part.lengths, part.nodes
        filled += np.diff(edges)
    return lane


def flame_lane(tree: CallTree, widths: Ints) -> Lane:
    """Lay out a tree with each node below its parent and the widest sibling on the left."""
    shown = np.flatnonzero(widths > 0)
    start = tree.sibling_offsets(widths, -widths)[shown]
    return lane_of(shown, tree.depth[shown], start, start + widths[shown])


def lane_of(nodes: Ints, row: Ints, start: Ints, end: Ints) -> Lane:
    keys = (row << _TIME_BITS) + end.clip(0, _LATEST)
    order = np.argsort(keys, kind="stable")
    return Lane(keys[order], (end - start)[order], nodes[order].astype(np.int32))
