"""The function panel: figures, callers and callees, and the slowest calls."""

import numpy as np

from collector.analysis.callers import call_edges
from collector.analysis.doubt import estimates, roughness
from collector.model.tree import Ints
from collector.present.views.answers.charts import BARS_SENT_AT_ONCE
from collector.present.views.question import Question
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

_SLOWEST_LISTED = 8


def neighbours(subject: Subject, question: Question) -> Answer:
    """They are the function's true ones, so libraries are not folded."""
    selection = subject.select(question.scope)
    totals = selection.totals
    return {
        "edges": vars(call_edges(selection.tree, question.function)),
        "totals": {
            **totals.counts.shown,
            "total_us": totals.total_us,
            "rough": roughness(totals),
            "estimates": estimates(totals.counts),
        },
        "charged_us": subject.ranked(question.scope).totals.self_us,
        "is_lower_bound": selection.is_lower_bound,
    }


def slowest(subject: Subject, question: Question) -> Answer:
    """The longest timeline calls of the function, or of each, that are in the selection."""
    profile, scope = subject.snapshot.profile, question.scope
    selection, ranges = subject.select(scope), subject.ranges(scope)
    wanted = selection.shows(np.arange(len(profile.tree)))
    if question.function is not None:
        wanted &= profile.tree.function == question.function
    found = [np.zeros((5, 0), np.int64)]
    for thread in range(len(profile.threads)) if scope.thread is None else [scope.thread]:
        if not 0 <= thread < len(profile.threads):
            continue
        lane = subject.snapshot.timelines.lane(thread)
        lane = lane if wanted.all() else lane.take(wanted[lane.nodes])
        lane = lane.touching(ranges) if ranges else lane
        bars = lane.bars(
            lane.longest(_SLOWEST_LISTED if question.function is not None else BARS_SENT_AT_ONCE)
        )
        columns = [profile.tree.function[bars.node], np.full_like(bars.row, thread), bars.row]
        found.append(np.stack([*columns, bars.start, bars.end]))
    longest = _longest_of_each(np.concatenate(found, axis=1))
    return dict(zip(("function", "thread", "row", "start", "end"), longest, strict=True))


def _longest_of_each(calls: Ints) -> Ints:
    function, _, _, start, end = calls
    order = np.lexsort((start, start - end, function))
    rank = np.arange(len(order)) - np.searchsorted(function[order], function[order])
    return calls[:, order[rank < _SLOWEST_LISTED]]
