"""Total times of groups of functions, such as modules or components."""

import numpy as np

from collector.model.paths import heirs
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by

NO_GROUP = -1

_BITS = 63


def group_totals(tree: CallTree, group_of: Ints, count: int) -> tuple[Ints, Ints]:
    """The time during which any function of each group was on the stack: corrected, and raw.

    `group_of` has each function's group, or NO_GROUP.
    """
    group = group_of[tree.function]
    is_member = group != NO_GROUP
    nodes = np.flatnonzero(is_member)
    parent = heirs(tree.parent, ~is_member)[tree.parent[nodes]]
    nodes = nodes[~_is_nested(parent, group[nodes], count)]
    corrected, raw = (sum_by(group[nodes], form.total_us[nodes], count) for form in (tree, tree.raw))
    return corrected, raw


def _is_nested(parent: Ints, group: Ints, count: int) -> Mask:
    """Groups are few, so passing a bit for each down the paths is far quicker than sorting the tree."""
    nested = np.zeros(len(group), np.bool_)
    for word in range(-(-count // _BITS)):
        bit = np.where(group // _BITS == word, 1 << group % _BITS, 0)
        # The extra last entry is what NO_PARENT indexes.
        on_path, above = np.append(bit, 0), np.append(parent, NO_PARENT)
        while above.max() != NO_PARENT:
            on_path |= on_path[above]
            above = above[above]
        nested |= on_path[parent] & bit != 0
    return nested
