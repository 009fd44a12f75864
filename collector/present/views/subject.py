"""Applies a scope to a profile, or to two that are compared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from collector.analysis.compare import Comparison, compare_profiles, identity
from collector.analysis.sections import section_ranges, section_tree
from collector.analysis.time_range import range_tree
from collector.analysis.transforms import active_nodes, keeping
from collector.analysis.unprofiled import unprofiled_during, unprofiled_in
from collector.errors import UsageError
from collector.model.profile import Profile
from collector.model.timeline import TimeRange
from collector.present.trust import memory_note
from collector.present.views.question import Scope
from collector.present.views.selection import Selection
from collector.present.views.snapshot import Snapshot
from collector.present.views.steps import apply_step
from collector.runtimes.registry import namespace_of

T = TypeVar("T")

_CUT_MEMORY = "Bytes from within about 100 ms of the ends of this range may be missing. A section is exact."


@dataclass(frozen=True)
class Subject:
    """A profile, perhaps with an earlier one to compare it with."""

    snapshot: Snapshot
    base: Snapshot | None = None
    # Functions are numbered as if the two had each other's roles, so that a swap keeps the user's place.
    swapped: bool = False
    # Otherwise no answer quotes the source.
    with_source: bool = True

    @property
    def profiles(self) -> list[Profile]:
        return [snapshot.profile for snapshot in (self.snapshot, self.base) if snapshot]

    def remember(self, name: str, scope: Scope, compute: Callable[[], T]) -> T:
        other = self.base and (self.base.profile.info.id, self.base.version, self.swapped)
        return self.snapshot.remember((name, scope, other), compute)

    def select(self, scope: Scope) -> Selection:
        """With every library frame in it."""
        plain = replace(scope, steps=(), libraries=None)
        selection = narrowed = self.remember("selection", plain, lambda: self._narrow(plain))
        for count, step in enumerate(scope.steps, 1):
            so_far = replace(plain, steps=scope.steps[:count])
            selection = self.remember(
                "selection", so_far, partial(apply_step, step, selection, narrowed.tree)
            )
        return selection

    def folds(self, scope: Scope) -> bool:
        return self.select(scope).folds_by_default if scope.libraries is None else scope.libraries == "folded"

    def paths(self, scope: Scope) -> Selection:
        return self.select(scope).folded if self.folds(scope) else self.select(scope)

    def ranked(self, scope: Scope) -> Selection:
        return self.select(scope).charged if self.folds(scope) else self.select(scope)

    def ranges(self, scope: Scope) -> list[TimeRange]:
        """The times that it picks. None means all."""
        if scope.range is not None:
            return [scope.range]
        profile = self.snapshot.profile
        return [] if scope.section is None else section_ranges(profile, scope.section, scope.occurrence)

    def namespaces(self, scope: Scope) -> list[str]:
        """Of each function."""
        if self.base:
            return list(map(namespace_of, self.comparison(scope).functions))
        return self.remember(
            "namespaces", Scope(), lambda: list(map(namespace_of, self.profiles[0].functions))
        )

    def comparison(self, scope: Scope) -> Comparison:
        """It heeds only the section."""
        if self.base is None:
            raise UsageError("This view needs two profiles. Pick them on the home page.")
        section = Scope(section=scope.section, occurrence=scope.occurrence)
        return self.remember("comparison", section, lambda: self._compare(section))

    def _compare(self, scope: Scope) -> Comparison:
        new, base = self.profiles
        compared = compare_profiles(base, new, scope.section, scope.occurrence)
        if not self.swapped:
            return compared
        reversed_ = compare_profiles(new, base, scope.section, scope.occurrence)
        ids = {identity(function): number for number, function in enumerate(reversed_.functions)}
        renumbered = np.array([ids[identity(function)] for function in compared.functions], np.int64)
        function = renumbered[compared.new.function]
        return replace(
            compared,
            functions=[compared.functions[number] for number in np.argsort(renumbered).tolist()],
            base=replace(compared.base, function=function),
            new=replace(compared.new, function=function),
        )

    def _weighed(self, scope: Scope) -> Selection:
        metric = scope.metric
        for profile in self.profiles:
            metric.check(profile)
        timed = self.select(replace(scope, raw=False, measure=None))
        return replace(
            timed,
            tree=metric.weighed(timed.tree),
            base=None if timed.base is None else metric.weighed(timed.base),
            notes=(memory_note(metric, is_narrowed=scope.section is not None or scope.range is not None),),
            warnings=(*timed.warnings, *[_CUT_MEMORY] * (scope.range is not None)),
            metric=metric,
            unprofiled_us=0,
        )

    def _narrow(self, scope: Scope) -> Selection:
        if scope.measure:
            return self._weighed(scope)
        if scope.raw:
            corrected = self.select(replace(scope, raw=False))
            base = None if corrected.base is None else corrected.base.raw
            return replace(corrected, tree=corrected.tree.raw, base=base)
        if self.base is not None:
            compared = self.comparison(scope)
            return Selection(
                compared.functions, compared.new, compared.base, warnings=tuple(compared.warnings)
            )
        profile = self.snapshot.profile
        if scope.range is None:
            selection = Selection(profile.functions, section_tree(profile, scope.section, scope.occurrence))
            unprofiled = unprofiled_in(profile, scope.section, scope.occurrence)
        else:
            unprofiled = unprofiled_during(profile, [scope.range])
            found = range_tree(profile, scope.range)
            warnings = (found.note,) if found.note else ()
            selection = Selection(
                profile.functions, found.tree, warnings=warnings, is_lower_bound=found.is_lower_bound
            )
        on_thread = slice(None) if scope.thread is None else slice(scope.thread, scope.thread + 1)
        selection = replace(selection, unprofiled_us=int(unprofiled[on_thread].sum()))
        if selection.tree is profile.tree and scope.thread is None:
            return selection
        kept = active_nodes(selection.tree)
        if scope.thread is not None:
            kept &= selection.tree.thread == scope.thread
        return selection if kept.all() else selection.regrouped(keeping(selection.tree, kept))
