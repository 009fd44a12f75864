"""The call tree of a short stretch of time, counted from the timeline."""

from collections.abc import Iterable

import numpy as np

from collector.analysis.lanes import Lane
from collector.model.counters import Counts
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree, sum_by


def tree_from_timeline(tree: CallTree, lanes: Iterable[Lane], within: TimeRange) -> CallTree:
    """The same nodes, with the part of each timeline call that lies in the range.

    A call that is too short for the timeline is not counted, and its time is its caller's own.
    """
    start, end = within
    calls, total = np.zeros((2, len(tree)), np.int64)
    for lane in lanes:
        bars = lane.bars(lane.overlapping(start, end))
        inside = np.minimum(bars.end, end) - np.maximum(bars.start, start)
        counted = (inside > 0) | (bars.start == bars.end)
        calls += np.bincount(bars.node[counted], minlength=len(tree))
        total += sum_by(bars.node, inside, len(tree))
    in_callees = sum_by(tree.parent + 1, total, len(tree) + 1)[1:]
    return tree.with_counts(Counts.of(calls=calls, self_us=np.maximum(total - in_callees, 0)))
