"""A calling-context tree as parallel columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from collector.model.counters import CALLS, RAW_SELF_US, RESUMES, SELF_US, Counts

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Number = TypeVar("Number", np.int64, np.float64)

NO_PARENT = -1
_OF_THE_SHAPE = ("_jumps", "depth", "size", "preorder", "outermost")


def sum_by(groups: Ints, values: Ints, group_count: int) -> Ints:
    """Add up `values` per group. Exact below 2**53, which is 285 years of microseconds."""
    return np.bincount(groups, weights=values, minlength=group_count).astype(np.int64)


def ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """0 where `below` is 0."""
    return np.asarray(np.divide(above, below, out=np.zeros(len(below)), where=below > 0))


@dataclass(frozen=True, eq=False)
class CallTree:
    """One row per call path. A parent always comes before its children.

    Whole-tree figures use pointer jumping, so their cost grows with the logarithm of the depth.
    """

    parent: Ints
    function: Ints
    thread: Ints
    counts: Counts

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def calls(self) -> Ints:
        return self.counts[CALLS]

    @property
    def resumes(self) -> Ints:
        return self.counts[RESUMES]

    @property
    def self_us(self) -> Ints:
        return self.counts[SELF_US]

    @cached_property
    def total_us(self) -> Ints:
        return self.subtree_sum(self.self_us)

    @cached_property
    def raw(self) -> CallTree:
        """The same tree with the probes' cost in its times."""
        return self.with_counts(self.counts.raw) if RAW_SELF_US in self.counts else self

    @cached_property
    def depth(self) -> Ints:
        """0 for a root."""
        return self.path_sum(np.ones(len(self), np.int64)) - 1

    @cached_property
    def size(self) -> Ints:
        """Nodes in each subtree, its root included."""
        return self.subtree_sum(np.ones(len(self), np.int64))

    @cached_property
    def preorder(self) -> Ints:
        """Each node's place in a depth-first walk. Its subtree fills the next `size` places."""
        return self.sibling_offsets(self.size) + self.depth

    @cached_property
    def outermost(self) -> Mask:
        """True where no ancestor is the same function, so that recursion can be counted once."""
        start = self.function * len(self) + self.preorder
        order = np.argsort(start)
        covered_until = np.maximum.accumulate((start + self.size)[order])
        result = np.ones(len(self), np.bool_)
        result[order[1:]] = start[order[1:]] >= covered_until[:-1]
        return result

    def subtree_sum(self, values: NDArray[Number]) -> NDArray[Number]:
        """For each node, the sum of `values` over it and its descendants."""
        sums = values.copy()
        for ancestors in self._jumps:
            sums += np.bincount(ancestors, sums, len(self) + 1)[:-1].astype(sums.dtype, copy=False)
        return sums

    def path_sum(self, values: NDArray[Number]) -> NDArray[Number]:
        """For each node, the sum of `values` over it and its ancestors."""
        sums = np.append(values, np.zeros(1, values.dtype))
        for ancestors in self._jumps:
            sums[:-1] += sums[ancestors]
        return sums[:-1]

    def path_blend(self, values: Floats, inherited: Floats) -> Floats:
        """For each node, its value, plus the part `inherited` of this same figure for its parent."""
        sums, parts = np.append(values, 0), np.append(inherited, 0)
        for ancestors in self._jumps:
            sums[:-1] += parts[:-1] * sums[ancestors]
            parts[:-1] *= parts[ancestors]
        return sums[:-1]

    def children_sum(self, values: Floats) -> Floats:
        return np.bincount(self.parent + 1, values, len(self) + 1)[1:].astype(np.float64, copy=False)

    def of_parents(self, values: Floats) -> Floats:
        """0 for a root."""
        return np.append(values, 0)[self.parent]

    def at_or_below(self, nodes: Mask) -> Mask:
        return self.path_sum(nodes.astype(np.int64)) > 0

    def at_or_above(self, nodes: Mask) -> Mask:
        return self.subtree_sum(nodes.astype(np.int64)) > 0

    def sibling_offsets(self, widths: Ints, rank: Ints | None = None) -> Ints:
        """Where each node starts if siblings lie side by side, by `rank`, from their parent's start."""
        order = np.argsort(self.parent, kind="stable") if rank is None else np.lexsort((rank, self.parent))
        before = np.cumsum(widths[order]) - widths[order]
        parents = self.parent[order]
        offsets = np.empty(len(self), np.int64)
        offsets[order] = before - before[np.searchsorted(parents, parents)]
        return self.path_sum(offsets)

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        nodes = []
        while node != NO_PARENT:
            nodes.append(node)
            node = int(self.parent[node])
        return nodes[::-1]

    def with_counts(self, counts: Counts) -> CallTree:
        tree = replace(self, counts=counts)
        # What follows from the shape alone need not be worked out again.
        vars(tree).update({name: value for name, value in vars(self).items() if name in _OF_THE_SHAPE})
        return tree

    @cached_property
    def _jumps(self) -> list[Ints]:
        """Each node's 1st, 2nd, 4th, 8th... ancestor, or the place after the last node if it has none."""
        beyond = len(self)
        ancestors = np.append(np.where(self.parent == NO_PARENT, beyond, self.parent), beyond)
        jumps = []
        while ancestors.min() < beyond:
            jumps.append(ancestors[:-1])
            ancestors = ancestors[ancestors]
        return jumps
