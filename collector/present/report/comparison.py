"""A comparison in words and tables, for the text and Markdown layouts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, islice

import numpy as np

from collector.analysis.compare import Comparison, largest_changes
from collector.analysis.compare_gate import Breach, Verdict
from collector.analysis.compare_lines import LineChange, LineComparison
from collector.analysis.compare_memory import MemoryChanges, find_memory_changes
from collector.analysis.compare_verdict import Changes, find_changes
from collector.analysis.doubt import is_rough
from collector.analysis.metrics import METRICS, TIME, Metric
from collector.analysis.sections import Occurrence, run_label
from collector.analysis.source_diff import DiffLine, source_diff
from collector.analysis.totals import FunctionTotals
from collector.model.profile import Function, Profile
from collector.model.tree import CallTree, Mask
from collector.present.report.blocks import counted
from collector.present.report.line_changes import line_change_rows
from collector.present.report.memory_verdict import memory_verdict_lines
from collector.present.report.verdict import verdict_lines

VIEWS = ("function", "path")
FIGURE_COLUMNS = range(4)

_FRAMES_SHOWN = 5
_BREACHES_SHOWN = 10
_COMMIT_LENGTH = 7
_DIFFS_SHOWN, _DIFFS_TRIED = 3, 20

# Sets the app's own text apart from ours, in whatever way the format needs.
Quote = Callable[[str], str]


@dataclass(frozen=True)
class Table:
    # The first row holds the headings.
    rows: list[tuple[str, ...]]
    left_out: int


@dataclass(frozen=True)
class Report:
    base: Profile
    new: Profile
    comparison: Comparison
    # A key of METRICS.
    metric: str
    section: str | None = None
    verdict: Verdict | None = None
    occurrence: Occurrence | None = None
    with_source: bool = True

    @cached_property
    def changes(self) -> Changes:
        return find_changes(self.comparison)

    @property
    def paths(self) -> Comparison:
        """The one whose call paths are listed."""
        return self.comparison if self.metric == TIME.name else self.comparison.exact

    @cached_property
    def memory_changes(self) -> MemoryChanges | None:
        metric = METRICS[self.metric]
        return find_memory_changes(self.comparison, metric) if metric.is_memory else None

    def summary(self, quote: Quote) -> list[str]:
        """The verdict on the metric if that is of memory, else on both calls and time; then its details."""
        if self.memory_changes:
            return memory_verdict_lines(self.comparison, self.memory_changes, quote)
        return verdict_lines(self.comparison, quote, self.changes)

    @cached_property
    def diffs(self) -> list[tuple[Function, list[DiffLine]]]:
        """The edits to the functions that changed most, in time or in calls, and to their callers."""
        if not self.with_source:
            return []
        comparison, tree = self.comparison.exact, self.comparison.exact.new
        # Where calls multiply, the edit is most often in a caller whose own count is the same.
        paths = largest_changes(*comparison.by_path("calls"))[:_DIFFS_TRIED].tolist()
        on_paths = (tree.function[tree.path(node)[: -_FRAMES_SHOWN - 1 : -1]].tolist() for node in paths)
        suspects = list(dict.fromkeys(chain(self._changed_functions, *on_paths)))[:_DIFFS_TRIED]
        functions = [comparison.functions[number] for number in suspects]
        edited = [(one, lines) for one in functions if (lines := source_diff(self.base, self.new, one))]
        # A module's text is its whole file, which would repeat its functions' edits.
        inner = [(one, lines) for one, lines in edited if not one.name.endswith("<module>")]
        return (inner or edited)[:_DIFFS_SHOWN]

    @property
    def line_metric(self) -> Metric:
        return self.memory_changes.metric if self.memory_changes else TIME

    @cached_property
    def line_changes(self) -> dict[int, list[LineChange]]:
        """By id, for the functions that changed most and have lines in both profiles."""
        if not (changed := self._changed_functions[:_DIFFS_TRIED]):
            return {}
        lines = LineComparison(self.base, self.new, self.line_metric, self.section, self.occurrence)
        found = ((number, lines.of(self.comparison.functions[number])) for number in changed)
        return dict(
            islice(((number, some) for number, some in found if some and some[0].change), _DIFFS_SHOWN)
        )

    def line_tables(self, quote: Quote) -> Iterator[Table]:
        for number, changes in self.line_changes.items():
            subject = f"Line of {quote(self.comparison.functions[number].name)}"
            yield Table(
                line_change_rows(changes, self.line_metric, subject, quote if self.with_source else None), 0
            )

    @property
    def _changed_functions(self) -> list[int]:
        return list((self.memory_changes or self.changes).functions)

    def headline(self, quote: Quote) -> str:
        before, after = (int(column.sum()) for column in self.comparison.by_function(self.metric))
        scope = "" if self.section is None else f" in {quote(self.section)}{run_label(self.occurrence)}"
        is_estimate = self.memory_changes is not None and self.memory_changes.total.is_estimate
        movement = self._movement(before, after) + ", estimated" * is_estimate
        return f"{METRICS[self.metric].title}{scope}: {movement}"

    def sides(self, quote: Quote) -> Iterator[str]:
        for role, info in (("Base", self.base.info), ("New", self.new.info)):
            facts = (info.id, info.label, (info.commit or "")[:_COMMIT_LENGTH])
            yield f"{role}: {', '.join(quote(fact) for fact in facts if fact)}"

    def tables(self, views: Sequence[str], top: int, quote: Quote) -> Iterator[Table]:
        """The `top` largest changes in each view; 0 means all."""
        comparison = self.paths
        subject = "Own time" if self.metric == TIME.name else METRICS[self.metric].title
        for view in views:
            by_path = view == "path"
            before, after = (comparison.by_path if by_path else comparison.by_function)(self.metric)
            changed = largest_changes(before, after)
            shown, is_estimate = changed[: top or None].tolist(), self._estimates(by_path)
            rows: list[tuple[str, ...]] = [
                (subject, "%", "Base", "New", "Call path" if by_path else "Function")
            ]
            for place in shown:
                name = self._path(place, quote) if by_path else quote(comparison.functions[place].marked_name)
                rows.append((*self._figures(int(before[place]), int(after[place]), is_estimate[place]), name))
            if shown:
                yield Table(rows, len(changed) - len(shown))

    def gate(self, quote: Quote) -> tuple[str, list[str]] | None:
        """The outcome, and the reasons for a failure."""
        if (verdict := self.verdict) is None:
            return None
        limit = f"{float(verdict.limit * 100):g}%"
        if verdict.passed:
            floor = (
                counted(verdict.min_change, "call")
                if self.metric == "calls"
                else self._amount(verdict.min_change)
            )
            text = f"Gate passed: nothing grew by more than {limit} (for a function, and by {floor} or more)."
            changes = (self.changes.total, *self.changes.functions.values())
            if self.metric == "calls" and any(one.direction > 0 for one in changes):
                text += " It judges only calls; to gate on time, add --metric time."
            return text, []
        reasons = [verdict.objection] if verdict.objection else []
        reasons += [self._breach(breach, quote) for breach in verdict.breaches[:_BREACHES_SHOWN]]
        if len(verdict.breaches) > _BREACHES_SHOWN:
            reasons.append(f"and {len(verdict.breaches) - _BREACHES_SHOWN:,} more")
        return f"Gate failed (limit {limit}):", reasons

    def _estimates(self, by_path: bool) -> Mask:
        """For each node or function: either side's bytes are known only from samples."""
        metric = METRICS[self.metric]
        if not metric.is_sampled:
            return np.zeros(len(self.paths.new if by_path else self.comparison.functions), np.bool_)
        weighed = self.paths.weighed(metric)
        sides: tuple[CallTree | FunctionTotals, ...] = (
            (weighed.base, weighed.new) if by_path else (weighed.base_totals, weighed.new_totals)
        )
        return np.asarray(np.any([is_rough(side.self_us, side.raw.self_us) for side in sides], axis=0))

    def _breach(self, breach: Breach, quote: Quote) -> str:
        subjects = {"total": "The total", "added": "New functions, against those that went away"}
        subject = subjects.get(breach.kind) or quote(breach.name or "")
        return f"{subject}: {self._movement(breach.before, breach.after)}"

    def _path(self, node: int, quote: Quote) -> str:
        """Its innermost frames, with direct recursion written once."""
        frames = [(name, len(list(run))) for name, run in groupby(self.paths.path_names(node))]
        shown = [quote(name) + (f" ×{count}" if count > 1 else "") for name, count in frames[-_FRAMES_SHOWN:]]
        hidden = sum(count for _, count in frames[:-_FRAMES_SHOWN])
        return " › ".join([f"({hidden:,} more)", *shown] if hidden else shown)

    def _movement(self, before: int, after: int) -> str:
        change, percent, base, new = self._figures(before, after)
        return f"{base}, unchanged" if before == after else f"{base} → {new} ({change}, {percent})"

    def _figures(self, before: int, after: int, is_estimate: bool = False) -> tuple[str, str, str, str]:
        change = ("+" if after >= before else "-") + self._amount(abs(after - before), is_estimate)
        percent = "new" if not before else f"{(after - before) / before:+,.1%}"
        return change, percent, self._amount(before, is_estimate), self._amount(after, is_estimate)

    def _amount(self, value: int, is_estimate: bool = False) -> str:
        return METRICS[self.metric].format(value, is_estimate)
