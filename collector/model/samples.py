"""Joins sampled JavaScript and exact calls in one tree. docs/javascript.md gives the method.

A stored tree keeps its exact nodes as they were recorded, and has these, timed by `sampled_us`:

- Sampled functions. Below an exact node or a copy, their time is part of that node's own.
- Copies of an exact root and of the nodes below it, under each JavaScript caller of that root. A copy names
  its `origin`, and holds the part of the origin's figures that is this caller's. The first copy of a root is
  its home: the root itself takes that place, with all that no other copy holds.
- UNPROFILED, which is no part of the joined tree.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from collector.model.counters import (
    CALLS,
    COUNTERS,
    RAW_SELF_US,
    RESUMES,
    SAMPLED_CALLS,
    SAMPLED_US,
    SELF_US,
    Counts,
)
from collector.model.profile import PROFILER, SAMPLED, Function
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by

UNPROFILED = Function("(unprofiled)", PROFILER, probe=SAMPLED)
NO_ORIGIN = -1
_TIMES = (SELF_US, RAW_SELF_US)


def sampled_mask(functions: Sequence[Function]) -> Mask:
    return np.array([function.sampled for function in functions], np.bool_)


def sampled_nodes(tree: CallTree, functions: Sequence[Function]) -> Mask:
    """Those of sampled functions. The tree may have lines."""
    return np.append(sampled_mask(functions), False)[np.maximum(tree.function, -1)]


class SampleJoin:
    def __init__(self, stored: CallTree, functions: Sequence[Function], origin: Ints) -> None:
        self._stored = stored
        self._functions = functions
        self._has_samples = SAMPLED_US in stored.counts or bool(np.any(origin != NO_ORIGIN))
        self.shape = stored
        # For each stored node, its number in `shape`.
        self.node_of: Ints = np.arange(len(stored))
        if not self._has_samples:
            return
        self._copies = np.flatnonzero(origin != NO_ORIGIN)
        self._origins = origin[self._copies]
        self._is_unprofiled = np.isin(
            stored.function, [n for n, one in enumerate(functions) if one == UNPROFILED]
        )
        is_sampled = sampled_nodes(stored, functions)
        self._is_outside = is_sampled & ~stored.at_or_below(~is_sampled)
        self._is_callee = is_sampled & ~self._is_outside

        of_roots = self._copies[stored.parent[self._origins] == NO_PARENT]
        roots, first = np.unique(origin[of_roots], return_index=True)
        parent, kept = stored.parent.copy(), ~self._is_unprofiled
        parent[roots], kept[of_roots[first]] = stored.parent[of_roots[first]], False
        self._order = _callers_first(parent, roots, kept)
        self.node_of = np.full(len(stored), NO_PARENT)
        self.node_of[self._order] = np.arange(len(self._order))
        parent = np.append(self.node_of, NO_PARENT)[parent[self._order]]
        function, thread = stored.function[self._order], stored.thread[self._order]
        self.shape = CallTree(parent, function, thread, stored.counts.take(self._order))

    def divided(self, recorded: Counts, corrected: Counts) -> Counts:
        """For `shape`. JavaScript below an exact node is still in that node's time, and in `sampled_us`."""
        if not self._has_samples:
            return corrected
        copies, origins, none = self._copies, self._origins, np.zeros(recorded.rows, np.int64)
        sampled_us = recorded.get(SAMPLED_US, none)
        by_time = self._shares(sampled_us, recorded[SELF_US])
        entries = recorded[CALLS] + recorded[RESUMES]
        by_calls = np.where(
            entries[origins] > 0, self._shares(recorded.get(SAMPLED_CALLS, none), entries), by_time
        )
        columns = {}
        for name, column in corrected.without(SAMPLED_US, SAMPLED_CALLS).items():
            share = by_time if COUNTERS[name].unit == "time" else by_calls
            moved = np.floor(column[origins] * share + 1e-6).astype(np.int64)
            column = column - sum_by(origins, moved, len(column))
            column[copies] = moved
            columns[name] = np.where(self._is_outside, sampled_us, column) if name in _TIMES else column
        return Counts.of(**columns, **{SAMPLED_US: sampled_us * self._is_callee}).take(self._order)

    def with_callees(self, tree: CallTree) -> CallTree:
        """Of `divided` counts, once the lines are out: callees get their time from the node above them."""
        if SAMPLED_US not in tree.counts:
            return tree
        wanted_us, is_sampled = tree.counts[SAMPLED_US], sampled_nodes(tree, self._functions)
        host = np.arange(len(tree))
        pending = np.flatnonzero(wanted_us)
        while len(pending := pending[is_sampled[host[pending]]]):
            host[pending] = tree.parent[host[pending]]
        share = np.minimum(1, tree.self_us / np.maximum(sum_by(host, wanted_us, len(tree)), 1))
        moved = np.floor(wanted_us * share[host]).astype(np.int64)
        change = moved - sum_by(host, moved, len(tree))
        times = {name: (tree.counts[name] + change).clip(0) for name in _TIMES if name in tree.counts}
        return tree.with_counts(tree.counts.without(SAMPLED_US).replaced(**times))

    def unprofiled_us(self, recorded: Counts, thread_count: int) -> Ints:
        """By thread."""
        if SAMPLED_US not in recorded:
            return np.zeros(thread_count, np.int64)
        return sum_by(self._stored.thread, recorded[SAMPLED_US] * self._is_unprofiled, thread_count)

    def _shares(self, parts: Ints, wholes: Ints) -> NDArray[np.float64]:
        """Of each copy. Those of one origin add up to 1 at most."""
        claimed = sum_by(self._origins, parts[self._copies], len(wholes))
        return np.asarray(parts[self._copies] / np.maximum(np.maximum(wholes, claimed), 1)[self._origins])


def _callers_first(parent: Ints, roots: Ints, kept: Mask) -> Ints:
    """The kept nodes in their order, but with the callers of `roots` moved up to just before them."""
    place = np.arange(len(parent))
    for root in roots.tolist():
        node = parent[root]
        while node != NO_PARENT and place[node] > root:
            place[node], node = root, parent[node]
    depth = CallTree(parent, parent, parent, Counts(len(parent))).depth
    order = np.lexsort((depth, place))
    return order[kept[order]]
