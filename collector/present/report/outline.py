"""Chooses the rows of a terminal tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.reshape import fold
from collector.analysis.transforms import splice_out
from collector.model.profile import Function
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

# Past this the guides would crowd out the names.
_MAX_INDENT = 24


@dataclass(frozen=True)
class Row:
    guides: str
    # None for the row that stands for several small siblings.
    node: int | None
    weight_us: int
    hidden_count: int = 0


def fold_libraries(tree: CallTree, functions: Sequence[Function]) -> CallTree:
    """Keep the frame that enters a library, and drop those inside it. With no app code, keep all."""
    library = np.array([function.library for function in functions], np.bool_)
    return tree if library[tree.function].all() else fold(tree, library)


def app_code_below(tree: CallTree, functions: Sequence[Function]) -> Mask:
    """The nodes that are the app's own code, or that lead to some."""
    is_app = np.array([not function.library for function in functions], np.int64)
    return tree.subtree_sum(is_app[tree.function]) > 0


def fold_recursion(tree: CallTree) -> CallTree:
    """Show a function that calls itself as one row, with the calls of all its levels."""
    repeated: Mask = (tree.parent != NO_PARENT) & (tree.function == tree.function[tree.parent])
    return splice_out(tree, repeated, keep_calls=True) if repeated.any() else tree


def outline(tree: CallTree, roots: Sequence[int], weight: Ints, min_us: float) -> Iterator[Row]:
    """Depth first, heaviest first. Siblings under `min_us` share one row."""
    order = np.lexsort((-tree.calls, -weight, tree.parent))
    parents = tree.parent[order]

    def rows_for(nodes: Sequence[int], indent: str | None) -> list[tuple[Row, str]]:
        shown = [node for node in nodes if weight[node] >= min_us]
        small = [node for node in nodes if weight[node] < min_us]
        entries: list[tuple[int | None, int, int]] = [(node, int(weight[node]), 0) for node in shown]
        small_us = int(weight[small].sum())
        if small and (small_us >= min_us or indent is None):
            entries.append((None, small_us, len(small)))
        rows = []
        for position, (node, weight_us, hidden) in enumerate(entries):
            branch, below = ("└─ ", "   ") if position == len(entries) - 1 else ("├─ ", "│  ")
            guides, inner = ("", "") if indent is None else (indent + branch, indent + below)
            if len(inner) > 3 * _MAX_INDENT:
                inner = "…  " + inner[6:]
            rows.append((Row(guides, node, weight_us, hidden), inner))
        return rows[::-1]

    pending = rows_for(sorted(roots, key=lambda node: -weight[node]), None)
    while pending:
        row, indent = pending.pop()
        yield row
        if row.node is not None:
            first, last = np.searchsorted(parents, [row.node, row.node + 1])
            pending += rows_for(order[first:last].tolist(), indent)
