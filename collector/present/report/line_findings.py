"""Names the hottest line, for the report and the UI's overview."""

import shlex
from collections.abc import Iterator

from collector.analysis.lines import PlaceFigures, hottest_lines
from collector.present.report.blocks import Detail, Line, Name, Part, Styled, counted
from collector.present.report.places import PlaceNames

_LINES_NAMED = 3
# Of the hottest line's time.
_NEXT_SHARE = 0.05


def line_findings(time: PlaceFigures, names: PlaceNames, *more: Part) -> Iterator[Line]:
    """`more` ends the first line."""
    places = time.places
    if not (ranked := hottest_lines(time)):
        yield from _why_none(time, names)
        return
    first, *others = ranked[:_LINES_NAMED]
    share = f"{time.share_of_function[first]:.0%} of its function"
    is_charged = time.charged[first] == time.totals.total_us[first]
    yield Line(
        Styled("Hottest line: ", "bold"),
        *names.name(first),
        f" takes {_spent(time, first)}",
        f", {share}" if is_charged else f"; with all that it calls, {share}",
        *more,
    )
    if quote := names.quote(first, ""):
        yield Detail(*quote)
    for place in others:
        if time.charged[place] >= _NEXT_SHARE * time.charged[first] and places.hits[place]:
            yield Detail(f"Then {_spent(time, place)} at ", *names.quoted(place))


def _spent(time: PlaceFigures, place: int) -> str:
    spent = f"{time.amount(place)} in {counted(int(time.places.hits[place]), 'hit')}"
    return spent if time.places.is_complete[place] else f"at least {spent} (partial)"


def _why_none(time: PlaceFigures, names: PlaceNames) -> Iterator[Line]:
    places = time.places
    for place in time.ranked(places.is_app & ~places.is_line)[:1]:
        if (places.is_timed & ~places.is_complete & (places.whole == place)).any():
            name = places.profile.functions[places.function[place]].name
            yield Line(
                Styled("Lines: ", "bold"),
                "those of ",
                *names.name(place),
                " were timed only in part, so none is named. To time them all, record with ",
                Name(f"--lines {shlex.quote(name)}"),
            )
