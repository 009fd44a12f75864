"""Turns calls, which are stored as they left, back into enters and leaves in the order they happened.

Sorting by time would not do: on a coarse clock many calls share a timestamp. And a call may enter
millions of calls before it is stored, so one pass finds the calls that are running at each
boundary between batches, and a second one orders each batch. Memory stays that of one batch.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from collector.model.tree import Ints, Mask, sum_by
from collector.present.exports.timeline import Timeline

_NO_CALLS = np.zeros((4, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Steps:
    """Enters and leaves. They nest, and time never goes back."""

    is_enter: Mask
    function: Ints
    time_us: Ints


@dataclass(frozen=True, eq=False)
class Calls:
    """In the order in which they left. Own time includes the callees that are not on the timeline."""

    function: Ints
    start_us: Ints
    end_us: Ints
    self_us: Ints


def steps_of(timeline: Timeline, thread: int) -> Iterator[Steps]:
    return (steps for _, steps in _ordered_batches(timeline, thread))


def calls_of(timeline: Timeline, thread: int) -> Iterator[Calls]:
    # Per running call, outermost first: the time taken by its callees in earlier batches.
    carried = np.zeros(0, np.int64)
    for (function, _, start, end), steps in _ordered_batches(timeline, thread):
        running = len(carried) + np.cumsum(np.where(steps.is_enter, 1, -1))
        count, level, duration = len(function), running[~steps.is_enter], end - start
        # The calls that are still running go last, as if they left one after the other.
        level = np.concatenate([level, np.arange(running[-1])[::-1]])
        order = np.argsort(level, kind="stable")
        keys = level[order] * len(level) + order
        # A call's caller is the next one to leave a level above it.
        callee = np.flatnonzero(level[:count])
        caller = order[np.searchsorted(keys, (level[callee] - 1) * len(level) + callee)]
        inside = sum_by(caller, duration[callee], len(level))
        inside[order[np.searchsorted(keys, np.arange(len(carried)) * len(level))]] += carried
        carried = inside[count:][::-1]
        yield Calls(function, start, end, np.maximum(duration - inside[:count], 0))


def _ordered_batches(timeline: Timeline, thread: int) -> Iterator[tuple[Ints, Steps]]:
    now = 0
    for place, (calls, running) in enumerate(
        zip(timeline.call_batches(thread), _running_after_each_batch(timeline, thread), strict=True)
    ):
        function, depth, start, end = np.concatenate([calls, running], axis=1)
        first = _first_inner_call(depth, start)
        # A call that holds the batch's first one was entered at the end of the batch before.
        entering = np.flatnonzero(first > 0 if place else first >= 0)[::-1]
        entering = entering[np.argsort(first[entering], kind="stable")]
        count = calls.shape[1]
        is_enter = np.zeros(count + len(entering), np.bool_)
        is_enter[first[entering] + np.arange(len(entering))] = True
        call = np.empty(len(is_enter), np.int64)
        call[is_enter], call[~is_enter] = entering, np.arange(count)
        time_us = np.maximum.accumulate(np.where(is_enter, start[call], end[call]).clip(min=now))
        now = int(time_us[-1])
        yield calls, Steps(is_enter, function[call], time_us)


def _running_after_each_batch(timeline: Timeline, thread: int) -> list[Ints]:
    """The calls that enter before the next batch's first leave and are stored later, innermost first."""
    batches = []
    for calls in timeline.call_batches(thread):
        _, depth, start, _ = calls
        least_depth, least_start = np.minimum.accumulate(depth), np.minimum.accumulate(start)
        holds_all_before = np.append(True, (depth[1:] < least_depth[:-1]) & (start[1:] <= least_start[:-1]))
        batches.append((calls[:, holds_all_before], int(least_depth[-1]), int(least_start[-1])))
    running, result = _NO_CALLS, []
    while batches:
        result.append(running)
        holding, top_depth, earliest = batches.pop()
        _, depth, start, _ = running
        running = np.concatenate([holding, running[:, (depth < top_depth) & (start <= earliest)]], axis=1)
    return result[::-1]


def _first_inner_call(depth: Ints, start: Ints) -> Ints:
    """For each call, where the run of calls inside it begins; its own place if there are none.

    Depth alone would not tell: a call whose caller was dropped is not inside the next shallower one.
    """
    first = np.arange(len(depth))
    callers = 1 + np.flatnonzero((depth[:-1] > depth[1:]) & (start[:-1] >= start[1:]))
    # The least depth and start in each window of 1, 2, 4... calls, by where the window begins.
    windows = [(1, depth, start)]
    while 2 * (width := windows[-1][0]) < len(depth):
        _, depths, starts = windows[-1]
        depths, starts = (np.minimum(column[:-width], column[width:]) for column in (depths, starts))
        windows.append((2 * width, depths, starts))
    reach, own_depth, own_start = callers.copy(), depth[callers], start[callers]
    for width, depths, starts in reversed(windows):
        begin = (reach - width).clip(min=0)
        reach -= width * ((reach >= width) & (depths[begin] > own_depth) & (starts[begin] >= own_start))
    first[callers] = reach
    return first
