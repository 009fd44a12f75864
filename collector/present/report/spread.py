"""Prints the medians and spread of several runs of one app."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from collector.analysis.totals import function_totals
from collector.base.units import format_duration
from collector.model.profile import Profile
from collector.model.tree import Ints
from collector.present.report.figures import UNKNOWN_CALLS
from collector.present.terminal import printable

_FUNCTIONS_SHOWN = 15


def median_run(profiles: Sequence[Profile]) -> int:
    """The position of the run with the median running time."""
    order = np.argsort([int(profile.tree.self_us.sum()) for profile in profiles], kind="stable")
    return int(order[(len(profiles) - 1) // 2])


def print_spread(profiles: Sequence[Profile]) -> None:
    # Per function name: a column per run, with rows for calls and own time.
    figures: dict[str, Ints] = {}
    for run, profile in enumerate(profiles):
        totals = function_totals(profile.tree, len(profile.functions))
        for function, calls, self_us in zip(profile.functions, totals.calls, totals.self_us, strict=True):
            figures.setdefault(function.marked_name, np.zeros((2, len(profiles)), np.int64))[:, run] += (
                calls,
                self_us,
            )
    varying = sum(bool(np.ptp(rows[0])) for rows in figures.values())
    verdict = f"call counts differ for {varying:,} functions" if varying else "call counts are identical"
    print(f"\n{len(profiles)} runs: {verdict}")
    print(f"{'median own':>10}  {'lowest to highest':>22}  {'median calls':>13}  function")
    _print_row("(all functions)", sum(figures.values(), np.zeros((2, len(profiles)), np.int64)))
    for name in sorted(figures, key=lambda name: -np.median(figures[name][1]))[:_FUNCTIONS_SHOWN]:
        _print_row(name, figures[name])


def _print_row(name: str, rows: Ints) -> None:
    calls, self_us = rows
    spread = f"{format_duration(self_us.min())} to {format_duration(self_us.max())}"
    median_calls = (
        f"{np.median(calls):,.0f}" if calls.any() or not name.endswith("(sampled)") else UNKNOWN_CALLS
    )
    varies = f"  ({calls.min():,} to {calls.max():,} calls)" if np.ptp(calls) else ""
    print(
        f"{format_duration(int(np.median(self_us))):>10}  {spread:>22}  {median_calls:>13}  "
        f"{printable(name)}{varies}"
    )
