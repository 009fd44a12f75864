"""Decides whether a comparison fails a build."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from collector.analysis.compare import Comparison, largest_changes
from collector.analysis.metrics import METRICS, TIME
from collector.model.profile import SAMPLED, ProfileInfo
from collector.model.samples import sampled_mask

# Of the base's total. Without such a floor, a function going from 1 call to 2 would fail any gate.
_MIN_CHANGE_SHARE = {"count": Fraction(1, 100), "time": Fraction(5, 100), "bytes": Fraction(1, 100)}


@dataclass(frozen=True)
class Breach:
    """`kind` is total, function or added. Only a function has a name."""

    kind: str
    name: str | None
    before: int
    after: int


@dataclass(frozen=True)
class Verdict:
    limit: Fraction
    # In calls, microseconds or bytes: the least growth that counts against less than the total.
    min_change: int
    breaches: list[Breach]
    # Why the new profile proves nothing, however low its figures are.
    objection: str | None

    @property
    def passed(self) -> bool:
        return not self.breaches and not self.objection


def judge(
    comparison: Comparison,
    new: ProfileInfo,
    metric: str,
    limit: Fraction,
    min_change: int | Fraction | None,
) -> Verdict:
    """`min_change` is an amount, or as a Fraction a share of the base's total."""
    before, after = comparison.by_function(metric)
    total = Breach("total", None, int(before.sum()), int(after.sum()))
    floor = _MIN_CHANGE_SHARE[METRICS[metric].unit] if min_change is None else min_change
    floor = max(1, math.ceil(floor * total.before) if isinstance(floor, Fraction) else floor)
    added, removed = comparison.added, comparison.removed
    grown = largest_changes(before, after)
    parts = [
        Breach(
            "function",
            comparison.functions[function].marked_name,
            int(before[function]),
            int(after[function]),
        )
        for function in grown[((after - before >= floor) & ~added)[grown]].tolist()
    ]
    # New functions are weighed against those that went away, so that renaming one changes nothing.
    parts.append(Breach("added", None, int(before[removed].sum()), int(after[added].sum())))
    suspects = [total, *(part for part in parts if part.after - part.before >= floor)]
    breaches = [suspect for suspect in suspects if suspect.after > suspect.before * (1 + limit)]
    return Verdict(limit, floor, breaches, _objection(comparison, new, metric))


def _objection(comparison: Comparison, new: ProfileInfo, metric: str) -> str | None:
    if not new.complete:
        return "The new profile is incomplete, so it may lack the work that grew. Record it again."
    if new.clock == SAMPLED and metric != TIME.name:
        return "The new profile is sampled, so its calls are unknown. Gate on time, with --metric time."
    if np.all(comparison.removed | (sampled_mask(comparison.functions) & (new.clock != SAMPLED))):
        return "The new profile holds no calls. Check that the app ran, with `collector doctor`."
    return None
