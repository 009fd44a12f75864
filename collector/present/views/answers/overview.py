"""The first page of a profile."""

import heapq
from collections import Counter
from dataclasses import asdict

import numpy as np

from collector.analysis.doubt import is_rough
from collector.analysis.reshape import charging
from collector.model.event_kinds import event_kind
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import CallTree
from collector.present.trust import trust_notices
from collector.present.views.question import Question
from collector.present.views.selection import Selection
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer
from collector.symbols.source import Origin

_LISTED = 10
_CAUSES_LISTED = 3
_FRAMES_LISTED = 5


def overview(subject: Subject, question: Question) -> Answer:
    profile = subject.snapshot.profile
    selection, ranked = subject.select(question.scope), subject.ranked(question.scope)
    totals, namespace_of = selection.totals, subject.namespaces(question.scope)
    namespaces, runtimes = Counter[tuple[str, str]](), Counter[str]()
    ran = np.flatnonzero(totals.calls + totals.resumes + totals.self_us)
    for number, own_us in zip(ran.tolist(), totals.self_us[ran].tolist(), strict=True):
        function = selection.functions[number]
        namespaces[function.runtime, namespace_of[number]] += own_us
        runtimes[function.runtime] += own_us
    sampled = {
        function.runtime for number in ran.tolist() if (function := selection.functions[number]).sampled
    }
    return {
        "whole_us": selection.whole_us,
        "unprofiled_us": selection.unprofiled_us,
        "calls": totals.calls.sum(),
        "is_lower_bound": selection.is_lower_bound,
        "is_folded": ranked.is_folded,
        "is_rough": is_rough(totals.self_us.sum(), totals.raw.self_us.sum()),
        "function_count": len(ran),
        "sections": [described_run(*run) for run in slowest_sections(profile)],
        "section_count": len(_occasional(profile)),
        "hottest": _hottest(ranked, _LISTED),
        "namespaces": [
            {"runtime": runtime, "name": name, "self_us": time}
            for (runtime, name), time in namespaces.most_common(_LISTED)
        ],
        "runtimes": [
            {"runtime": runtime, "self_us": time, "sampled": runtime in sampled}
            for runtime, time in runtimes.most_common()
        ],
        "notices": [
            asdict(notice) for notice in subject.snapshot.remember("trust", lambda: trust_notices(profile))
        ],
    }


def causes(subject: Subject, question: Question) -> Answer:
    """The few functions that took most of the time, and how the first was mostly reached."""
    ranked = subject.ranked(question.scope)
    # A number explains nothing, so its time goes to the nearest caller that has a name.
    unnamed = np.array([function.name_source == Origin.NONE.value for function in ranked.functions], np.bool_)
    if has_unnamed := ranked.totals.self_us[unnamed].any():
        ranked = ranked.regrouped(charging(ranked.tree, unnamed))
    hottest = [one for one in _hottest(ranked, _CAUSES_LISTED) if one["self_us"]]
    return {
        "whole_us": ranked.whole_us,
        "unprofiled_us": ranked.unprofiled_us,
        "is_lower_bound": ranked.is_lower_bound,
        "is_folded": ranked.is_folded,
        "has_unnamed": has_unnamed,
        "hottest": hottest,
        "path": _heaviest_path(ranked.tree, hottest[0]["function"]) if hottest else [],
    }


def slowest_sections(profile: Profile) -> list[tuple[Event, int]]:
    """Each with its number among the runs of that name."""
    seen = Counter[str]()
    numbered = []
    for section in _occasional(profile):
        seen[section.name] += 1
        numbered.append((section, seen[section.name]))
    return heapq.nlargest(_LISTED, numbered, key=lambda run: run[0].duration_us)


def _occasional(profile: Profile) -> list[Event]:
    """Frames have a view of their own."""
    return [section for section in profile.sections if not event_kind(section.kind).is_steady]


def described_run(event: Event, occurrence: int) -> Answer:
    times = {"start_us": event.start_us, "end_us": event.end_us}
    return {"kind": event.kind, "name": event.name, "occurrence": occurrence, **times}


def _hottest(selection: Selection, count: int) -> list[Answer]:
    totals = selection.totals
    ran = np.flatnonzero(totals.calls + totals.resumes + totals.self_us)
    return [
        {
            "function": function,
            "calls": totals.calls[function],
            "self_us": totals.self_us[function],
            "is_rough": is_rough(totals.self_us[function], totals.raw.self_us[function]),
        }
        for function in ran[np.lexsort((-totals.calls[ran], -totals.self_us[ran]))][:count].tolist()
    ]


def _heaviest_path(tree: CallTree, function: int) -> list[Answer]:
    """The end of the path on which it has most own time. The counts show where calls multiply."""
    nodes = np.flatnonzero(tree.function == function)
    path = tree.path(int(nodes[tree.self_us[nodes].argmax()]))
    return [{"function": tree.function[node], "calls": tree.calls[node]} for node in path[-_FRAMES_LISTED:]]
