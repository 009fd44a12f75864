"""The lines of functions. In a stored tree, a line is a node under its function's, with minus its number
in place of a function, and its hits as calls, or as resumes for the turns of a loop within it. What the line
calls lies under it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from collector.model.counters import CALLS, COUNTERS, RESUMES, Counts
from collector.model.paths import heirs, merged_numbers
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by


@dataclass(frozen=True, eq=False)
class Lines:
    """A row for each line on each call path."""

    # In the profile's tree.
    node: Ints
    line: Ints
    # Of the line's own code. `calls` are its hits.
    own: Counts
    # Each cost, with that of all that the line called.
    total: Counts
    # False where the same line of the same function is also further up the path.
    outermost: Mask
    # False where some hits of the function's lines were not recorded, or only its allocations were.
    complete: Mask
    # The tree that has these lines as nodes; for each of its nodes, the one in the profile's tree; and each
    # row's node in it.
    tree: CallTree
    call_of: Ints
    place: Ints

    def __len__(self) -> int:
        return len(self.node)


class LineNodes:
    """Takes the lines out of trees that have the shape of `stored`."""

    def __init__(self, stored: CallTree, partial_functions: Collection[int] | None = ()) -> None:
        """`partial_functions` is None if any function's lines may be partial."""
        self._stored = stored
        self._partial = partial_functions
        self._is_line = stored.function < 0
        self._has_lines = bool(self._is_line.any())
        # For each stored node, the call's node that it is or belongs to.
        self.call_of: Ints = np.arange(len(stored))
        self._shape = stored
        if self._has_lines:
            heir, kept = heirs(stored.parent, self._is_line), ~self._is_line
            calls = CallTree(heir[stored.parent[kept]], stored.function[kept], stored.thread[kept], Counts(0))
            merged, first = merged_numbers(calls)
            parent = np.append(merged, NO_PARENT)[calls.parent[first]]
            self._shape = CallTree(parent, calls.function[first], calls.thread[first], Counts(len(first)))
            self.call_of = merged[heir[:-1]]

    def calls(self, counts: Counts) -> CallTree:
        """A line's costs are its function's own."""
        if not self._has_lines:
            return self._shape.with_counts(counts)
        columns = {
            name: sum_by(self.call_of, column * (COUNTERS[name].is_cost | ~self._is_line), len(self._shape))
            for name, column in counts.items()
        }
        return self._shape.with_counts(Counts.of(**columns))

    def lines(self, counts: Counts) -> Lines:
        """Those with anything in `counts`."""
        stored = self._stored
        resumes = counts[RESUMES] * self._is_line
        counts = counts.replaced(calls=counts[CALLS] + resumes, resumes=counts[RESUMES] - resumes)
        costs = {name: column for name, column in counts.items() if COUNTERS[name].is_cost}
        total = Counts.of(
            **{
                name: stored.subtree_sum(column) if self._has_lines else column
                for name, column in costs.items()
            }
        )
        rows = np.flatnonzero(self._is_line & (counts.any() | total.any()))
        outermost, complete = self._outermost_and_complete
        return Lines(
            self.call_of[rows],
            -stored.function[rows],
            counts.take(rows),
            total.take(rows),
            outermost[rows],
            complete[rows],
            stored.with_counts(counts),
            self.call_of,
            rows,
        )

    @cached_property
    def _outermost_and_complete(self) -> tuple[Mask, Mask]:
        stored, is_line = self._stored, self._is_line
        if not self._has_lines:
            return is_line, is_line
        function = self._shape.function[self.call_of]
        places = np.stack([function, np.minimum(stored.function, 0)])
        outermost = replace(
            stored, function=np.unique(places, axis=1, return_inverse=True)[1].ravel()
        ).outermost
        was_timed = np.isin(function, function[is_line & (stored.calls > 0)])
        is_partial = True if self._partial is None else np.isin(function, list(self._partial))
        return outermost, was_timed & ~np.asarray(is_partial)
