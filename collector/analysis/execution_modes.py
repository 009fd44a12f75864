"""How a .NET app that was compiled ahead of time divides its work between compiled and interpreted code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.totals import function_totals
from collector.model.profile import COMPILED, INTERPRETED, TO_COMPILED, TO_INTERPRETED, Function
from collector.model.tree import NO_PARENT, CallTree, sum_by

DIRECTIONS = (TO_INTERPRETED, TO_COMPILED)


@dataclass(frozen=True)
class ModeTotals:
    # A mode, or the direction of a transition.
    name: str
    calls: int
    self_us: int
    raw_self_us: int


@dataclass(frozen=True)
class Fallback:
    """A method that ran in the interpreter. Here as in the others, `calls` includes resumes."""

    function: int
    calls: int
    self_us: int
    raw_self_us: int
    total_us: int
    raw_total_us: int


@dataclass(frozen=True)
class Crossing:
    """One method's calls in one direction. The time is that of the transition alone."""

    direction: str
    # NO_PARENT where no recorded function made them, or none was reached.
    caller: int
    commonest_callee: int
    calls: int
    self_us: int
    raw_self_us: int


def has_compiled_methods(functions: Sequence[Function]) -> bool:
    return any(function.mode for function in functions)


def mode_totals(tree: CallTree, functions: Sequence[Function]) -> list[ModeTotals]:
    """A transition is left out if none was recorded."""
    kinds = np.array([one.mode or _direction(one) for one in functions], np.str_)[tree.function]
    columns = (tree.calls + tree.resumes, tree.self_us, tree.raw.self_us)
    return [
        ModeTotals(name, *(int(column[kinds == name].sum()) for column in columns))
        for name in (COMPILED, INTERPRETED, *DIRECTIONS)
        if name not in DIRECTIONS or name in kinds
    ]


def fallbacks(tree: CallTree, functions: Sequence[Function]) -> list[Fallback]:
    """The most own time first."""
    totals = function_totals(tree, len(functions))
    columns = (
        totals.calls + totals.resumes,
        totals.self_us,
        totals.raw.self_us,
        totals.total_us,
        totals.raw.total_us,
    )
    ran = np.flatnonzero(totals.calls + totals.resumes + totals.total_us).tolist()
    found = [
        Fallback(number, *(int(column[number]) for column in columns))
        for number in ran
        if functions[number].mode == INTERPRETED
    ]
    return sorted(found, key=lambda one: (-one.self_us, -one.calls))


def crossings(tree: CallTree, functions: Sequence[Function]) -> list[Crossing]:
    """The most time first."""
    directions = np.array(list(map(_direction, functions)), np.str_)[tree.function]
    caller = np.append(tree.function, NO_PARENT)[tree.parent]
    entries = tree.calls + tree.resumes
    found = []
    for direction in DIRECTIONS:
        is_frame = directions == direction
        callers, group = np.unique(caller[is_frame], return_inverse=True)
        sums = [
            sum_by(group, each[is_frame], len(callers)) for each in (entries, tree.self_us, tree.raw.self_us)
        ]
        callees = np.flatnonzero(np.append(is_frame, False)[tree.parent])
        pairs, pair = np.unique(
            [caller[tree.parent[callees]], tree.function[callees]], axis=1, return_inverse=True
        )
        # The commonest comes last, and so stays.
        by_calls = np.argsort(sum_by(pair.ravel(), entries[callees], pairs.shape[1]), kind="stable")
        commonest = dict(pairs[:, by_calls].T.tolist())
        for at, number in enumerate(callers.tolist()):
            calls, own, raw = (int(column[at]) for column in sums)
            if calls or own:
                found.append(Crossing(direction, number, commonest.get(number, NO_PARENT), calls, own, raw))
    return sorted(found, key=lambda one: (-one.self_us, -one.calls))


def _direction(function: Function) -> str:
    """A name that comes from symbols goes on with that of the runtime's function."""
    return next((each for each in DIRECTIONS if function.module_hash and function.name.startswith(each)), "")
