"""Finds the figures that are only rough: times that are mostly correction, and bytes known from samples."""

import numpy as np
from numpy.typing import ArrayLike

from collector.analysis.totals import FunctionTotals
from collector.model.counters import ALLOCATED_BYTES, ALLOCATIONS, ESTIMATED_BYTES, LIVE_BYTES, Counts
from collector.model.tree import CallTree, Ints, Mask

ROUGH_OWN = 1
ROUGH_TOTAL = 2
# A figure is an estimate if more than one part in so many comes from samples.
_ESTIMATE_PARTS = 10


def is_rough(corrected_us: ArrayLike, raw_us: ArrayLike) -> Mask:
    """It lost more to the correction than it kept."""
    return np.greater(raw_us, np.multiply(corrected_us, 2))


def raw_of_estimate(amounts: Ints, sampled: Ints) -> Ints:
    """What to put in place of raw times, for `is_rough` to find the estimates in any sum of `amounts`."""
    # Which of the sampled bytes are live is not stored, so as many are taken to be as can be.
    return np.asarray(amounts + _ESTIMATE_PARTS * np.minimum(sampled, amounts))


def estimates(counts: Counts) -> dict[str, Mask]:
    """For each counter that may come from samples, the rows in which a notable part does."""
    if ESTIMATED_BYTES not in counts:
        return {}
    found = {
        name: is_rough(counts[name], raw_of_estimate(counts[name], counts[ESTIMATED_BYTES]))
        for name in (ALLOCATED_BYTES, LIVE_BYTES)
        if name in counts
    }
    # Only small blocks are sampled, so they are many even where their bytes are few.
    return {**found, ALLOCATIONS: counts[ESTIMATED_BYTES] > 0}


def roughness(figures: CallTree | FunctionTotals) -> Ints:
    """For each row, a bit for each of its times that is rough."""
    own, total = (
        is_rough(figures.self_us, figures.raw.self_us),
        is_rough(figures.total_us, figures.raw.total_us),
    )
    return np.asarray(own * ROUGH_OWN + total * ROUGH_TOTAL, np.int64)
