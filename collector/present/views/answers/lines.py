"""The figures beside each line of source, and what the overview says of lines and memory."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from collector.analysis.compare import identity
from collector.analysis.doubt import is_rough
from collector.analysis.lines import Places, has_lines
from collector.analysis.metrics import TIME
from collector.present.report.blocks import Detail, Line, Name, Part, Place, text_of
from collector.present.report.frames import frame_findings
from collector.present.report.line_findings import line_findings
from collector.present.report.memory_findings import has_memory, memory_findings, repeat_findings
from collector.present.report.places import PlaceNames
from collector.present.views.answers.frames import frames_in
from collector.present.views.question import Question, Scope
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer


def lines(subject: Subject, question: Question) -> Answer:
    """Of the function, or of each. In a comparison they are the later profile's."""
    scope, profile = question.scope, subject.snapshot.profile
    if not _has_lines(subject):
        return {"lines": None}
    places, metric = _places(subject, scope), scope.metric
    figures = subject.remember("lines", scope, lambda: places.figures(metric, raw=scope.raw))
    total, function = figures.totals.total_us, places.function
    if subject.base:
        ids = {identity(one): number for number, one in enumerate(subject.comparison(scope).functions)}
        function = np.array([ids.get(identity(one), -1) for one in profile.functions])[function]
    is_known = places.is_line & (total > 0) if metric.is_memory else places.is_timed
    rows = is_known & (question.function is None or function == question.function)
    columns = {
        "function": function,
        "line": places.line,
        "hits": places.hits,
        "total": total,
        "of_function": total[places.whole],
        "is_rough": is_rough(total, figures.totals.raw.total_us),
        "is_partial": places.is_timed & ~places.is_complete,
        "is_telling": figures.is_telling,
    }
    return {"lines": {name: column[rows] for name, column in columns.items()}}


def findings(subject: Subject, question: Question) -> Answer:
    """The report's sentences, as parts, so that the page never has to parse markup."""
    scope, profile = question.scope, subject.snapshot.profile
    of_lines: list[Line] = []
    of_memory: list[Line] = []

    def names(of: Scope) -> PlaceNames:
        return PlaceNames(_places(subject, of), with_source=subject.with_source)

    if _has_lines(subject):
        places = _places(subject, scope)
        folds = subject.select(scope).library & subject.folds(scope)
        of_lines += line_findings(places.figures(TIME, raw=scope.raw, folds=folds), names(scope))
    if has_memory(profile):
        if scope.range is None and scope.occurrence is None:
            of_memory += repeat_findings(names(replace(scope, section=None)), scope.section)
        of_memory += memory_findings(names(scope))
    is_whole = replace(scope, raw=False, libraries=None) == Scope()
    return {
        "frames": _described(frame_findings(frames_in(subject)) if is_whole else ()),
        "lines": _described(of_lines),
        "memory": _described(of_memory),
        "is_about_memory": bool(profile.info.options.get("memory")),
    }


def _has_lines(subject: Subject) -> bool:
    return subject.remember("has lines", Scope(), lambda: has_lines(subject.snapshot.profile))


def _places(subject: Subject, scope: Scope) -> Places:
    """A focus and a thread narrow them. Hiding does not: a line still calls what is hidden."""
    scope, profile = replace(scope, raw=False, libraries=None, measure=None), subject.snapshot.profile

    def find() -> Places:
        if subject.base or (scope.thread is None and not scope.steps):
            return Places(profile, subject.ranges(scope) or None)
        shown = subject.select(scope).shows(np.arange(len(profile.tree)))
        return Places(profile, subject.ranges(scope) or None, profile.tree.at_or_below(shown))

    return subject.remember("places", scope, find)


def _described(sentences: Iterable[Line]) -> list[Answer]:
    return [{"is_detail": isinstance(one, Detail), "parts": list(map(_part, one.parts))} for one in sentences]


def _part(part: Part) -> Answer:
    if isinstance(part, Place):
        return {"text": part.text, "kind": "place", "function": part.function, "line": part.line}
    kind = "code" if isinstance(part, Name) else "plain" if isinstance(part, str) else "title"
    return {"text": text_of(part), "kind": kind}
