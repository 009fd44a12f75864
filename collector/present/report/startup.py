"""The view of the app's start."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from collector.analysis.startup import CODE, OTHER, Gap, Load, Startup, startup_of
from collector.base.units import format_bytes, format_duration
from collector.present.report.blocks import Block, Line, Name, Note, Part, Space, Styled, Table
from collector.present.report.json import in_milliseconds
from collector.present.report.request import Request

T = TypeVar("T")

_ROWS = 8
_NOT_RECORDED = "No downloads, compilations or imports were recorded. Record with `--events browser,loader`."


def phase_title(phase: str) -> str:
    return {OTHER: "waiting or unrecorded", CODE: "other code"}.get(phase, phase)


def probing_note(start: Startup) -> str:
    """Empty, or a sentence with a space before it."""
    wait = f" Waiting for the profiler to prepare modules took {format_duration(start.probing_us)} more."
    return wait if start.probing_us else ""


def startup(request: Request) -> Iterator[Block]:
    if (start := startup_of(request.profile)) is None:
        yield Line(_NOT_RECORDED)
        return
    yield Line(Styled(f"Start-up took {format_duration(start.duration_us)}.", "bold"), probing_note(start))
    phases = sorted(start.phases_us.items(), key=lambda phase: -phase[1])
    yield Table(
        ["time", "share", "phase"],
        [
            ([format_duration(time), f"{time / max(start.duration_us, 1):.1%}"], Line(phase_title(phase)))
            for phase, time in phases
            if time
        ],
    )
    limit = request.layout.rows(_ROWS)
    outermost = [load for load in start.imports if not load.is_nested]
    yield from _listing(["time", "at", "import, with those inside it"], outermost, limit, _import)
    yield from _listing(["own", "imports by package"], start.packages, limit, _package)
    yield from _listing(["time", "at", "size", "download"], start.downloads, limit, _file)
    yield from _listing(["time", "at", "size", "compilation"], start.compiles, limit, _file)
    yield from _listing(["time", "at", "gap"], start.gaps, limit, _gap)
    yield Note(
        f"{start.ended_by} A moment counts once: as compile, else imports, else other code, else download. "
        "These are elapsed times, which include the probes' cost."
    )


def startup_data(request: Request) -> dict[str, Any]:
    start = startup_of(request.profile)
    return {"startup": start and _data(start)}


def _data(start: Startup) -> dict[str, Any]:
    lists: dict[str, Sequence[Load | Gap]] = {
        "downloads": start.downloads,
        "compiles": start.compiles,
        "imports": start.imports,
        "gaps": start.gaps,
    }
    return {
        "duration_ms": start.duration_us / 1000,
        "probing_ms": start.probing_us / 1000,
        "phases": [{"name": name, "duration_ms": time / 1000} for name, time in start.phases_us.items()],
        **{key: [in_milliseconds(asdict(item)) for item in items] for key, items in lists.items()},
    }


def _listing(
    headings: list[str], items: Sequence[T], limit: int | None, row: Callable[[T], tuple[list[Part], Line]]
) -> Iterator[Block]:
    if items:
        rows = [row(item) for item in items[:limit]]
        if rest := len(items) - len(rows):
            rows.append(([""] * (len(headings) - 1), Line(f"and {rest:,} shorter", style="dim")))
        yield Space()
        yield Table(headings, rows)


def _when(item: Load | Gap) -> list[Part]:
    return [format_duration(item.duration_us), format_duration(item.start_us)]


def _import(load: Load) -> tuple[list[Part], Line]:
    return _when(load), Line(Name(load.name))


def _package(package: tuple[str, int]) -> tuple[list[Part], Line]:
    return [format_duration(package[1])], Line(Name(package[0]))


def _file(load: Load) -> tuple[list[Part], Line]:
    return [*_when(load), "" if load.bytes is None else format_bytes(load.bytes)], Line(Name(load.name))


def _gap(gap: Gap) -> tuple[list[Part], Line]:
    after: list[Part] = ["after ", Name(gap.after), ", "] if gap.after else []
    return _when(gap), Line(*after, "before ", Name(gap.before))
