"""Trees derived from trees."""

import numpy as np

from collector.model.counters import COUNTERS, Counts
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by


def active_nodes(tree: CallTree) -> Mask:
    """The nodes that ran, or that lead to one that did."""
    return tree.subtree_sum(tree.counts.any().astype(np.int64)) > 0


def without_idle_nodes(tree: CallTree) -> CallTree:
    """Drop the paths that never ran, as most do not within one section."""
    keep = active_nodes(tree)
    return tree if keep.all() else keep_nodes(tree, keep)


def keep_nodes(tree: CallTree, keep: Mask) -> CallTree:
    """Drop the other nodes, with their time. A node that loses its parent becomes a root."""
    renumbered = np.append(np.where(keep, np.cumsum(keep) - 1, NO_PARENT), NO_PARENT)
    return CallTree(
        renumbered[tree.parent[keep]], tree.function[keep], tree.thread[keep], tree.counts.take(keep)
    )


def splice_out(tree: CallTree, removed: Mask, *, keep_calls: bool = False) -> CallTree:
    """Remove nodes as a filter would have: their costs go to the nearest remaining caller, callees move up.

    With `keep_calls`, that caller gets their calls too.
    """
    keep, renumbered = ~removed, heirs(tree.parent, removed)

    def inherited(column: Ints) -> Ints:
        return sum_by(renumbered[:-1] + 1, column, int(keep.sum()) + 1)[1:]

    columns = {
        name: inherited(column) if keep_calls or COUNTERS[name].is_cost else column[keep]
        for name, column in tree.counts.items()
    }
    parent = renumbered[tree.parent[keep]]
    return merge_equal_paths(CallTree(parent, tree.function[keep], tree.thread[keep], Counts.of(**columns)))


def heirs(parent: Ints, removed: Mask) -> Ints:
    """For each node, the new number of the nearest one that remains: itself or a caller, else NO_PARENT.

    An extra last entry is what NO_PARENT indexes.
    """
    heir = np.append(np.where(removed, parent, np.arange(len(parent))), NO_PARENT)
    while not np.array_equal(jumped := heir[heir], heir):
        heir = jumped
    return np.append(np.cumsum(~removed) - 1, NO_PARENT).take(heir)


def merge_equal_paths(tree: CallTree) -> CallTree:
    """Add up nodes that have the same thread and the same functions from the root down."""
    if not len(tree):
        return tree
    _, first, merged = np.unique(path_classes(tree), return_index=True, return_inverse=True)
    # Keeping each class where it first appeared keeps parents before children.
    order = np.argsort(first)
    merged, first = np.argsort(order)[merged], first[order]
    counts = tree.counts.map(lambda column: sum_by(merged, column, len(first)))
    parent = np.append(merged, NO_PARENT)[tree.parent[first]]
    return CallTree(parent, tree.function[first], tree.thread[first], counts)


def path_classes(tree: CallTree) -> Ints:
    """A number per node, equal exactly where thread and path are. Each round doubles the length compared."""
    classes: Ints = tree.function * (int(tree.thread.max(initial=0)) + 1) + tree.thread
    ancestor = tree.parent
    while (ancestor != NO_PARENT).any():
        above = np.append(classes + 1, 0)[ancestor]
        classes = np.unique(classes * (int(above.max()) + 1) + above, return_inverse=True)[1]
        ancestor = np.append(ancestor, NO_PARENT)[ancestor]
    return classes
