"""Says who holds memory, for the report and the UI's overview."""

from collections.abc import Iterator, Sequence

from collector.analysis.leftovers import GROWTH, PROXIES_LEFT, Leftover, leftovers
from collector.analysis.lines import PlaceFigures
from collector.analysis.metrics import ALLOCATED, LIVE
from collector.model.event_kinds import INTERACTION
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.present.report.blocks import Detail, Line, Name, Part, Styled
from collector.present.report.places import PlaceNames

_NAMED = 3
# Of the first place's figure.
_NEXT_SHARE = 0.05
# Pyodide makes a few proxies as it starts, and keeps them.
_RUNTIME_PROXIES = 10


def memory_findings(names: PlaceNames, *more: Part) -> Iterator[Line]:
    """`more` ends the first line."""
    places = names.places
    live = places.figures(LIVE) if places.has(LIVE) else None
    if live:
        yield from _holders(live, names, more)
    if places.has(ALLOCATED):
        yield from _allocator(places.figures(ALLOCATED), live, names, () if live else more)
    if places.has(PROXIES_LEFT):
        yield from _proxies(places.figures(PROXIES_LEFT), names)
    if places.has(GROWTH):
        yield from _growth(places.figures(GROWTH), names)


def repeat_findings(names: PlaceNames, section: str | None = None) -> Iterator[Line]:
    """What each run leaves behind. The places are of the whole profile."""
    places = names.places
    yield from (_leftover(one, names) for one in leftovers(places, section)[:_NAMED])


def has_memory(profile: Profile) -> bool:
    return ALLOCATED.is_in(profile) or GROWTH.is_in(profile) or bool(profile.info.options.get("memory"))


def _holders(live: PlaceFigures, names: PlaceNames, more: Sequence[Part]) -> Iterator[Line]:
    is_app = live.places.is_app
    said = f"the app's code holds {live.amount(is_app)}"
    if live.charged[~is_app].any():
        said += f"; start-up and code that the app did not call hold {live.amount(~is_app)}"
    yield Line(Styled("Live memory: ", "bold"), said, *more)
    for place in _leading(live, live.ranked(is_app) or live.ranked(~is_app)):
        yield Detail(f"{live.amount(place)} from ", *names.quoted(place))


def _allocator(
    allocated: PlaceFigures, live: PlaceFigures | None, names: PlaceNames, more: Sequence[Part]
) -> Iterator[Line]:
    """`live` is None where frees cannot be seen."""
    for place in allocated.ranked(allocated.places.is_app)[:1]:
        held = f", of which it holds {live.amount(place) if live.charged[place] else 'none'}" if live else ""
        yield Line(
            Styled("Allocates most: ", "bold"),
            *names.name(place),
            f", {allocated.amount(place)}{held}",
            *more,
        )


def _proxies(proxies: PlaceFigures, names: PlaceNames) -> Iterator[Line]:
    is_app = proxies.places.is_app
    is_notable = is_app | (proxies.charged >= _RUNTIME_PROXIES)
    if ranked := proxies.ranked(is_notable):
        yield Line(Styled("Proxies never destroyed: ", "bold"), proxies.amount(is_notable))
        for place in _leading(proxies, ranked):
            yield Detail(f"{proxies.amount(place)} made by ", *names.quoted(place))


def _growth(growth: PlaceFigures, names: PlaceNames) -> Iterator[Line]:
    places = growth.places
    # Without --memory, a runtime that grows as it starts is no news.
    ranked = growth.ranked(places.is_app) or growth.ranked(~places.is_app & places.has(ALLOCATED))
    for place in ranked[:1]:
        yield Line(
            Styled("Wasm memory grew: ", "bold"),
            f"by {GROWTH.format(int(growth.charged.sum()))}, of which {growth.amount(place)} for ",
            *names.name(place),
        )


def _leading(figures: PlaceFigures, ranked: list[int]) -> list[int]:
    return [
        one for one in ranked[:_NAMED] if figures.charged[one] >= _NEXT_SHARE * figures.charged[ranked[0]]
    ]


def _leftover(one: Leftover, names: PlaceNames) -> Line:
    def amount(value: float) -> str:
        if one.metric == LIVE:
            return LIVE.format(value, one.is_estimate)
        return f"{round(value, 1):,g} undestroyed {'proxy' if round(value, 1) == 1 else 'proxies'}"

    is_all = amount(one.of_place) == amount(one.per_run)
    return Line(
        Styled("Left behind: ", "bold"),
        *_each(one.section),
        f" keeps {amount(one.per_run)} (by the last {one.judged:,} of {one.runs:,}), ",
        "from " if is_all else f"{one.of_place / one.per_run:.0%} of it from ",
        *names.quoted(one.place),
    )


def _each(section: Event) -> list[Part]:
    action, _, target = section.name.partition(" ")
    if section.kind == INTERACTION and action == "click" and target:
        return ["each click on ", Name(target, "bold")]
    return ["each run of ", Name(section.name, "bold")]
