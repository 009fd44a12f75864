"""Gives the call paths of one run the times of another, in which the tiny, hot functions were muted."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from collector.model.counters import Counts
from collector.model.paths import heirs, path_classes
from collector.model.profile import Function, Profile
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

Floats = NDArray[np.float64]

# Muted calls are not counted, so only a time that no probe or busy machine explains shows that they differed.
_UNLIKELY_FACTOR = 2.5
_NOTABLE_SHARE = 0.05
# Parts of a microsecond that divide a group's time where its first pass had none left, or saw none.
_RAW_WEIGHT, _CALL_WEIGHT = 1e-3, 1e-9


@dataclass(frozen=True, eq=False)
class Retiming:
    """Columns for the nodes of the first run."""

    self_us: Ints
    raw_self_us: Ints
    # The time of the paths that did different work, as a share of all, and their functions, largest first.
    differing_share: float
    differing: list[Function]


def retime(first: Profile, second: Profile, is_muted: Callable[[Function], bool]) -> Retiming:
    """A group is a call path of unmuted functions, with the muted ones that it calls. Threads are merged."""
    functions, (one, other) = _grouped(first, second, is_muted)
    calls, later_calls = one.entries(), other.entries()
    own, raw = one.sums(first.tree.self_us), one.sums(first.tree.raw.self_us)
    scale = np.divide(calls, later_calls, out=np.ones(len(calls)), where=later_calls > 0)
    later_own, later_raw = other.sums(second.tree.self_us), other.sums(second.tree.raw.self_us)

    tree = first.tree
    weights = tree.self_us + _RAW_WEIGHT * tree.raw.self_us + _CALL_WEIGHT * (tree.calls + tree.resumes + 1)
    # Muted functions that no other calls were not seen at all, and keep the times that they had.
    was_timed = np.append((later_calls > 0) | (later_raw > 0), False)[one.group]
    share = weights / np.append(one.sums(weights), 1)[one.group]

    def divided(sums: Floats, otherwise: Ints) -> Ints:
        return np.where(was_timed, np.rint(np.append(sums * scale, 0)[one.group] * share), otherwise).astype(
            np.int64
        )

    larger = np.maximum(own, later_own)
    least = own - (raw - own) / 2
    is_unlikely = (later_own > _UNLIKELY_FACTOR * raw) | (later_raw * _UNLIKELY_FACTOR < least)
    differs = (calls != later_calls) | (is_unlikely & (larger > _NOTABLE_SHARE * larger.sum()))
    worst = np.flatnonzero(differs)[np.argsort(-larger[differs], kind="stable")]
    return Retiming(
        divided(later_own, tree.self_us),
        divided(later_raw, tree.raw.self_us),
        float(larger[differs].sum() / max(larger.sum(), 1)),
        list(dict.fromkeys(functions[group] for group in worst.tolist())),
    )


@dataclass(frozen=True, eq=False)
class _Groups:
    tree: CallTree
    is_muted: Mask
    # Of each node, or NO_PARENT.
    group: Ints
    count: int

    def sums(self, column: Ints | Floats) -> Floats:
        return np.bincount(self.group + 1, column, self.count + 1)[1:].astype(np.float64)

    def entries(self) -> Floats:
        return self.sums((self.tree.calls + self.tree.resumes) * ~self.is_muted)


def _grouped(
    first: Profile, second: Profile, is_muted: Callable[[Function], bool]
) -> tuple[list[Function], list[_Groups]]:
    """Each group's unmuted function, and the groups of each run's nodes."""
    ids: dict[Hashable, int] = {}
    functions = [*first.functions, *second.functions]
    shared_id = np.array([ids.setdefault(_identity(one), at) for at, one in enumerate(functions)], np.int64)
    function = shared_id[np.concatenate([first.tree.function, second.tree.function + len(first.functions)])]
    moved = np.where(second.tree.parent == NO_PARENT, NO_PARENT, second.tree.parent + len(first.tree))
    parent = np.concatenate([first.tree.parent, moved])
    muted = np.array([is_muted(one) for one in functions], np.bool_)[function]

    heir = heirs(parent, muted)
    kept = function[~muted]
    reduced = CallTree(heir[parent[~muted]], kept, np.zeros_like(kept), Counts(len(kept)))
    _, examples, classes = np.unique(path_classes(reduced), return_index=True, return_inverse=True)
    group = np.append(classes, NO_PARENT)[heir[:-1]]
    halves = ((first.tree, slice(len(first.tree))), (second.tree, slice(len(first.tree), None)))
    return (
        [functions[number] for number in kept[examples].tolist()],
        [_Groups(tree, muted[half], group[half], len(examples)) for tree, half in halves],
    )


def _identity(function: Function) -> Hashable:
    if function.module_hash:
        return function.module_hash, function.index
    return function.runtime, function.name, function.module, function.file, function.line, function.variant
