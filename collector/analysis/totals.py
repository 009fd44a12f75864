"""Figures per function, whatever the call path."""

from __future__ import annotations

from functools import cached_property

from collector.model.counters import CALLS, RAW_SELF_US, RESUMES, SELF_US
from collector.model.tree import CallTree, Ints, sum_by


class FunctionTotals:
    """Columns indexed by function id."""

    def __init__(self, tree: CallTree, function_count: int, *, raw: bool = False) -> None:
        self._tree = tree
        self._timed = tree.raw if raw else tree
        self.counts = self._timed.counts.map(lambda column: sum_by(tree.function, column, function_count))
        self.calls, self.resumes, self.self_us = (
            self.counts[CALLS],
            self.counts[RESUMES],
            self.counts[SELF_US],
        )

    @cached_property
    def total_us(self) -> Ints:
        """Counts recursion once, which takes far longer than the other columns do."""
        tree = self._tree
        return sum_by(tree.function, self._timed.total_us * tree.outermost, len(self.calls))

    @cached_property
    def raw(self) -> FunctionTotals:
        return FunctionTotals(self._tree, len(self.calls), raw=True) if RAW_SELF_US in self.counts else self


def function_totals(tree: CallTree, function_count: int) -> FunctionTotals:
    return FunctionTotals(tree, function_count)
