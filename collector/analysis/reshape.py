"""The ways to reshape a call tree while reading it: focus, hide, fold and collapse."""

import numpy as np

from collector.analysis.transforms import keep_nodes, merge_equal_paths, splice_out
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by

# Keys travel as JavaScript numbers. At 44 bits, a key among a million is unique but for 1 in 17 million.
_KEY_BITS = 44


def path_keys(tree: CallTree) -> Ints:
    """A number for each node's path, which stays the same when the tree grows or is narrowed."""
    mixed = ((tree.depth << 40) + (tree.thread << 28) + tree.function + 1).astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    return tree.path_sum(mixed.view(np.int64)) & ((1 << _KEY_BITS) - 1)


def focus(tree: CallTree, chosen: Mask) -> CallTree:
    """Keep the subtrees of the chosen nodes. The topmost of them become the roots."""
    kept = keep_nodes(tree, tree.path_sum(chosen.astype(np.int64)) > 0)
    return merge_equal_paths(kept) if np.count_nonzero(kept.parent == NO_PARENT) > 1 else kept


def fold(tree: CallTree, folded_functions: Mask) -> CallTree:
    """Keep only the first frame of each run of these functions, with the time of the whole run."""
    folded = folded_functions[tree.function]
    inner = folded & np.append(folded, False)[tree.parent]
    return splice_out(tree, inner) if inner.any() else tree


def collapse_recursion(tree: CallTree) -> CallTree:
    """Merge each call of a function that is already on the stack into its outermost call."""
    keep = tree.outermost
    if keep.all():
        return tree
    # By function and then in preorder, a recursive call follows the outermost call above it.
    order = np.argsort(tree.function * len(tree) + tree.preorder)
    outermost = np.empty(len(tree), np.int64)
    outermost[order] = order[np.maximum.accumulate(np.arange(len(tree)) * keep[order])]
    renumbered = (np.cumsum(keep) - 1)[outermost]
    counts = tree.counts.map(lambda column: sum_by(renumbered, column, int(keep.sum())))
    parent = np.append(renumbered, NO_PARENT)[tree.parent[keep]]
    return merge_equal_paths(CallTree(parent, tree.function[keep], tree.thread[keep], counts))
