"""The answers for a page that has no collector to ask.

The page holds no tree logic, so it gets the answers to the usual questions, the most useful first,
until it is full. For any other question it points to `collector view`.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from collector.analysis.compare import largest_changes
from collector.analysis.sections import section_runs
from collector.analysis.totals import function_totals
from collector.model.event_kinds import FRAME
from collector.present.report.frames import FRAMES_EXPLAINED
from collector.present.views.answers import ANSWERS
from collector.present.views.answers.frames import frames_in
from collector.present.views.answers.overview import slowest_sections
from collector.present.views.answers.tables import startup
from collector.present.views.legend import memory_metrics
from collector.present.views.question import Question, Scope
from collector.present.views.subject import Subject
from collector.present.views.wire import encode

# Before compression. The views of the first scope are always included, whatever their size.
_BUDGET_BYTES = 48_000_000
_SOURCE_BUDGET_BYTES = 6_000_000
_SECTION_NAMES = 20
_CHANGES = 200

Asked = tuple[str, Question]


def answers(subject: Subject, start: Scope, with_source: bool) -> Iterator[tuple[str, Question, bytes]]:
    """If `start` narrows the profile, there are answers about that part alone."""
    size, subject = 0, replace(subject, with_source=with_source)

    def answered(asked: Iterator[Asked]) -> Iterator[tuple[str, Question, bytes]]:
        nonlocal size
        for name, question in asked:
            encoded = encode(ANSWERS[name](subject, question))
            size += len(encoded)
            yield name, question, encoded

    yield from answered(_basics(subject, start))
    for scope in dict.fromkeys(_scopes(subject, start)):
        yield from answered(_views(subject, scope))
        if size > _BUDGET_BYTES:
            break
    size = 0
    for answer in answered(_sources(subject, start)) if with_source else ():
        yield answer
        if size > _SOURCE_BUDGET_BYTES:
            break


def _basics(subject: Subject, start: Scope) -> Iterator[Asked]:
    yield "status", Question()
    if subject.base:
        yield from ((name, Question(start)) for name in ("functions", "verdict"))
        yield from (("verdict", Question(scope)) for scope in _measured(subject, start))
        return
    yield "functions", Question()
    yield "timeline", Question(start)
    if start == Scope():
        yield from ((name, Question()) for name in ("startup", "sections"))
        if frames := frames_in(subject):
            yield from ((name, Question()) for name in ("frames", "frame"))
            for number in frames.over_budget[:FRAMES_EXPLAINED]:
                yield "frame", Question(Scope(section=FRAME, occurrence=number))


def _views(subject: Subject, scope: Scope) -> Iterator[Asked]:
    trees = ("top-down", "flat") if subject.base else ("top-down", "bottom-up", "flat")
    yield from (("tree", Question(scope, view)) for view in trees)
    names = ["scope", "flame", "neighbours", "lines"]
    if not subject.base:
        names += (
            ["slowest"]
            if scope.measure
            else ["overview", "findings", "causes", "modules", "components", "aot", "slowest"]
        )
    yield from ((name, Question(scope)) for name in names)


def _scopes(subject: Subject, start: Scope) -> Iterator[Scope]:
    def refolded(scope: Scope) -> list[Scope]:
        other = replace(scope, libraries="shown" if subject.folds(scope) else "folded")
        return [other] if subject.select(scope).library.any() else []

    profile = subject.snapshot.profile
    is_whole = start == Scope() and not subject.base
    runs = [Scope(section=run.name, occurrence=n) for run, n in slowest_sections(profile) if is_whole]
    collapsed = replace(start, steps=("collapse",))
    measured = _measured(subject, start)
    yield from (start, *runs[:1], *measured, *refolded(start))
    for scope in measured:
        yield from refolded(scope)
    if is_whole and (found := startup(subject, Question())["startup"]):
        yield Scope((0, found["end_us"]))
    yield from (*runs, collapsed, *refolded(collapsed))
    if profile.overhead:
        yield replace(start, raw=True)
    if not is_whole:
        return
    for summary in section_runs(profile)[:_SECTION_NAMES]:
        yield Scope(section=summary.name)
        yield from _measured(subject, Scope(section=summary.name))
        yield Scope(section=summary.name, occurrence=summary.worst_occurrence)
    if len(profile.threads) > 1:
        yield from (Scope(thread=thread) for thread in range(len(profile.threads)))
    for run in runs:
        yield from (*refolded(run), *_measured(subject, run), replace(run, steps=("collapse",)))


def _measured(subject: Subject, scope: Scope) -> list[Scope]:
    return [replace(scope, measure=metric.name) for metric in memory_metrics(subject.profiles)]


def _sources(subject: Subject, start: Scope) -> Iterator[Asked]:
    selection = subject.select(start)
    functions, totals = selection.functions, selection.totals
    for scope in (start, *_measured(subject, start)):
        yield from _changes(subject, scope)
    ran = np.unique(selection.tree.function)
    hottest_first = ran[np.argsort(-totals.self_us[ran], kind="stable")].tolist()
    keys = dict.fromkeys(functions[number].source for number in hottest_first)
    yield from (("source", Question(subject=key)) for key in keys if key)


def _changes(subject: Subject, scope: Scope) -> Iterator[Asked]:
    selection = subject.select(scope)
    if selection.base is None:
        return
    before, after = function_totals(selection.base, len(selection.functions)), selection.totals
    changed = largest_changes(before.total_us + before.calls, after.total_us + after.calls).tolist()
    with_text = (number for number in changed if selection.functions[number].source)
    yield from (("change", Question(scope, str(number))) for number in islice(with_text, _CHANGES))
