"""Busy time that no function accounts for."""

from collections.abc import Sequence

import numpy as np

from collector.analysis.sections import Occurrence, chosen_ranges
from collector.analysis.stretches import as_stretches, common, outermost_calls
from collector.model.event_kinds import FRAME, LONG_TASK, event_kind
from collector.model.profile import Profile
from collector.model.samples import sampled_nodes
from collector.model.timeline import TimeRange
from collector.model.tree import Ints

# How the shim names an iframe. It runs on its page's thread, and is told of the same long tasks.
_IFRAME = "frame "
_ALL_TIME = [(0, 1 << 52)]


def unprofiled_in(profile: Profile, section: str | None = None, occurrence: Occurrence | None = None) -> Ints:
    """By thread."""
    found = unprofiled_during(profile, chosen_ranges(profile, section, occurrence))
    owners = {
        run.thread for run in profile.sections if run.name == section and event_kind(run.kind).is_steady
    }
    return found * np.isin(np.arange(len(found)), list(owners)) if owners else found


def unprofiled_during(profile: Profile, ranges: Sequence[TimeRange] | None) -> Ints:
    """By thread. Where nothing sampled, only long tasks and animation frames tell, so it is a lower bound."""
    found = profile.detail.unprofiled_us(ranges)
    was_sampled = profile.detail.unprofiled_us() > 0
    was_sampled[profile.tree.thread[sampled_nodes(profile.tree, profile.functions)]] = True
    iframes = [number for number, thread in enumerate(profile.threads) if thread.name.startswith(_IFRAME)]
    busy: dict[int, list[TimeRange]] = {}
    for event in profile.events:
        if event.kind in (LONG_TASK, FRAME) and not was_sampled[event.thread]:
            busy.setdefault(event.thread, []).append((event.start_us, event.end_us))
    for thread in busy.keys() - iframes:
        stretches = common(as_stretches(busy[thread]), as_stretches(_ALL_TIME if ranges is None else ranges))
        found[thread] = _outside_calls(profile, [thread, *iframes], stretches)
    return found


def _outside_calls(profile: Profile, threads: list[int], busy: Ints) -> int:
    if not len(busy):
        return 0
    tree = profile.detail.tree_during(busy.tolist())
    in_calls_us = int(tree.raw.self_us[np.isin(tree.thread, threads)].sum())
    # The timeline lacks the short calls, but has the profiler's own work within the long ones.
    on_timeline_us = int(np.diff(common(busy, outermost_calls(profile, threads))).sum())
    return max(0, int(np.diff(busy).sum()) - max(in_calls_us, on_timeline_us))
