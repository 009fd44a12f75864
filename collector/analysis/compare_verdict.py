"""Tells a change in time from the noise between two runs. docs/compare.md gives the rule."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from collector.analysis.compare import Comparison, largest_changes
from collector.analysis.libraries import folds_by_default, library_mask
from collector.analysis.reshape import charging
from collector.analysis.totals import FunctionTotals, function_totals
from collector.model.samples import sampled_mask
from collector.model.tree import Mask

_TOTAL_FACTOR, _FUNCTION_FACTOR = 1.3, 2.0
# One garbage collection or descheduling is this long, and lands on any function.
_LEAST_US = 10_000
_LEAST_SHARE = 0.03
# The probes' measured cost is taken to be off by up to this much.
_CORRECTION_DOUBT = 0.25
# So many functions, of at least this time and with unchanged calls, show the speed of the machine.
_WITNESSES, _WITNESS_US = 8, 500


@dataclass(frozen=True)
class Change:
    base_calls: int
    new_calls: int
    base_us: int
    new_us: int
    # The times differ by more than noise.
    is_real: bool

    @property
    def direction(self) -> int:
        """1 if it is slower, -1 if faster, and 0 if it is noise."""
        return (1 if self.new_us > self.base_us else -1) * self.is_real


@dataclass(frozen=True)
class Changes:
    total: Change
    # By id, the functions whose own time changed by more than noise, the largest change first.
    functions: dict[int, Change]
    # How much longer the functions with unchanged calls took, by their median. 1 if there are too few.
    drift: float
    # A function's time here holds that of the library code which it calls.
    is_charged: bool


def find_changes(comparison: Comparison) -> Changes:
    drift, library = _drift(comparison), library_mask(comparison.functions)
    old, now, is_charged = charged_totals(comparison)
    probes = np.maximum(old.raw.self_us - old.self_us, now.raw.self_us - now.self_us).clip(0)
    before, after = int(old.self_us.sum()), int(now.self_us.sum())
    # A runtime's start can dwarf the app, and must not hide a change in it.
    of_app = min(int(old.self_us[~library].sum()), int(now.self_us[~library].sum()))
    least = np.maximum(_LEAST_US, _LEAST_SHARE * np.where(library, min(before, after), of_app))
    floor = np.maximum(least, _CORRECTION_DOUBT * probes)
    is_real = _differ(old.self_us, now.self_us, _FUNCTION_FACTOR, floor, drift)
    changed = largest_changes(old.self_us, now.self_us)
    total_floor = max(_LEAST_US, _CORRECTION_DOUBT * int(probes.sum()))
    total = Change(
        int(comparison.base.calls.sum()),
        int(comparison.new.calls.sum()),
        before,
        after,
        bool(_differ(before, after, _TOTAL_FACTOR, total_floor, drift)),
    )
    of_functions = {
        n: Change(int(old.calls[n]), int(now.calls[n]), int(old.self_us[n]), int(now.self_us[n]), True)
        for n in changed[is_real[changed]].tolist()
    }
    return Changes(total, of_functions, drift, is_charged)


def charged_totals(comparison: Comparison) -> tuple[FunctionTotals, FunctionTotals, bool]:
    """Before and after, and whether the app's functions are charged for the library code that they call."""
    base, new, functions = comparison.base, comparison.new, comparison.functions
    if is_charged := any(folds_by_default(tree, functions) for tree in (base, new)):
        plan = charging(new, library_mask(functions))
        base, new = plan.of(base), plan.of(new)
    return function_totals(base, len(functions)), function_totals(new, len(functions)), is_charged


def _differ(before: ArrayLike, after: ArrayLike, factor: float, floor: ArrayLike, drift: float) -> Mask:
    """Both as they are, and with the machine's speed taken out."""
    low, high = np.multiply(before, min(drift, 1)), np.multiply(before, max(drift, 1))
    grew = np.greater(after, np.maximum(high * factor, high + floor))
    return np.asarray(grew | np.less(after, np.minimum(low / factor, low - floor)))


def _drift(comparison: Comparison) -> float:
    old, now = comparison.base_totals, comparison.new_totals
    same = (old.calls == now.calls) & (np.minimum(old.self_us, now.self_us) >= _WITNESS_US)
    same &= ~sampled_mask(comparison.functions)
    return float(np.median(now.self_us[same] / old.self_us[same])) if same.sum() >= _WITNESSES else 1.0
