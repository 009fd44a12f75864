"""Chooses the rows of a terminal tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.transforms import splice_out
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

# Past this the guides would crowd out the names.
_MAX_INDENT = 24


@dataclass(frozen=True)
class Row:
    guides: str
    # None for the row that stands for several small siblings.
    node: int | None
    weight: int
    hidden_count: int = 0


def fold_recursion(tree: CallTree) -> CallTree:
    """Show a function that calls itself as one row, with the calls of all its levels."""
    repeated: Mask = (tree.parent != NO_PARENT) & (tree.function == tree.function[tree.parent])
    return splice_out(tree, repeated, keep_calls=True) if repeated.any() else tree


def outline(tree: CallTree, roots: Sequence[int], weight: Ints, has_row: Mask) -> Iterator[Row]:
    """Depth first, heaviest first. Other siblings share one row, if that is not the lightest."""
    least = weight[has_row].min(initial=weight.max(initial=0))
    order = np.lexsort((-tree.calls, -weight, tree.parent))
    parents = tree.parent[order]

    def rows_for(nodes: Sequence[int], indent: str | None) -> list[tuple[Row, str]]:
        shown = [node for node in nodes if has_row[node]]
        small = [node for node in nodes if not has_row[node]]
        entries: list[tuple[int | None, int, int]] = [(node, int(weight[node]), 0) for node in shown]
        rest = int(weight[small].sum())
        if small and (rest >= least or indent is None):
            entries.append((None, rest, len(small)))
        rows = []
        for position, (node, amount, hidden) in enumerate(entries):
            branch, below = ("└─ ", "   ") if position == len(entries) - 1 else ("├─ ", "│  ")
            guides, inner = ("", "") if indent is None else (indent + branch, indent + below)
            if len(inner) > 3 * _MAX_INDENT:
                inner = "…  " + inner[6:]
            rows.append((Row(guides, node, amount, hidden), inner))
        return rows[::-1]

    pending = rows_for(sorted(roots, key=lambda node: -weight[node]), None)
    while pending:
        row, indent = pending.pop()
        yield row
        if row.node is not None:
            first, last = np.searchsorted(parents, [row.node, row.node + 1])
            pending += rows_for(order[first:last].tolist(), indent)
