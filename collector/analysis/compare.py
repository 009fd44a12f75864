"""Lays two profiles over each other. Functions match by name, so a rebuild may renumber them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from collector.analysis.libraries import script_module
from collector.analysis.metrics import METRICS, Metric
from collector.analysis.sections import Occurrence, section_tree
from collector.analysis.totals import FunctionTotals, function_totals
from collector.analysis.transforms import merging, splice_out, splicing, without_idle_nodes
from collector.errors import CollectorError, UsageError
from collector.model.counters import Counts
from collector.model.profile import PYTHON, Function, Profile
from collector.model.samples import sampled_mask, sampled_nodes
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

_UNNAMED = re.compile(r"wasm-function\[\d+\]")
# The recording options that decide which calls are counted.
_COUNTING_OPTIONS = ("filters", "native", "builtins", "mute_hot")


@dataclass(frozen=True, eq=False)
class Comparison:
    """`base` and `new` have the same nodes: every call path of either profile, with threads merged.

    Their `function` column indexes `functions`. A path that one profile lacks has zeros there.
    """

    functions: list[Function]
    base: CallTree
    new: CallTree
    warnings: Sequence[str] = ()
    # Both recordings ran to their end.
    is_complete: bool = True

    @cached_property
    def base_totals(self) -> FunctionTotals:
        return function_totals(self.base, len(self.functions))

    @cached_property
    def new_totals(self) -> FunctionTotals:
        return function_totals(self.new, len(self.functions))

    @cached_property
    def added(self) -> Mask:
        """Per function: it ran only in the new profile."""
        return _never_ran(self.base_totals)

    @cached_property
    def removed(self) -> Mask:
        """Per function: it ran only in the base profile."""
        return _never_ran(self.new_totals)

    @cached_property
    def exact(self) -> Comparison:
        """Without sampled functions. Chance decides which one a call is under, so counts go by this."""
        plan = splicing(self.new, sampled_nodes(self.new, self.functions))
        return replace(self, base=plan.of(self.base), new=plan.of(self.new))

    @property
    def calls_changed(self) -> bool:
        return bool((self.exact.base.calls != self.exact.new.calls).any())

    def by_function(self, metric: str) -> tuple[Ints, Ints]:
        """Each function's own figure, before and after. `metric` is a key of METRICS."""
        counter = METRICS[metric].counter
        return self.base_totals.counts[counter], self.new_totals.counts[counter]

    def by_path(self, metric: str) -> tuple[Ints, Ints]:
        """Each node's own figure, before and after."""
        counter = METRICS[metric].counter
        return self.base.counts[counter], self.new.counts[counter]

    def weighed(self, metric: Metric) -> Comparison:
        """With this metric in place of time."""
        return replace(self, base=metric.weighed(self.base), new=metric.weighed(self.new))

    def path_names(self, node: int) -> list[str]:
        return [self.functions[function].marked_name for function in self.new.function[self.new.path(node)]]


def compare_profiles(
    base: Profile, new: Profile, section: str | None = None, occurrence: Occurrence | None = None
) -> Comparison:
    trees = []
    for role, profile in (("base", base), ("new", new)):
        try:
            trees.append(section_tree(profile, section, occurrence))
        except UsageError:
            raise
        except CollectorError as error:
            raise CollectorError(f"Cannot compare the {role} profile. {error}") from error
    if not are_timed_alike(base, new):
        trees = [tree.raw for tree in trees]
    if not _are_sampled_alike(base, new):
        pairs = zip(trees, (base, new), strict=True)
        trees = [splice_out(tree, sampled_nodes(tree, profile.functions)) for tree, profile in pairs]
    comparison = compare_trees(trees[0], under_new_names(base, new).functions, trees[1], new.functions)
    is_complete = base.info.complete and new.info.complete
    return replace(comparison, warnings=comparison_warnings(base, new), is_complete=is_complete)


def check_metric(base: Profile, new: Profile, metric: Metric) -> None:
    metric.check(base, "The base profile")
    metric.check(new, "The new profile")


def compare_trees(
    base: CallTree, base_functions: Sequence[Function], new: CallTree, new_functions: Sequence[Function]
) -> Comparison:
    ids: dict[tuple[str, str, str], int] = {}
    functions: list[Function] = []
    trees = []
    # The new tree goes first, so that a function in both has its current file and line.
    for whole_tree, own_functions in ((new, new_functions), (base, base_functions)):
        tree = without_idle_nodes(whole_tree)
        shared_id = np.zeros(len(own_functions), np.int64)
        for own_id in np.unique(tree.function).tolist():
            shared_id[own_id] = ids.setdefault(identity(own_functions[own_id]), len(ids))
            if len(functions) < len(ids):
                functions.append(own_functions[own_id])
        trees.append(replace(tree, function=shared_id[tree.function]))
    new_tree, base_tree = _on_shared_nodes(*trees)
    return Comparison(functions, base_tree, new_tree)


