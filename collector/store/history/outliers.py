"""Finds the figures in which a run stands out from the runs before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from collector.store.history.summary import Summary

RUNS_CONSIDERED = 20
_RUNS_NEEDED = 3
# About 3.5 standard deviations, in median absolute deviations, which one odd run cannot inflate.
_SPREADS = 5.2
# Per figure: its name, and the least share and amount by which it must differ. Identical runs
# have no spread at all, and without these any difference from them would be flagged.
_FIGURES = {
    "calls": ("calls", 0.10, 10),
    "busy_us": ("busy time", 0.30, 10_000),
    "longest_task_us": ("longest task", 0.30, 10_000),
    "peak_memory_bytes": ("peak memory", 0.10, 1 << 20),
}


@dataclass(frozen=True)
class Outlier:
    figure: str
    value: float
    # The median of the earlier runs.
    usual: float

    def __str__(self) -> str:
        if not self.usual:
            return f"{self.figure} up from 0"
        ratio = self.value / self.usual
        return f"{self.figure} ×{ratio:.1f}" if ratio >= 2 else f"{self.figure} {ratio - 1:+.0%}"


def find_outliers(summary: Summary, earlier: Sequence[Summary]) -> list[Outlier]:
    """`earlier` holds comparable runs, oldest first."""
    outliers = []
    recent = earlier[-RUNS_CONSIDERED:]
    for field, (figure, least_share, least_amount) in _FIGURES.items():
        value = getattr(summary, field)
        values = [known for run in recent if (known := getattr(run, field)) is not None]
        if value is None or len(values) < _RUNS_NEEDED:
            continue
        usual = median(values)
        distance = abs(value - usual)
        is_large = distance > max(least_share * usual, least_amount)
        if is_large and distance > _SPREADS * median(abs(known - usual) for known in values):
            outliers.append(Outlier(figure, value, usual))
    return outliers
