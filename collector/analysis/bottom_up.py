"""The call tree turned over: each function is a root, and its children are its callers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from collector.analysis.callers import unnested
from collector.model.counters import Counts
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask


@dataclass(frozen=True, eq=False)
class BottomUpTree(CallTree):
    """Every figure of a node is its root function's, when called through that chain of callers.

    Threads are added together. `truncated` marks the nodes whose callers were left out.
    """

    inclusive_us: Ints
    raw_inclusive_us: Ints
    truncated: Mask

    @cached_property
    def total_us(self) -> Ints:
        return self.inclusive_us

    @cached_property
    def raw(self) -> BottomUpTree:
        return replace(self, counts=self.counts.raw, inclusive_us=self.raw_inclusive_us)


def bottom_up(
    tree: CallTree,
    *,
    under: Sequence[int] = (),
    min_total_us: float = 0,
    max_depth: int | None = None,
    max_nodes: int | None = None,
) -> BottomUpTree:
    """Invert `tree`. The whole result can hold nodes × depth rows, hence the limits.

    Callers are listed for nodes of at least `min_total_us`, a level at a time, until there are
    `max_depth` levels or `max_nodes` nodes. With `under`, a chain of functions from callee to
    caller, the roots are the callers of that chain.
    """
    origin, cursor = _follow(tree, under)
    group = np.full(len(origin), NO_PARENT)
    function_count = int(tree.function.max(initial=0)) + 1
    levels = [np.zeros((5, 0), np.int64)]
    sums = [tree.counts.take(slice(0))]
    count = 0
    while len(origin):
        key = (group + 1) * function_count + tree.function[cursor]
        order = np.lexsort((tree.preorder[origin], key))
        origin, cursor, key = origin[order], cursor[order], key[order]
        is_first = np.append(True, key[1:] != key[:-1])
        firsts, member = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        sums.append(tree.counts.take(origin).map(partial(np.add.reduceat, indices=firsts)))
        counted = unnested(tree, origin, member)
        total, raw_total = (
            np.add.reduceat(form.total_us[origin] * counted, firsts) for form in (tree, tree.raw)
        )

        cursor = tree.parent[cursor]
        called = np.logical_or.reduceat(cursor != NO_PARENT, firsts)
        full = (max_depth is not None and len(levels) >= max_depth) or (
            max_nodes is not None and count + len(firsts) >= max_nodes
        )
        opened = (total >= min_total_us) & (not full)
        parent, function = np.divmod(key[firsts], function_count)
        levels.append(np.stack([parent - 1, function, total, raw_total, called & ~opened]))

        going_on = opened[member] & (cursor != NO_PARENT)
        origin, cursor, group = origin[going_on], cursor[going_on], member[going_on] + count
        count += len(firsts)
    parent, function, total, raw_total, truncated = np.concatenate(levels, axis=1)
    thread = np.zeros_like(parent)
    return BottomUpTree(parent, function, thread, Counts.joined(sums), total, raw_total, truncated > 0)


def with_callers(inverted: BottomUpTree, tree: CallTree, chain: Sequence[int]) -> BottomUpTree:
    """Fill in the callers of the truncated node at `chain`, and go on along the heavy ones."""
    node = NO_PARENT
    for function in chain:
        found = np.flatnonzero((inverted.parent == node) & (inverted.function == function))
        if not len(found):
            return inverted
        node = int(found[0])
    if node == NO_PARENT or not inverted.truncated[node]:
        return inverted
    heavy_us = max(1, inverted.total_us[node] / 20)
    callers = bottom_up(tree, under=chain, min_total_us=heavy_us, max_depth=100, max_nodes=2000)
    parents = np.where(callers.parent == NO_PARENT, node, callers.parent + len(inverted))
    truncated = np.append(inverted.truncated, callers.truncated)
    truncated[node] = False
    return BottomUpTree(
        np.append(inverted.parent, parents),
        np.append(inverted.function, callers.function),
        np.append(inverted.thread, callers.thread),
        Counts.joined([inverted.counts, callers.counts]),
        np.append(inverted.inclusive_us, callers.inclusive_us),
        np.append(inverted.raw_inclusive_us, callers.raw_inclusive_us),
        truncated,
    )


def _follow(tree: CallTree, chain: Sequence[int]) -> tuple[Ints, Ints]:
    """The nodes that were called through `chain`, and for each the caller above the chain."""
    origin = cursor = np.flatnonzero(tree.function == chain[0]) if chain else np.arange(len(tree))
    for function in chain:
        keep = (tree.function[cursor] == function) & (tree.parent[cursor] != NO_PARENT)
        origin, cursor = origin[keep], tree.parent[cursor[keep]]
    return origin, cursor
