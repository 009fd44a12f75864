"""The view by line of source."""

from collections.abc import Iterator

import numpy as np

from collector.analysis.doubt import is_rough
from collector.analysis.lines import PlaceFigures
from collector.analysis.metrics import TIME
from collector.present.report.blocks import Block, Line, Note, Part, Styled, Table
from collector.present.report.figures import heat, left_out
from collector.present.report.places import PlaceNames
from collector.present.report.request import Request

_LINES_SHOWN = 20
_NONE = (
    "No lines were recorded. Only Python functions have them: the app's own, unless --no-lines is given, "
    "and those that `collector record --lines PATTERN` names."
)
_CHARGED = "A line's first figure includes the library code that it calls. `--all` unfolds that."
_PARTIAL = (
    "A partial line was timed for only some of its hits, so its figures are lower bounds. "
    "`collector record --lines PATTERN` times them all."
)
_UNPLACED = "A row with no line is what a function spent outside its recorded lines."


def lines(request: Request) -> Iterator[Block]:
    places, metric = request.places, request.layout.metric
    figures = request.place_figures(metric if metric.is_cost else TIME)
    weight = figures.charged if metric.is_cost else places.hits
    has_row = places.is_line & (weight > 0) if metric.is_memory else places.is_timed
    if not has_row.any():
        yield Line(_NONE)
        return
    if metric.is_cost:
        # A table without what the lines missed would blame a small one.
        missed = places.whole[has_row & ~places.is_complete]
        has_row = has_row | ((np.isin(np.arange(len(places)), missed) | places.is_app) & ~places.is_line)
        has_row &= places.is_line | (weight >= max(1, weight[has_row].sum() // 100))
    found = np.flatnonzero(has_row)
    # A runtime's start allocates much, and must not push the app's lines off the page.
    is_aside = ~places.is_app[found] & metric.is_memory & request.folds
    shown = found[np.lexsort((-places.hits[found], -weight[found], is_aside))][
        : request.layout.rows(_LINES_SHOWN)
    ]
    names, whole = PlaceNames(places), max(int(figures.charged.sum()), 1)
    headings = [
        figures.metric.own_heading,
        "share",
        figures.metric.total_heading,
        "of function",
        "hits",
        "line",
    ]
    yield Table(headings, [_row(figures, place, whole, names) for place in shown.tolist()])
    yield from left_out(len(found) - len(shown), "line")
    said = [_CHARGED] * bool((figures.charged != figures.totals.self_us)[shown].any())
    said += [_PARTIAL] * bool((places.is_timed & ~places.is_complete)[shown].any() and not metric.is_memory)
    said += [_UNPLACED] * (not places.is_line[shown].all())
    if said:
        yield Note(" ".join(said))


def _row(figures: PlaceFigures, place: int, whole: int, names: PlaceNames) -> tuple[list[Part], Line]:
    places, share = figures.places, figures.charged[place] / whole
    cells: list[Part] = [Styled(figures.amount(place), heat(share)), Styled(f"{share:.1%}", heat(share))]
    if not places.is_line[place]:
        return [*cells, "", "", ""], Line(*names.name(place), Styled("  (no line)", "dim"))
    total, raw = (int(form.total_us[place]) for form in (figures.totals, figures.totals.raw))
    is_partial = places.is_timed[place] and not places.is_complete[place]
    cells += [
        figures.metric.format(total, is_rough(total, raw)),
        f"{figures.share_of_function[place]:.1%}",
        f"{places.hits[place]:,}{'+' * bool(is_partial)}" if places.is_timed[place] else "",
    ]
    partial = [Styled(" (partial)", "yellow")] * bool(is_partial and not figures.metric.is_memory)
    return cells, Line(*names.name(place), *partial, *names.quote(place))
