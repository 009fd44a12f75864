"""Questions to ask of a profile."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from collector.analysis.callers import call_edges
from collector.analysis.doubt import is_rough
from collector.analysis.metrics import ALLOCATED, CALL_COUNT, LIVE, TIME, Metric
from collector.analysis.sections import Occurrence, section_tree
from collector.analysis.totals import function_totals
from collector.analysis.transforms import splice_out
from collector.automation.offenders import describe_paths
from collector.capture.filters.lookup import find_functions, matching_functions
from collector.errors import UsageError
from collector.model.profile import Profile
from collector.model.samples import sampled_mask, sampled_nodes
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by
from collector.present.notices import all_notices
from collector.store.folder import Store
from collector.store.reader import open_profile

_FIGURES = {
    "self_ms": TIME,
    "total_ms": TIME,
    "calls": CALL_COUNT,
    "allocated_bytes": ALLOCATED,
    "live_bytes": LIVE,
}


class BudgetExceeded(AssertionError):
    """Its message shows the call paths that spent the budget."""


@dataclass(frozen=True)
class FunctionResult:
    name: str
    calls: int
    resumes: int
    self_ms: float
    total_ms: float
    file: str | None = None
    line: int | None = None
    # With all that it calls. None unless the profile was recorded with `memory`.
    allocated_bytes: int | None = None
    live_bytes: int | None = None
    # Its times come from samples, and `calls` is 0 because they are unknown.
    sampled: bool = False


@dataclass(frozen=True)
class Caller:
    """The calls that `name` made to the function asked about, and the time in them."""

    name: str
    calls: int
    total_ms: float


def load(profile: str | Path, section: str | None = None, occurrence: Occurrence | None = None) -> Results:
    """Read a file, an id in the store, `latest` or `previous`. `occurrence` is one run of the section."""
    opened = open_profile(Store().resolve(str(profile)))
    return Results(opened, section_tree(opened, section, occurrence), section)


class Results:
    """The figures of a profile, or of one section of it. Made by `load` and `Recording.results`.

    A name is a function's full name or, failing that, a filter pattern whose functions are added up.
    One that matches nothing in the whole profile is an error, so that a typo cannot pass a budget.
    """

    def __init__(self, profile: Profile, tree: CallTree, section: str | None) -> None:
        self.complete: bool = profile.info.complete
        self.sections: list[str] = list(dict.fromkeys(event.name for event in profile.sections))
        self.warnings: list[str] = [notice.message for notice in all_notices(profile)]
        self._profile = profile
        self._functions = profile.functions
        self._tree = tree
        self._section = section

    @property
    def calls(self) -> int:
        """Of all functions."""
        return int(self._tree.calls.sum())

    def __contains__(self, name: str) -> bool:
        """Whether it ran."""
        ran = self._tree.calls + self._tree.resumes + self._tree.total_us * self._is_sampled > 0
        return bool((self._matching(name)[self._tree.function] & ran).any())

    def function(self, name: str) -> FunctionResult:
        chosen = self._choose(name)
        tree, nodes = self._tree, chosen[self._tree.function]
        only = self._functions[int(chosen.argmax())] if chosen.sum() == 1 else None
        return FunctionResult(
            name,
            calls=int(tree.calls[nodes].sum()),
            resumes=int(tree.resumes[nodes].sum()),
            self_ms=int(tree.self_us[nodes].sum()) / 1000,
            total_ms=int(tree.total_us[self._outermost(nodes)].sum()) / 1000,
            file=only.file if only else None,
            line=only.line if only else None,
            sampled=bool(sampled_mask(self._functions)[chosen].all()),
            **{name: int(total[self._outermost(nodes)].sum()) for name, total in self._bytes.items()},
        )

    def callers(self, name: str) -> list[Caller]:
        """Most calls first. Calls from outside any recorded function have no caller, and are left out.

        The callers of an exact function are exact too: sampled JavaScript is not among them.
        """
        chosen = self._choose(name)
        is_sampled = sampled_mask(self._functions)[chosen].all()
        edges = call_edges(self._tree if is_sampled else self._exact)
        rows = chosen[edges.callee] & (edges.caller != NO_PARENT) & (edges.calls + edges.total_us > 0)
        sums: dict[str, tuple[int, int]] = {}
        for caller, calls, total_us in zip(
            edges.caller[rows], edges.calls[rows], edges.total_us[rows], strict=True
        ):
            before = sums.get(self._functions[caller].name, (0, 0))
            sums[self._functions[caller].name] = before[0] + int(calls), before[1] + int(total_us)
        callers = [Caller(caller, calls, total_us / 1000) for caller, (calls, total_us) in sums.items()]
        return sorted(callers, key=lambda caller: -caller.calls)

    def top(
        self,
        count: int = 10,
        by: Literal["self_ms", "total_ms", "calls", "allocated_bytes", "live_bytes"] = "self_ms",
    ) -> list[FunctionResult]:
        if by not in _FIGURES:
            raise UsageError(f"There is no figure {by!r} to rank by. Choose from: {', '.join(_FIGURES)}.")
        _FIGURES[by].check(self._profile, option="memory=True")
        tree, functions = self._tree, len(self._functions)
        totals = function_totals(tree, functions)
        memory = {
            name: sum_by(tree.function, total * tree.outermost, functions)
            for name, total in self._bytes.items()
        }
        figure = {"self_ms": totals.self_us, "total_ms": totals.total_us, "calls": totals.calls, **memory}[by]
        ran = np.flatnonzero(totals.calls + totals.resumes + totals.total_us + figure)
        ran = ran[~sampled_mask(self._functions)[ran]] if by == "calls" else ran
        return [
            FunctionResult(
                self._functions[number].name,
                int(totals.calls[number]),
                int(totals.resumes[number]),
                int(totals.self_us[number]) / 1000,
                int(totals.total_us[number]) / 1000,
                self._functions[number].file,
                self._functions[number].line,
                sampled=self._functions[number].sampled,
                **{name: int(column[number]) for name, column in memory.items()},
            )
            for number in ran[np.argsort(-figure[ran], kind="stable")][:count].tolist()
        ]

    def assert_budget(
        self,
        name: str,
        *,
        calls: int | None = None,
        total_ms: float | None = None,
        self_ms: float | None = None,
        allocated_bytes: int | None = None,
        live_bytes: int | None = None,
    ) -> None:
        """Raise `BudgetExceeded` if a figure is over its limit. `calls=0` holds for a name that never ran."""
        __tracebackhide__ = True
        limits = {
            "calls": calls,
            "total_ms": total_ms,
            "self_ms": self_ms,
            "allocated_bytes": allocated_bytes,
            "live_bytes": live_bytes,
        }
        if all(limit is None for limit in limits.values()):
            raise UsageError(
                "A budget needs a limit. Give calls=, total_ms=, self_ms=, allocated_bytes= or live_bytes=."
            )
        for figure in (figure for figure, limit in limits.items() if limit is not None):
            _FIGURES[figure].check(self._profile, option="memory=True")
        if calls == 0 and not self._matching(name).any():
            return
        result = self.function(name)
        if result.sampled and calls is not None:
            raise UsageError(f"{name} is sampled, so its calls are unknown. Give it a budget of total_ms=.")
        tree = self._tree if total_ms is not None or self_ms is not None else self._exact
        nodes = self._choose(name)[tree.function]
        weights = {
            "calls": tree.calls * nodes,
            "total_ms": tree.total_us * self._outermost(nodes, tree),
            "self_ms": tree.self_us * nodes,
            # By the paths that allocated, which may lie far below the function.
            **{name: tree.counts[name] * tree.at_or_below(nodes) for name in self._bytes},
        }
        for figure, limit in limits.items():
            if limit is not None and (spent := getattr(result, figure)) > limit:
                where = f" in section {self._section!r}" if self._section is not None else ""
                metric = _FIGURES[figure]
                paths = describe_paths(tree, self._functions, weights[figure], metric)
                doubt = " (estimated from samples)" * (result.sampled or self._is_estimate(metric, name))
                raise BudgetExceeded(
                    f"{name}{where}: {figure} is {spent:,}{doubt}, over the budget of {limit:,}.\n{paths}"
                )

    @cached_property
    def _is_sampled(self) -> Mask:
        return sampled_nodes(self._tree, self._functions)

    @cached_property
    def _exact(self) -> CallTree:
        return splice_out(self._tree, self._is_sampled)

    @cached_property
    def _bytes(self) -> dict[str, Ints]:
        """For each node, with all that it calls."""
        recorded = (metric for metric in (ALLOCATED, LIVE) if metric.is_in(self._profile))
        return {metric.counter: metric.weighed(self._tree).total_us for metric in recorded}

    def _is_estimate(self, metric: Metric, name: str) -> bool:
        tree, tops = metric.weighed(self._tree), self._outermost(self._choose(name)[self._tree.function])
        return metric.is_sampled and bool(is_rough(tree.total_us[tops].sum(), tree.raw.total_us[tops].sum()))

    def _outermost(self, nodes: Mask, tree: CallTree | None = None) -> Mask:
        outermost: Mask = nodes & (
            (self._tree if tree is None else tree).path_sum(nodes.astype(np.int64)) == 1
        )
        return outermost

    def _matching(self, name: str) -> Mask:
        return matching_functions(self._functions, name)

    def _choose(self, name: str) -> Mask:
        return find_functions(self._functions, name)
