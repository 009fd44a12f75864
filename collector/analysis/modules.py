"""Figures per package, assembly or wasm module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from collector.analysis.totals import function_totals
from collector.analysis.transforms import without_idle_nodes
from collector.model.profile import Function
from collector.model.tree import CallTree


@dataclass(frozen=True)
class ModuleTotals:
    name: str
    runtime: str
    # None of its functions that ran is the app's.
    library: bool
    functions: int
    calls: int
    self_us: int
    # The time during which any of its functions was on the stack.
    total_us: int
    raw_self_us: int
    raw_total_us: int
    # The id of its function with the most own time.
    hottest: int


def module_totals(
    tree: CallTree, functions: Sequence[Function], package_of: Callable[[Function], str]
) -> list[ModuleTotals]:
    """The most own time first. Own times add up to the tree's."""
    tree = without_idle_nodes(tree)
    by_function = function_totals(tree, len(functions))
    ran = np.unique(tree.function)
    members: dict[tuple[str, str], list[int]] = {}
    for number in ran[np.lexsort((-by_function.calls[ran], -by_function.self_us[ran]))].tolist():
        members.setdefault((package_of(functions[number]), functions[number].runtime), []).append(number)
    group = np.zeros(len(functions), np.int64)
    for place, numbers in enumerate(members.values()):
        group[numbers] = place
    totals = function_totals(replace(tree, function=group[tree.function]), len(members))
    columns = (totals.calls, totals.self_us, totals.total_us, totals.raw.self_us, totals.raw.total_us)
    found = []
    for place, ((name, runtime), numbers) in enumerate(members.items()):
        calls, own, total, raw_own, raw_total = (int(column[place]) for column in columns)
        library = all(functions[number].library for number in numbers)
        found.append(
            ModuleTotals(
                name, runtime, library, len(numbers), calls, own, total, raw_own, raw_total, numbers[0]
            )
        )
    return sorted(found, key=lambda module: (-module.self_us, -module.calls))
