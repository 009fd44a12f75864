"""A thread's latest slices, kept until the samples of the same stretch have come."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from collector.model.counters import CALLS, RESUMES, SELF_US, Counts
from collector.model.timeline import Spans
from collector.model.tree import Ints

# A sample seldom falls in a shorter call.
_SHORTEST_SPAN_US = 200
_MAX_ROWS = 400_000
_ROWS_FOR_A_SLICE = 50


@dataclass(frozen=True, eq=False)
class RecentSlice:
    """Nodes have the thread's own numbers, and times are the profile's."""

    start_us: int
    end_us: int
    nodes: Ints
    entries: Ints
    self_us: Ints
    # Rows of node, start and end: the calls that ended in it, and those that still ran. Callers come first.
    calls: Ints

    @property
    def weight(self) -> int:
        return _ROWS_FOR_A_SLICE + len(self.nodes) + len(self.calls)


class RecentCalls:
    def __init__(self) -> None:
        self.slices: deque[RecentSlice] = deque()
        # Slices before this were forgotten unused.
        self.known_from_us = 0
        self._weight = 0

    def add(
        self, start_us: int, end_us: int, nodes: Ints, added: Counts, ended: Spans | None, stack: Ints
    ) -> None:
        calls = [np.column_stack([stack, np.full(len(stack), end_us)])]
        if ended is not None:
            is_long = ended.end_us - ended.start_us >= _SHORTEST_SPAN_US
            calls.append(
                np.column_stack([ended.node[is_long], ended.start_us[is_long], ended.end_us[is_long]])
            )
        rows = np.concatenate(calls)
        # A node's number is above its parent's.
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        self.slices.append(
            RecentSlice(start_us, end_us, nodes, added[CALLS] + added[RESUMES], added[SELF_US], rows)
        )
        self._weight += self.slices[-1].weight
        while self._weight > _MAX_ROWS and len(self.slices) > 1:
            self.known_from_us = self._take().end_us

    def take_until(self, time_us: int) -> list[RecentSlice]:
        taken = []
        while self.slices and self.slices[0].end_us <= time_us:
            taken.append(self._take())
        return taken

    def _take(self) -> RecentSlice:
        self._weight -= self.slices[0].weight
        return self.slices.popleft()
