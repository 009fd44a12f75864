"""Figures per function, whatever the call path."""

from dataclasses import dataclass

from collector.model.tree import CallTree, Ints, sum_by


@dataclass(frozen=True, eq=False)
class FunctionTotals:
    """Columns indexed by function id. `total_us` counts recursion once."""

    calls: Ints
    resumes: Ints
    self_us: Ints
    total_us: Ints


def function_totals(tree: CallTree, function_count: int) -> FunctionTotals:
    columns = (tree.calls, tree.resumes, tree.self_us, tree.total_us * tree.outermost)
    return FunctionTotals(*(sum_by(tree.function, column, function_count) for column in columns))
