"""The call tree of a short stretch of time, counted from the timeline."""

from collections.abc import Iterable

import numpy as np

from collector.analysis.lanes import Lane
from collector.model.counters import RAW_SELF_US, Counts
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree, Ints, sum_by


def tree_from_timeline(tree: CallTree, lanes: Iterable[Lane], within: TimeRange) -> CallTree:
    """The same nodes, with the part of each timeline call that lies in the range.

    A call that is too short for the timeline is not counted, and its time is its caller's own. The
    timeline has real times, so each call is scaled as the correction scaled its node's total.
    """
    start, end = within
    calls, total = np.zeros((2, len(tree)), np.int64)
    for lane in lanes:
        bars = lane.bars(lane.overlapping(start, end))
        inside = np.minimum(bars.end, end) - np.maximum(bars.start, start)
        counted = (inside > 0) | (bars.start == bars.end)
        calls += np.bincount(bars.node[counted], minlength=len(tree))
        total += sum_by(bars.node, inside, len(tree))
    if RAW_SELF_US not in tree.counts:
        return tree.with_counts(Counts.of(calls=calls, self_us=_own(tree, total)))
    kept = np.divide(tree.total_us, tree.raw.total_us, out=np.ones(len(tree)), where=tree.raw.total_us > 0)
    corrected = np.rint(total * kept).astype(np.int64)
    return tree.with_counts(
        Counts.of(calls=calls, self_us=_own(tree, corrected), raw_self_us=_own(tree, total))
    )


def _own(tree: CallTree, total: Ints) -> Ints:
    return (total - sum_by(tree.parent + 1, total, len(tree) + 1)[1:]).clip(0)
