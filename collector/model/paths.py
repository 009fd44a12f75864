"""Which nodes of a tree belong together."""

import numpy as np

from collector.model.tree import NO_PARENT, CallTree, Ints, Mask


def heirs(parent: Ints, removed: Mask) -> Ints:
    """For each node, the new number of the nearest one that remains: itself or a caller, else NO_PARENT.

    An extra last entry is what NO_PARENT indexes.
    """
    heir = np.append(np.where(removed, parent, np.arange(len(parent))), NO_PARENT)
    while not np.array_equal(jumped := heir[heir], heir):
        heir = jumped
    return np.append(np.cumsum(~removed) - 1, NO_PARENT).take(heir)


def path_classes(tree: CallTree) -> Ints:
    """A number per node, equal exactly where thread and path are. Each round doubles the length compared."""
    classes: Ints = tree.function * (int(tree.thread.max(initial=0)) + 1) + tree.thread
    ancestor = tree.parent
    while (ancestor != NO_PARENT).any():
        above = np.append(classes + 1, 0)[ancestor]
        classes = np.unique(classes * (int(above.max()) + 1) + above, return_inverse=True)[1]
        ancestor = np.append(ancestor, NO_PARENT)[ancestor]
    return classes


def merged_numbers(tree: CallTree) -> tuple[Ints, Ints]:
    """Each node's new number if those of one thread and path are made one, and the first of each new one."""
    siblings = np.sort((tree.parent + 1) * (tree.function.max(initial=0) + 1) + tree.function)
    if np.all(siblings[1:] != siblings[:-1]):
        return np.arange(len(tree)), np.arange(len(tree))
    _, first, merged = np.unique(path_classes(tree), return_index=True, return_inverse=True)
    # Keeping each class where it first appeared keeps parents before children.
    order = np.argsort(first)
    return np.argsort(order)[merged], first[order]
