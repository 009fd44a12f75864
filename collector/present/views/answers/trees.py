"""The three views of the call tree, as columns with parents first."""

from functools import partial

import numpy as np

from collector.analysis.bottom_up import BottomUpTree, bottom_up, with_callers
from collector.analysis.doubt import estimates, roughness
from collector.analysis.reshape import path_keys
from collector.analysis.totals import FunctionTotals, function_totals
from collector.errors import UsageError
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.present.views.question import Question
from collector.present.views.selection import Selection
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

# For a page that cannot come back for more.
_CALLERS_SENT_AT_ONCE = 30_000


def tree(subject: Subject, question: Question) -> Answer:
    selection = (subject.paths if question.subject == "top-down" else subject.ranked)(question.scope)
    if question.subject == "top-down":
        rows = _rows(selection.tree, selection.keys)
        if selection.base is not None:
            rows["base"] = _figures(selection.base)
    elif question.subject == "flat":
        rows = _flat(selection)
    elif question.subject == "bottom-up":
        inverted = _inverted(subject, question, selection)
        rows = {**_rows(inverted, path_keys(inverted)), "truncated": inverted.truncated}
    else:
        raise UsageError(f"{question.subject!r} is not a view. Use top-down, bottom-up or flat.")
    return {
        **rows,
        "view": question.subject,
        "whole_us": selection.whole_us,
        "is_lower_bound": selection.is_lower_bound,
        "is_folded": selection.is_folded,
    }


def _rows(tree: CallTree, keys: Ints) -> dict[str, object]:
    return {
        "parent": tree.parent,
        "function": tree.function,
        "thread": tree.thread,
        "key": keys,
        **_figures(tree),
    }


def _figures(source: CallTree | FunctionTotals, rows: Ints | slice = slice(None)) -> dict[str, object]:
    return {
        **source.counts.shown.take(rows),
        "total_us": source.total_us[rows],
        "rough": roughness(source)[rows],
        "estimates": estimates(source.counts.take(rows)),
    }


def _flat(selection: Selection) -> dict[str, object]:
    functions = np.flatnonzero(np.bincount(selection.tree.function))
    rows: dict[str, object] = {
        "parent": np.full_like(functions, NO_PARENT),
        "function": functions,
        "thread": np.zeros_like(functions),
        "key": functions,
        **_figures(selection.totals, functions),
    }
    if selection.base is not None:
        rows["base"] = _figures(function_totals(selection.base, len(selection.functions)), functions)
    return rows


def _inverted(subject: Subject, question: Question, selection: Selection) -> BottomUpTree:
    if question.chains is None:
        heavy_us = selection.tree.self_us.sum() / 10_000
        return bottom_up(selection.tree, min_total_us=heavy_us, max_depth=60, max_nodes=_CALLERS_SENT_AT_ONCE)
    roots = partial(bottom_up, selection.tree, max_depth=1)
    inverted = subject.remember("bottom-up", question.scope, roots)
    for chain in sorted(question.chains, key=len):
        inverted = with_callers(inverted, selection.tree, chain)
    return inverted
