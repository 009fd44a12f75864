"""Figures per package, assembly or wasm module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.groups import group_totals
from collector.analysis.totals import function_totals
from collector.analysis.transforms import active_nodes
from collector.model.profile import Function
from collector.model.tree import CallTree, sum_by


@dataclass(frozen=True)
class ModuleTotals:
    name: str
    runtime: str
    # None of its functions that ran is the app's.
    library: bool
    # All of them are sampled, so its calls are unknown.
    sampled: bool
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
    by_function = function_totals(tree, len(functions))
    ran = np.flatnonzero(np.bincount(tree.function[active_nodes(tree)]))
    members: dict[tuple[str, str], list[int]] = {}
    for number in ran[np.lexsort((-by_function.calls[ran], -by_function.self_us[ran]))].tolist():
        members.setdefault((package_of(functions[number]), functions[number].runtime), []).append(number)
    if not members:
        return []
    # Functions that did not run add nothing, wherever they are put.
    group = np.zeros(len(functions), np.int64)
    for place, numbers in enumerate(members.values()):
        group[numbers] = place
    counted, timed, raw_timed = (
        sum_by(group, column, len(members))
        for column in (by_function.calls, by_function.self_us, by_function.raw.self_us)
    )
    totals, raw_totals = group_totals(tree, group, len(members))
    columns = (counted, timed, totals, raw_timed, raw_totals)
    found = []
    for place, ((name, runtime), numbers) in enumerate(members.items()):
        calls, own, total, raw_own, raw_total = (int(column[place]) for column in columns)
        library = all(functions[number].library for number in numbers)
        sampled = all(functions[number].sampled for number in numbers)
        found.append(
            ModuleTotals(
                name,
                runtime,
                library,
                sampled,
                len(numbers),
                calls,
                own,
                total,
                raw_own,
                raw_total,
                numbers[0],
            )
        )
    return sorted(found, key=lambda module: (-module.self_us, -module.calls))
