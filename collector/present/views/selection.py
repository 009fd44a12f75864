"""Applies a scope to a profile, or to two that are compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from collector.analysis import reshape
from collector.analysis.compare import compare_profiles
from collector.analysis.sections import section_tree
from collector.analysis.time_range import tree_from_timeline
from collector.analysis.totals import FunctionTotals, function_totals
from collector.analysis.transforms import active_nodes, keep_nodes, splice_out
from collector.model.profile import Function
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree, Ints, Mask
from collector.present.views.question import Scope
from collector.present.views.snapshot import Snapshot
from collector.runtimes.namespaces import is_within
from collector.runtimes.registry import namespace_of

# Counts are stored in slices of about 100 ms, which is too coarse for a range shorter than this.
_SHORT_RANGE_US = 2_000_000
_FROM_TIMELINE = "Counted from the timeline: calls too short for it are part of their caller’s own time."
_FROM_SLICES = "The ends of this range are rounded to about 100 ms."


@dataclass(frozen=True, eq=False)
class Selection:
    """`base`, in a comparison, has the nodes of `tree` and the other profile's counts."""

    functions: Sequence[Function]
    tree: CallTree
    base: CallTree | None = None
    # How far the figures can be trusted, if they are not exact.
    note: str = ""

    @cached_property
    def keys(self) -> Ints:
        return reshape.path_keys(self.tree)

    @cached_property
    def totals(self) -> FunctionTotals:
        return function_totals(self.tree, len(self.functions))

    def reshaped(self, change: Callable[[CallTree], CallTree]) -> Selection:
        return replace(self, tree=change(self.tree), base=None if self.base is None else change(self.base))


@dataclass(frozen=True)
class Subject:
    """A profile, perhaps with an earlier one to compare it with."""

    snapshot: Snapshot
    base: Snapshot | None = None

    def key(self, *parts: object) -> tuple[object, ...]:
        return (self.base and (self.base.profile.info.id, self.base.version), *parts)

    def select(self, scope: Scope) -> Selection:
        selection = self.snapshot.remember(
            self.key("selection", replace(scope, steps=())), lambda: self._narrow(scope)
        )
        for count, step in enumerate(scope.steps, 1):
            key = self.key("selection", replace(scope, steps=scope.steps[:count]))
            selection = self.snapshot.remember(key, partial(_apply, step, selection))
        return selection

    def _narrow(self, scope: Scope) -> Selection:
        if scope.raw:
            return self.select(replace(scope, steps=(), raw=False)).reshaped(lambda tree: tree.raw)
        profile = self.snapshot.profile
        if self.base is not None:
            compared = compare_profiles(self.base.profile, profile, scope.section)
            return Selection(compared.functions, compared.new, compared.base, " ".join(compared.warnings))
        selection = Selection(profile.functions, section_tree(profile, scope.section))
        if scope.range is not None:
            selection = _during(self.snapshot, scope.range)
        if scope.thread is not None:
            on_thread = selection.tree.thread == scope.thread
            selection = selection.reshaped(lambda tree: keep_nodes(tree, on_thread))
        if selection.tree is profile.tree:
            return selection
        active = active_nodes(selection.tree)
        return selection.reshaped(lambda tree: keep_nodes(tree, active))


def _during(snapshot: Snapshot, within: TimeRange) -> Selection:
    profile = snapshot.profile
    is_section = any((section.start_us, section.end_us) == within for section in profile.sections)
    if is_section or within[1] - within[0] > _SHORT_RANGE_US:
        tree = profile.detail.tree_during([within])
        return Selection(profile.functions, tree, note="" if is_section else _FROM_SLICES)
    lanes = map(snapshot.lane, range(len(profile.threads)))
    return Selection(profile.functions, tree_from_timeline(profile.tree, lanes, within), note=_FROM_TIMELINE)


def _apply(step: str, selection: Selection) -> Selection:
    action, _, argument = step.partition(":")
    nodes = selection.tree.function

    def functions_where(test: Callable[[Function], bool]) -> Mask:
        return np.array([test(function) for function in selection.functions], np.bool_)

    if action == "collapse":
        return selection.reshaped(reshape.collapse_recursion)
    if action == "fold":
        library = functions_where(lambda function: function.library)
        return selection.reshaped(lambda tree: reshape.fold(tree, library))
    if action == "hide-namespace":
        chosen = functions_where(lambda function: is_within(namespace_of(function), argument))[nodes]
    else:
        chosen = (selection.keys if action == "focus" else nodes) == int(argument.partition(":")[0])
    change = splice_out if action.startswith("hide") else reshape.focus
    return selection.reshaped(lambda tree: change(tree, chosen))
