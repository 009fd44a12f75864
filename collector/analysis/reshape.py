"""The ways to reshape a call tree while reading it: focus, hide, fold and collapse.

docs/report.md states the laws that they obey.
"""

from dataclasses import replace

import numpy as np

from collector.analysis.transforms import Regrouping, keeping, regrouping, splicing
from collector.model.paths import heirs
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

# Keys travel as JavaScript numbers. At 44 bits, a key among a million is unique but for 1 in 17 million.
_KEY_BITS = 44


def path_keys(tree: CallTree) -> Ints:
    """A number for each node's path, which stays the same when the tree grows or is narrowed."""
    mixed = ((tree.depth << 40) + (tree.thread << 28) + tree.function + 1).astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    return tree.path_sum(mixed.view(np.int64)) & ((1 << _KEY_BITS) - 1)


def focusing(tree: CallTree, chosen: Mask) -> Regrouping:
    """Keep the subtrees of the chosen nodes. The topmost of them become the roots."""
    kept = keeping(tree, tree.at_or_below(chosen))
    return kept.merged() if np.count_nonzero(kept.shape.parent == NO_PARENT) > 1 else kept


def hiding(tree: CallTree, chosen: Mask) -> Regrouping:
    """The costs of the chosen nodes go to their callers, and their callees move up.

    A root has no caller, so it stays as a leaf that holds what would have gone up.
    """
    removed = chosen & (tree.parent != NO_PARENT)
    heir = heirs(tree.parent, removed)
    parent = heir[tree.parent[~removed]]
    parent[np.append(chosen[~removed], False)[parent]] = NO_PARENT
    return regrouping(tree, ~removed, parent, np.where(removed, NO_PARENT, heir[:-1]), heir[:-1]).merged()


def folding(tree: CallTree, library: Mask) -> Regrouping:
    """Keep only the first frame of each run of library functions, with the time of the whole run."""
    folded = library[tree.function]
    return splicing(tree, folded & np.append(folded, False)[tree.parent])


def charging(tree: CallTree, library: Mask) -> Regrouping:
    """Make library time the own time of the app's function above it. Without one above, nothing changes."""
    in_library = library[tree.function]
    return splicing(tree, in_library & tree.at_or_below(~in_library))


def collapsing(tree: CallTree) -> Regrouping:
    """Merge a recursive call into an earlier one, unless that takes a function off the stack.

    So a > b > a > b > a becomes a > b > a. To merge the second a too would take its time out of b's total.
    """
    # All that lies between one function's first appearance and the next has the same functions on its stack.
    stretch = heirs(tree.parent, ~tree.outermost)[:-1]
    _, kind = np.unique(stretch * (tree.function.max(initial=0) + 1) + tree.function, return_inverse=True)
    keep = replace(tree, function=kind).outermost
    # By kind and then in preorder, a repeated call follows the outermost one above it.
    order = np.argsort(kind * len(tree) + tree.preorder)
    outermost = np.empty(len(tree), np.int64)
    outermost[order] = order[np.maximum.accumulate(np.arange(len(tree)) * keep[order])]
    places = (np.cumsum(keep) - 1)[outermost]
    return regrouping(tree, keep, np.append(places, NO_PARENT)[tree.parent[keep]], places, places).merged()
