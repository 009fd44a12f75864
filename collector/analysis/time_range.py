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
    timeline has real times, which hold probes and waits, so each call is scaled to fit its node's total.
    """
    start, end = within
    calls, total, on_timeline = np.zeros((3, len(tree)), np.int64)
    is_corrected = RAW_SELF_US in tree.counts
    for lane in lanes:
        if is_corrected:
            on_timeline += np.bincount(lane.nodes, lane.lengths, len(tree)).astype(np.int64)
        bars = lane.bars(lane.overlapping(start, end))
        inside = np.minimum(bars.end, end) - np.maximum(bars.start, start)
        counted = (inside > 0) | (bars.start == bars.end)
        calls += np.bincount(bars.node[counted], minlength=len(tree))
        total += sum_by(bars.node, inside, len(tree))
    if not is_corrected:
        return tree.with_counts(Counts.of(calls=calls, self_us=_own(tree, total)))
    share = total / np.maximum(np.maximum(on_timeline, tree.raw.total_us), 1)
    corrected, raw = (
        _own(tree, np.rint(share * form.total_us).astype(np.int64)) for form in (tree, tree.raw)
    )
    return tree.with_counts(Counts.of(calls=calls, self_us=corrected, raw_self_us=raw))


def _own(tree: CallTree, total: Ints) -> Ints:
    return (total - sum_by(tree.parent + 1, total, len(tree) + 1)[1:]).clip(0)
