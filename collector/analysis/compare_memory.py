"""Tells a change in memory from the noise between two runs. docs/compare.md gives the rule."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from collector.analysis.compare import Comparison, largest_changes
from collector.analysis.compare_verdict import charged_totals
from collector.analysis.doubt import is_rough
from collector.analysis.metrics import Metric
from collector.model.tree import Mask

# Sampling, and when the garbage collector ran, move a figure by this much.
_FACTOR = 1.1
_LEAST_BYTES = 100_000


@dataclass(frozen=True)
class ByteChange:
    before: int
    after: int
    is_estimate: bool
    is_real: bool

    @property
    def direction(self) -> int:
        """0 if it is noise."""
        return (1 if self.after > self.before else -1) * self.is_real


@dataclass(frozen=True)
class MemoryChanges:
    metric: Metric
    total: ByteChange
    # By id, the functions whose bytes changed by more than noise, the largest change first.
    functions: dict[int, ByteChange]
    # A function's bytes here hold those of the library code which it calls.
    is_charged: bool


def find_memory_changes(comparison: Comparison, metric: Metric) -> MemoryChanges:
    old, now, is_charged = charged_totals(comparison.weighed(metric))

    def change(rows: int | slice) -> ByteChange:
        before, after, *raw = (int(np.sum(form.self_us[rows])) for form in (old, now, old.raw, now.raw))
        return ByteChange(
            before, after, bool(is_rough([before, after], raw).any()), bool(_differ(before, after))
        )

    changed = largest_changes(old.self_us, now.self_us)
    real = changed[_differ(old.self_us, now.self_us)[changed]].tolist()
    return MemoryChanges(metric, change(slice(None)), {number: change(number) for number in real}, is_charged)


def _differ(before: ArrayLike, after: ArrayLike) -> Mask:
    low, high = np.minimum(before, after), np.maximum(before, after)
    return np.asarray(high > np.maximum(low * _FACTOR, low + _LEAST_BYTES))