def under_new_names(base: Profile, new: Profile) -> Profile:
    """If each is a run of one `.py` file, the functions of the base's file are named as if in the new one."""
    old, now = script_module(base), script_module(new)
    if not old or not now or old == now:
        return base
    # One may import the other.
    if any(one.module == now for one in base.functions) or any(one.module == old for one in new.functions):
        return base
    functions = [
        replace(one, name=now + one.name.removeprefix(old), module=now)
        if (one.runtime, one.module) == (PYTHON, old)
        else one
        for one in base.functions
    ]
    return replace(base, functions=functions)


def largest_changes(before: Ints, after: Ints) -> Ints:
    """The positions where the two differ, the largest difference first."""
    changed = np.flatnonzero(before != after)
    change = (after - before)[changed]
    return changed[np.lexsort((-change, -np.abs(change)))]


def _never_ran(totals: FunctionTotals) -> Mask:
    return np.equal(totals.calls + totals.resumes + totals.total_us, 0)


def identity(function: Function) -> tuple[str, str, str]:
    """Equal for the same function in two profiles."""
    # A number names a function only within its module. Real names leave the module out,
    # because bundlers put a hash of the content into its file name.
    return (
        function.runtime,
        function.marked_name,
        function.module if _UNNAMED.fullmatch(function.name) else "",
    )


def _on_shared_nodes(first: CallTree, second: CallTree) -> tuple[CallTree, CallTree]:
    moved = np.where(second.parent == NO_PARENT, NO_PARENT, second.parent + len(first))
    parent = np.concatenate([first.parent, moved])
    function = np.concatenate([first.function, second.function])

    # One thread, because which worker gets a job differs from run to run.
    both = CallTree(parent, function, np.zeros_like(parent), Counts(len(parent)))
    plan = merging(both)

    def merged(tree: CallTree, padding: tuple[int, int]) -> CallTree:
        return plan.of(both.with_counts(tree.counts.map(lambda column: np.pad(column, padding))))

    return merged(first, (0, len(second))), merged(second, (len(first), 0))


def comparison_warnings(base: Profile, new: Profile) -> list[str]:
    """Why two profiles may differ although the app does not."""
    warnings = [
        f"The {role} profile is incomplete, so its figures are too low. Record it again."
        for role, profile in (("base", base), ("new", new))
        if not profile.info.complete
    ]
    before, after = base.info.options, new.info.options
    if differing := [name for name in _COUNTING_OPTIONS if before.get(name) != after.get(name)]:
        warnings.append(
            f"The profiles were recorded with different options ({', '.join(differing)}), "
            "so they count different calls. Record both alike."
        )
    if bool(before.get("memory")) != bool(after.get("memory")):
        warnings.append(
            "Only one of the profiles was recorded with --memory, which slows the code that allocates. "
            "To compare times, record both alike."
        )
    if not are_timed_alike(base, new):
        warnings.append(
            "Only one of the profiles holds a measurement of the probes' cost, so both are compared by their "
            "raw times. Record the other again."
        )
    if not _are_sampled_alike(base, new):
        warnings.append(
            "JavaScript was sampled in only one of the profiles, so it is left out of both. "
            "To compare it too, record both alike."
        )
    if under_new_names(base, new) is not base:
        warnings.append(
            "The profiles ran different scripts, whose functions are matched by the rest of their names."
        )
    unnamed_before, unnamed_after = _unnamed_modules(base), _unnamed_modules(new)
    if unnamed_before != unnamed_after:
        warnings.append(
            "A wasm module without function names differs between the profiles, and its functions can "
            "only be matched by number. Name them in both profiles with `collector symbolize`."
        )
    return warnings


def are_timed_alike(base: Profile, new: Profile) -> bool:
    return (base.overhead is None) == (new.overhead is None)


def _are_sampled_alike(base: Profile, new: Profile) -> bool:
    """An imported profile is all samples, and without them would be nothing."""
    one, other = (sampled_mask(profile.functions) for profile in (base, new))
    if (len(one) and one.all()) or (len(other) and other.all()) or one.any() == other.any():
        return True
    return bool(base.info.options.get("js")) == bool(new.info.options.get("js"))


def _unnamed_modules(profile: Profile) -> set[str | None]:
    return {function.module_hash for function in profile.functions if _UNNAMED.fullmatch(function.name)}
