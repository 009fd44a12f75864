"""The first page of a profile."""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import asdict
from typing import TypeVar

import numpy as np

from collector.analysis.doubt import is_rough
from collector.analysis.startup import has_startup, split_startup
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import Ints
from collector.present.trust import trust_notices
from collector.present.views.question import Question
from collector.present.views.selection import Subject
from collector.present.views.wire import Answer
from collector.runtimes.registry import namespace_of

Group = TypeVar("Group", bound=Hashable)

_LISTED = 10


def overview(subject: Subject, question: Question) -> Answer:
    profile = subject.snapshot.profile
    selection = subject.select(question.scope)
    totals, functions = selection.totals, selection.functions
    ran = np.flatnonzero(totals.calls + totals.resumes + totals.self_us)
    hottest = ran[np.lexsort((-totals.calls[ran], -totals.self_us[ran]))][:_LISTED]
    that_ran = [functions[function] for function in ran.tolist()]
    namespaces = _add_up([(item.runtime, namespace_of(item)) for item in that_ran], totals.self_us[ran])
    runtimes = _add_up([item.runtime for item in that_ran], totals.self_us[ran])
    return {
        "whole_us": totals.self_us.sum(),
        "calls": totals.calls.sum(),
        "is_rough": is_rough(totals.self_us.sum(), totals.raw.self_us.sum()),
        "function_count": len(ran),
        "note": selection.note,
        "sections": [
            {"kind": event.kind, "name": event.name, "start_us": event.start_us, "end_us": event.end_us}
            for event in slowest_sections(profile)
        ],
        "section_count": len(profile.sections),
        "hottest": [
            {
                "function": function,
                "calls": totals.calls[function],
                "self_us": totals.self_us[function],
                "is_rough": is_rough(totals.self_us[function], totals.raw.self_us[function]),
            }
            for function in hottest
        ],
        "namespaces": [
            {"runtime": runtime, "name": name, "self_us": time} for (runtime, name), time in namespaces
        ],
        "runtimes": [{"runtime": runtime, "self_us": time} for runtime, time in runtimes],
        "notices": [
            asdict(notice) for notice in subject.snapshot.remember("trust", lambda: trust_notices(profile))
        ],
    }


def slowest_sections(profile: Profile) -> list[Event]:
    return heapq.nlargest(_LISTED, profile.sections, key=lambda section: section.duration_us)


def startup(subject: Subject, _question: Question) -> Answer:
    """Apart from the overview because it reads the timeline, which can take a moment."""
    snapshot = subject.snapshot
    profile = snapshot.profile
    if not has_startup(profile.events):
        return {"end_us": 0, "phases": []}
    calls = [np.zeros((0, 2), np.int64)]
    for lane in map(snapshot.lane, range(len(profile.threads))):
        bars = lane.bars(lane.overlapping(0, profile.info.duration_us, range(1)))
        calls.append(np.stack([bars.start, bars.end], axis=1))
    split = split_startup(profile.events, np.concatenate(calls))
    phases = [{"name": name, "us": time} for name, time in split.phases_us.items()]
    return {"end_us": split.end_us, "phases": phases}


def _add_up(groups: Sequence[Group], values: Ints) -> list[tuple[Group, int]]:
    """The largest sums first."""
    sums: dict[Group, int] = {}
    for group, value in zip(groups, values.tolist(), strict=True):
        sums[group] = sums.get(group, 0) + value
    return heapq.nlargest(_LISTED, sums.items(), key=lambda item: item[1])
