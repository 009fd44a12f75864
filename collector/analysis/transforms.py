"""Trees derived from trees."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from collector.model.counters import COUNTERS, Counts
from collector.model.paths import heirs, merged_numbers
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by


@dataclass(frozen=True, eq=False)
class Regrouping:
    """Where the figures of each node go in a new tree. It depends only on the old tree's shape.

    So one serves every tree of that shape, such as both sides of a comparison.
    """

    shape: CallTree
    # For each old node, the new one that gets its calls, and the one that gets its costs; else NO_PARENT.
    calls_to: Ints
    costs_to: Ints

    def of(self, tree: CallTree) -> CallTree:
        def moved(name: str, column: Ints) -> Ints:
            places = self.costs_to if COUNTERS[name].is_cost else self.calls_to
            return sum_by(places + 1, column, len(self.shape) + 1)[1:]

        return self.shape.with_counts(
            Counts.of(**{name: moved(name, column) for name, column in tree.counts.items()})
        )

    def follow(self, nodes: Ints) -> Ints:
        """The new nodes that show the calls of these. NO_PARENT stands for none, going in and coming out."""
        return np.append(self.calls_to, NO_PARENT)[nodes]

    def merged(self) -> Regrouping:
        """The same, with new nodes of one thread and path made one."""
        then = merging(self.shape)
        return Regrouping(then.shape, then.follow(self.calls_to), then.follow(self.costs_to))


def regrouping(tree: CallTree, kept: Mask | Ints, parent: Ints, calls_to: Ints, costs_to: Ints) -> Regrouping:
    """The `kept` nodes make the new tree, in which they have these parents."""
    shape = CallTree(parent, tree.function[kept], tree.thread[kept], Counts(len(parent)))
    return Regrouping(shape, calls_to, costs_to)


def active_nodes(tree: CallTree) -> Mask:
    """The nodes that ran, or that lead to one that did."""
    ran = tree.counts.any()
    return ran if ran.all() else tree.at_or_above(ran)


def without_idle_nodes(tree: CallTree) -> CallTree:
    """Drop the paths that never ran, as most do not within one section."""
    keep = active_nodes(tree)
    return tree if keep.all() else keep_nodes(tree, keep)


def keep_nodes(tree: CallTree, keep: Mask) -> CallTree:
    return keeping(tree, keep).shape.with_counts(tree.counts.take(keep))


def keeping(tree: CallTree, keep: Mask) -> Regrouping:
    """Drop the other nodes, with their time. A node that loses its parent becomes a root."""
    places = np.where(keep, np.cumsum(keep) - 1, NO_PARENT)
    return regrouping(tree, keep, np.append(places, NO_PARENT)[tree.parent[keep]], places, places)


def splice_out(tree: CallTree, removed: Mask, *, keep_calls: bool = False) -> CallTree:
    return splicing(tree, removed, keep_calls=keep_calls).of(tree)


def splicing(tree: CallTree, removed: Mask, *, keep_calls: bool = False) -> Regrouping:
    """Remove nodes as a filter would have: their costs go to the nearest remaining caller, callees move up.

    With `keep_calls`, that caller gets their calls too. A removed root's costs are dropped.
    """
    if not removed.any():
        return keeping(tree, ~removed)
    heir = heirs(tree.parent, removed)
    calls_to = heir[:-1] if keep_calls else np.where(removed, NO_PARENT, heir[:-1])
    return regrouping(tree, ~removed, heir[tree.parent[~removed]], calls_to, heir[:-1]).merged()


def merging(tree: CallTree) -> Regrouping:
    """Add up nodes that have the same thread and the same functions from the root down."""
    merged, first = merged_numbers(tree)
    return regrouping(tree, first, np.append(merged, NO_PARENT)[tree.parent[first]], merged, merged)
