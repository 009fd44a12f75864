"""Who calls whom, whatever the rest of the path."""

from dataclasses import dataclass

import numpy as np

from collector.model.tree import NO_PARENT, CallTree, Ints, Mask


@dataclass(frozen=True, eq=False)
class CallEdges:
    """A row per caller and callee, with the callee's calls and total time. Recursion counts once."""

    caller: Ints
    callee: Ints
    calls: Ints
    total_us: Ints


def call_edges(tree: CallTree, function: int | None = None) -> CallEdges:
    """Every edge, or those to and from one function. The caller of a root is NO_PARENT."""
    caller = np.append(tree.function, NO_PARENT)[tree.parent]
    nodes = np.arange(len(tree))
    if function is not None:
        nodes = nodes[(caller == function) | (tree.function == function)]
    if not len(nodes):
        return CallEdges(nodes, nodes, nodes, nodes)
    pair = (caller[nodes] + 1) * (int(tree.function.max()) + 1) + tree.function[nodes]
    order = np.lexsort((tree.preorder[nodes], pair))
    nodes, pair = nodes[order], pair[order]
    is_first = np.append(True, pair[1:] != pair[:-1])
    firsts = np.flatnonzero(is_first)
    total = tree.total_us[nodes] * unnested(tree, nodes, np.cumsum(is_first))
    sums = (np.add.reduceat(column, firsts) for column in (tree.calls[nodes], total))
    return CallEdges(caller[nodes[firsts]], tree.function[nodes[firsts]], *sums)


def unnested(tree: CallTree, nodes: Ints, group: Ints) -> Mask:
    """False where a node lies below another of its group. They come by group, then in preorder."""
    start = group * len(tree) + tree.preorder[nodes]
    return np.append(True, start[1:] >= np.maximum.accumulate(start + tree.size[nodes])[:-1])
