"""Finds the times that are mostly correction, and so are only rough."""

import numpy as np
from numpy.typing import ArrayLike

from collector.analysis.totals import FunctionTotals
from collector.model.tree import CallTree, Ints, Mask

ROUGH_OWN = 1
ROUGH_TOTAL = 2


def is_rough(corrected_us: ArrayLike, raw_us: ArrayLike) -> Mask:
    """It lost more to the correction than it kept."""
    return np.greater(raw_us, np.multiply(corrected_us, 2))


def roughness(figures: CallTree | FunctionTotals) -> Ints:
    """For each row, a bit for each of its times that is rough."""
    own, total = (
        is_rough(figures.self_us, figures.raw.self_us),
        is_rough(figures.total_us, figures.raw.total_us),
    )
    return np.asarray(own * ROUGH_OWN + total * ROUGH_TOTAL, np.int64)
