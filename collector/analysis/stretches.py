"""Stretches of time, as rows of start and end."""

from collections.abc import Iterable

import numpy as np

from collector.model.profile import Profile
from collector.model.timeline import TimeRange
from collector.model.tree import Ints


def as_stretches(ranges: Iterable[TimeRange]) -> Ints:
    return np.array(list(ranges), np.int64).reshape(-1, 2)


def merged(ranges: Ints) -> tuple[Ints, Ints]:
    """The starts and ends of the stretches that the ranges cover."""
    starts, ends = np.sort(ranges, axis=0).T
    gap = starts[1:] > ends[:-1]
    return np.append(starts[:1], starts[1:][gap]), np.append(ends[:-1][gap], ends[-1:])


def common(one: Ints, other: Ints) -> Ints:
    """The stretches that both cover."""
    starts, ends = np.sort(np.concatenate([np.column_stack(merged(each)) for each in (one, other)]), axis=0).T
    return np.column_stack([starts[1:], ends[:-1]]).compress(starts[1:] < ends[:-1], axis=0)


def outermost_calls(profile: Profile, threads: Iterable[int]) -> Ints:
    calls = [as_stretches([])]
    for thread in threads:
        outline = profile.detail.outline(thread)
        for spans in [outline.spans] if outline and outline.has_all_roots else profile.detail.spans(thread):
            outermost = spans.depth == 0
            calls.append(np.stack([spans.start_us[outermost], spans.end_us[outermost]], axis=1))
    return np.concatenate(calls)
