"""The function panel: figures, callers and callees, the slowest calls, and source."""

import numpy as np
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from collector.analysis.callers import call_edges
from collector.analysis.doubt import roughness
from collector.model.profile import Function
from collector.model.tree import Ints
from collector.present.views.answers.charts import BARS_SENT_AT_ONCE
from collector.present.views.question import Question
from collector.present.views.selection import Subject
from collector.present.views.wire import Answer
from collector.runtimes.registry import runtime_of

_SLOWEST_LISTED = 8
# Highlighting takes about a second for this many characters.
_LONGEST_HIGHLIGHTED = 300_000
_STYLES = (
    (Token.Comment, "comment"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "definition"),
    (Token.Name.Class, "definition"),
    (Token.Name.Decorator, "definition"),
)


def neighbours(subject: Subject, question: Question) -> Answer:
    selection = subject.select(question.scope)
    totals = selection.totals
    return {
        "edges": vars(call_edges(selection.tree, question.function)),
        "totals": {**totals.counts.shown, "total_us": totals.total_us, "rough": roughness(totals)},
        "whole_us": selection.tree.self_us.sum(),
    }


def slowest(subject: Subject, question: Question) -> Answer:
    """The longest timeline calls of the function, or of each, that touch the chosen time."""
    profile, scope = subject.snapshot.profile, question.scope
    ranges = [(event.start_us, event.end_us) for event in profile.sections if event.name == scope.section]
    starts, ends = np.sort(np.array([scope.range] if scope.range else ranges).reshape(-1, 2), axis=0).T
    found = [np.zeros((5, 0), np.int64)]
    for thread in range(len(profile.threads)) if scope.thread is None else [scope.thread]:
        if not 0 <= thread < len(profile.threads):
            continue
        lane = subject.snapshot.lane(thread)
        if question.function is None:
            bars = lane.bars(lane.longest(BARS_SENT_AT_ONCE))
        else:
            bars = lane.bars(np.flatnonzero((profile.tree.function == question.function)[lane.nodes]))
        columns = [profile.tree.function[bars.node], np.full_like(bars.row, thread), bars.row]
        calls = np.stack([*columns, bars.start, bars.end])
        if len(starts):
            calls = calls[:, np.searchsorted(starts, bars.end) > np.searchsorted(ends, bars.start, "right")]
        if question.function is not None and calls.shape[1] > _SLOWEST_LISTED:
            calls = calls[:, np.argpartition(calls[3] - calls[4], _SLOWEST_LISTED)[:_SLOWEST_LISTED]]
        found.append(calls)
    longest = _longest_of_each(np.concatenate(found, axis=1))
    return dict(zip(("function", "thread", "row", "start", "end"), longest, strict=True))


def _longest_of_each(calls: Ints) -> Ints:
    function, _, _, start, end = calls
    order = np.lexsort((start, start - end, function))
    rank = np.arange(len(order)) - np.searchsorted(function[order], function[order])
    return calls[:, order[rank < _SLOWEST_LISTED]]


def source(subject: Subject, question: Question) -> Answer:
    """Each line is a list of [style, text], so the page never has to parse markup."""
    profile, key = subject.snapshot.profile, question.subject
    text = profile.detail.source(key)
    owner = next((function for function in profile.functions if function.source == key), None)
    if text is None or owner is None:
        return {"lines": []}
    lexer = _lexer(owner) if len(text) <= _LONGEST_HIGHLIGHTED else get_lexer_by_name("text", stripnl=False)
    lines: list[list[list[str]]] = [[]]
    for token, value in lexer.get_tokens(text):
        style = next((style for parent, style in _STYLES if token[: len(parent)] == parent), "")
        for number, part in enumerate(value.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1][1] += part
            elif part:
                lines[-1].append([style, part])
    return {"lines": lines[:-1]}


def _lexer(function: Function) -> Lexer:
    try:
        if language := runtime_of(function).language:
            return get_lexer_by_name(language, stripnl=False)
        return get_lexer_for_filename(function.file or "", stripnl=False)
    except ClassNotFound:
        return get_lexer_by_name("text", stripnl=False)
