"""The three views of the call tree."""

from collections.abc import Iterator

import numpy as np

from collector.analysis.bottom_up import bottom_up
from collector.analysis.totals import FunctionTotals, function_totals
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask
from collector.present.report.blocks import Block, Line, Name, Note, Part, Table
from collector.present.report.figures import Columns, FunctionRows, left_out
from collector.present.report.outline import fold_recursion, outline
from collector.present.report.request import Request

_LEAST_SHARE = 0.005
_CALLER_LEVELS = 6
_NO_APP_CODE = "start-up, and library code that the app did not call"
_UNPROFILED = "busy in no recorded function"
_CHARGED = "An app function's own figure includes the library code that it calls. `--all` unfolds that."

Rows = list[tuple[list[Part], Line]]


def top_down(request: Request) -> Iterator[Block]:
    tree, columns = request.folded, Columns(request)
    folded = ["Library calls"] * (len(tree) < len(request.tree))
    if not request.layout.everything and len(flatter := fold_recursion(tree)) < len(tree):
        tree, folded = flatter, [*folded, "recursive calls" if folded else "Recursive calls"]
    # A runtime's start-up can dwarf the app, and must not push the app's rows under the threshold.
    leads_to_app = tree.at_or_above(~request.library[tree.function])
    is_root = tree.parent == NO_PARENT
    aside = is_root & ~leads_to_app & request.folds
    weight = tree.total_us * ~tree.at_or_below(aside)
    shown = _heaviest(request, tree, weight, int(weight[is_root].sum()))
    threads, rows = np.unique(tree.thread).tolist(), Rows()
    for thread in threads:
        if len(threads) > 1:
            name = Name(request.profile.threads[thread].name, "bold underline")
            rows.append(([""] * (len(columns.headings("")) - 1), Line(name)))
        in_thread = is_root & (tree.thread == thread)
        rows += _outline_rows(request, columns, tree, np.flatnonzero(in_thread & ~aside), weight, shown)
        if (in_thread & aside).any():
            rows.append(columns.summary(int(tree.total_us[in_thread & aside].sum()), _NO_APP_CODE))
        if request.beside_tree_us and request.unprofiled_us[thread]:
            rows.append(columns.summary(int(request.unprofiled_us[thread]), _UNPROFILED))
    yield Table(columns.headings("function"), rows, is_tree=True)
    said = [f"{' and '.join(folded)} are folded."] if folded else []
    if small := int((~shown).sum()):
        said.append(
            f"The {small:,} smallest call paths have no row."
            if small > 1
            else "The smallest call path has no row."
        )
    if said:
        yield Note(" ".join([*said, "`collector report --all` shows every frame."]))


def callers(request: Request) -> Iterator[Block]:
    tree, layout = request.charged, request.layout
    whole = int(tree.self_us.sum())
    depth, least = (100, 0) if layout.everything else (_CALLER_LEVELS, whole * _LEAST_SHARE)
    inverted = bottom_up(tree, min_total_us=least, max_depth=depth, max_nodes=200_000)
    columns = Columns(request, by_own=True)
    shown = _heaviest(request, inverted, inverted.self_us, whole)
    rows = _outline_rows(
        request, columns, inverted, np.flatnonzero(inverted.parent == NO_PARENT), inverted.self_us, shown
    )
    yield Table(columns.headings("function, and its callers"), rows, is_tree=True)
    if not shown.all() or inverted.truncated.any():
        yield Note(
            "The smallest and the farthest callers have no row." + " `--all` shows more." * (least > 0)
        )
    yield from charged_note(request)


def flat(request: Request) -> Iterator[Block]:
    totals, ranked = ranked_functions(request)
    shown, columns = ranked[: request.layout.rows()].tolist(), Columns(request, by_own=True)
    rows = FunctionRows(columns, totals)
    functions = request.profile.functions
    yield Table(columns.headings("function"), [rows.row(n, functions[n]) for n in shown])
    yield from left_out(len(ranked) - len(shown), "function")
    yield from charged_note(request)


def ranked_functions(request: Request) -> tuple[FunctionTotals, Ints]:
    totals = function_totals(request.charged, len(request.profile.functions))
    ran = np.unique(request.charged.function)
    return totals, ran[np.lexsort((-totals.calls[ran], -totals.total_us[ran], -totals.self_us[ran]))]


def charged_note(request: Request) -> list[Note]:
    return [Note(_CHARGED)] if len(request.charged) < len(request.tree) else []


def _heaviest(request: Request, tree: CallTree, weight: Ints, whole: int) -> Mask:
    """The nodes that get a row. None is heavier than its parent, which comes first, so they form a tree."""
    layout = request.layout
    shown = np.zeros(len(tree), np.bool_)
    shown[np.argsort(-weight, kind="stable")[: layout.rows()]] = True
    is_default = layout.top is None and not layout.everything
    return shown & (weight >= whole * _LEAST_SHARE) if is_default else shown


def _outline_rows(
    request: Request, columns: Columns, tree: CallTree, roots: Ints, weight: Ints, shown: Mask
) -> Rows:
    functions = request.profile.functions
    rows = FunctionRows(columns, tree)
    return [
        columns.summary(row.weight, f"{row.guides}{row.hidden_count:,} smaller")
        if row.node is None
        else rows.row(row.node, functions[tree.function[row.node]], row.guides)
        for row in outline(tree, roots.tolist(), weight, shown)
    ]
