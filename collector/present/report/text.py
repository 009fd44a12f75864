"""Prints a profile in the terminal."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from rich.text import Text

from collector.analysis.bottom_up import bottom_up
from collector.analysis.doubt import ROUGH_OWN, ROUGH_TOTAL, roughness
from collector.analysis.totals import function_totals
from collector.analysis.transforms import without_idle_nodes
from collector.base.units import format_duration
from collector.model.profile import Function, Profile
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.present.notices import all_notices
from collector.present.report.outline import Row, app_code_below, fold_libraries, fold_recursion, outline
from collector.present.terminal import out, print_warning, printable
from collector.present.trust import times_notice
from collector.symbols.coverage import name_coverage

_HOTTEST_MIN_PERCENT = 2
_HOTTEST_ROWS = 40
_CALLER_LEVELS = 6
_SECTIONS_LISTED = 8
_NO_APP_CODE = "start-up, and library code that the app did not call"
_RAW_TIMES = "These times are raw: they include the probes' cost. Without --raw they are corrected."
_HEAT = ((0.5, "bold red"), (0.2, "yellow"), (0.05, "green"), (0, "dim"))


@dataclass(frozen=True)
class Layout:
    view: str = "tree"
    fold: bool = True
    min_percent: float = 0.5
    max_rows: int | None = None
    raw: bool = False


def print_hottest_paths(profile: Profile) -> None:
    print_report(profile, profile.tree, Layout(min_percent=_HOTTEST_MIN_PERCENT, max_rows=_HOTTEST_ROWS))


def print_report(profile: Profile, tree: CallTree, layout: Layout, section: str | None = None) -> None:
    tree = without_idle_nodes(tree.raw if layout.raw else tree)
    _print_heading(profile, tree, section)
    if not len(tree):
        _line(Text("No calls were recorded. Check the filters, and that the app ran while recording."))
    else:
        _Table(profile, tree, layout).print()
        note = _RAW_TIMES if layout.raw and profile.overhead else times_notice(profile).message
        _line(Text())
        _paragraph(Text(printable(note), "dim"))
    for notice in all_notices(profile):
        print_warning(notice.message)


def _print_heading(profile: Profile, tree: CallTree, section: str | None) -> None:
    info = profile.info
    title = " · ".join(filter(None, [info.label, str(info.options.get("target") or info.url), section]))
    _line(Text.assemble((printable(title), "bold"), (f"  {printable(info.id)}", "dim")))
    facts = [
        f"{int(tree.calls.sum()):,} calls",
        f"{format_duration(tree.self_us.sum())} running"
        + ("" if section else f" of {format_duration(info.duration_us)} recorded"),
        f"{info.clock} clock",
    ]
    if profile.modules:
        facts.append(f"{name_coverage(profile).named_share:.0%} of the time named")
    heading = Text(printable(" · ".join(facts)))
    if not info.complete:
        heading.append(printable(f" · incomplete ({info.end_reason or 'not ended'})"), "bold yellow")
    _line(heading)
    if not section and (names := list(dict.fromkeys(event.name for event in profile.sections))):
        more = f", and {len(names) - _SECTIONS_LISTED} more" if len(names) > _SECTIONS_LISTED else ""
        _line(Text(printable(f"Sections: {', '.join(map(repr, names[:_SECTIONS_LISTED]))}{more}"), "dim"))
    _line(Text())


class _Table:
    def __init__(self, profile: Profile, tree: CallTree, layout: Layout) -> None:
        self._profile = profile
        self._tree = tree
        self._layout = layout
        self._running_us = max(1, int(tree.self_us.sum()))
        self._min_us = self._running_us * layout.min_percent / 100 if tree.self_us.any() else 0
        self._calls_width = max(5, len(f"{int(tree.calls.sum()):,}"))

    def print(self) -> None:
        _line(Text(f"{'total':>9} {'':>6} {'own':>9}  {'calls':>{self._calls_width}}  function", "dim"))
        {"tree": self._print_tree, "bottom-up": self._print_bottom_up, "flat": self._print_flat}[
            self._layout.view
        ]()

    def _print_tree(self) -> None:
        tree = self._tree
        if self._layout.fold:
            tree = fold_recursion(fold_libraries(tree, self._profile.functions))
        is_root = tree.parent == NO_PARENT
        has_app_code = app_code_below(tree, self._profile.functions)
        aside = is_root & ~has_app_code & (self._layout.fold and has_app_code.any())
        # A runtime's start-up can dwarf the app, and must not push the app's rows under the threshold.
        min_us = self._min_us * tree.total_us[is_root & ~aside].sum() / self._running_us
        threads = np.unique(tree.thread).tolist()
        for thread in threads:
            if len(threads) > 1:
                _line(Text(printable(self._profile.threads[thread].name), "bold underline"))
            in_thread = is_root & (tree.thread == thread)
            self._print_outline(tree, np.flatnonzero(in_thread & ~aside).tolist(), tree.total_us, min_us)
            if (in_thread & aside).any():
                self._print_summary_row(int(tree.total_us[in_thread & aside].sum()), _NO_APP_CODE)
        if len(tree) < len(self._tree):
            note = "Library calls and recursion are folded. `collector report --all` shows every frame."
            _line(Text(f"\n{note}", "dim"))

    def _print_bottom_up(self) -> None:
        depth = _CALLER_LEVELS if self._layout.fold else 100
        inverted = bottom_up(self._tree, min_total_us=self._min_us, max_depth=depth, max_nodes=200_000)
        roots = np.flatnonzero(inverted.parent == NO_PARENT).tolist()
        self._print_outline(inverted, roots, inverted.self_us, self._min_us)

    def _print_outline(self, tree: CallTree, roots: list[int], weight: Ints, min_us: float) -> None:
        if self._layout.max_rows is not None and len(tree) > self._layout.max_rows:
            min_us = max(min_us, int(np.sort(weight)[-self._layout.max_rows]))
        rough = roughness(tree)
        for row in outline(tree, roots, weight, min_us):
            self._print_outline_row(tree, rough, row)

    def _print_outline_row(self, tree: CallTree, rough: Ints, row: Row) -> None:
        if row.node is None:
            self._print_summary_row(row.weight_us, f"{row.guides}{row.hidden_count} smaller")
            return
        function = self._profile.functions[tree.function[row.node]]
        counts = (tree.total_us, tree.self_us, tree.calls, tree.resumes, rough)
        self._print_row(function, row.guides, row.weight_us, *(int(column[row.node]) for column in counts))

    def _print_summary_row(self, total_us: int, text: str) -> None:
        figures = f"{format_duration(total_us):>9} {total_us / self._running_us:>6.1%}"
        _line(Text(f"{figures} {'':>9}  {'':>{self._calls_width}}  {text}", "dim"))

    def _print_flat(self) -> None:
        totals = function_totals(self._tree, len(self._profile.functions))
        ran = np.unique(self._tree.function)
        ranked = ran[np.lexsort((-totals.calls[ran], -totals.total_us[ran], -totals.self_us[ran]))]
        shown = ranked[totals.total_us[ranked] >= self._min_us]
        counts = (
            totals.self_us,
            totals.total_us,
            totals.self_us,
            totals.calls,
            totals.resumes,
            roughness(totals),
        )
        for number in shown.tolist():
            self._print_row(self._profile.functions[number], "", *(int(column[number]) for column in counts))
        if len(shown) < len(ran):
            _line(
                Text(f"\n{len(ran) - len(shown):,} smaller functions are left out. --all shows them.", "dim")
            )

    def _print_row(
        self,
        function: Function,
        guides: str,
        weight_us: int,
        total_us: int,
        own_us: int,
        calls: int,
        resumes: int,
        rough: int,
    ) -> None:
        share = weight_us / self._running_us
        heat = next(style for floor, style in _HEAT if share >= floor)
        _line(
            Text.assemble(
                (f"{_time(total_us, rough & ROUGH_TOTAL):>9} {share:>6.1%} ", heat),
                f"{_time(own_us, rough & ROUGH_OWN):>9}  {calls:>{self._calls_width},}  ",
                (guides, "dim"),
                (printable(function.name), "dim" if function.library else "bold"),
                (f"  +{resumes:,} resumed" if resumes else "", "cyan"),
                (printable(_position(function)), "dim"),
            )
        )


def _time(microseconds: int, is_rough: int) -> str:
    return ("~" if is_rough else "") + format_duration(microseconds)


def _position(function: Function) -> str:
    if not function.file or function.library:
        return ""
    return f"  {PurePosixPath(function.file).name}" + (f":{function.line}" if function.line else "")


def _line(text: Text) -> None:
    if out.is_terminal:
        out.print(text, no_wrap=True, overflow="ellipsis")
    else:
        print(text.plain)


def _paragraph(text: Text) -> None:
    if out.is_terminal:
        out.print(text)
    else:
        print(text.plain)
