"""What the page asks about a profile, checked and typed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from collector.analysis.metrics import METRICS, TIME, Metric
from collector.analysis.sections import Occurrence, parse_occurrence
from collector.errors import UsageError
from collector.model.timeline import TimeRange

T = TypeVar("T")

# `focus` names a node by its key, and then its function so that the page can label the step.
_STEP = re.compile(
    r"fold|collapse|(focus:\d{1,15}|focus-function|hide):\d{1,15}|hide-namespace:.*", re.DOTALL
)
_MAX_PIXELS = 8192
_MAX_ROWS = 256
_LARGEST = 1 << 53


@dataclass(frozen=True)
class Scope:
    """The part of a profile that is looked at, and the steps that reshape its tree, in order."""

    range: TimeRange | None = None
    section: str | None = None
    thread: int | None = None
    steps: tuple[str, ...] = ()
    # The probes' cost is left in the times.
    raw: bool = False
    occurrence: Occurrence | None = None
    # "folded" or "shown". Otherwise that depends on what ran.
    libraries: str | None = None
    # The name of the metric of memory that stands in place of time.
    measure: str | None = None

    @property
    def metric(self) -> Metric:
        return METRICS[self.measure] if self.measure else TIME


@dataclass(frozen=True)
class Window:
    """What a chart has on screen. `rows` is by track."""

    start: float
    end: float
    pixels: int
    rows: Mapping[str, range] = field(default_factory=dict)
    # The key, start and end of a flame graph's bar. If that has moved since, the window moves with it.
    anchor: tuple[int, int, int] | None = None

    def rows_of(self, track: str) -> range:
        return self.rows.get(track, range(64))


@dataclass(frozen=True)
class Question:
    """The last three fields only choose how much is sent. Left out, an answer serves any value of them."""

    scope: Scope = Scope()
    # The view of a tree, the key of a source, or the id of the function whose change is wanted.
    subject: str = ""
    window: Window | None = None
    function: int | None = None
    # The chains of a bottom-up tree whose callers are wanted.
    chains: tuple[tuple[int, ...], ...] | None = None


def parse_question(body: Mapping[str, Any]) -> Question:
    try:
        steps = tuple(body.get("steps") or ())
        if unknown := [step for step in steps if not _STEP.fullmatch(step)]:
            raise ValueError(f"{unknown[0]!r} is not a step")
        time_range, occurrence = body.get("range"), body.get("occurrence")
        scope = Scope(
            None if time_range is None else _pair(time_range),
            _optional(body.get("section"), str),
            _optional(body.get("thread"), int),
            steps,
            body.get("raw") is True,
            None if occurrence is None else parse_occurrence(str(occurrence)),
            _optional(body.get("libraries"), str),
            _optional(body.get("measure"), str),
        )
        if scope.measure is not None and not METRICS[scope.measure].is_memory:
            raise ValueError(f"{scope.measure!r} is not a metric of memory")
        chains = body.get("chains")
        return Question(
            scope,
            _optional(body.get("subject"), str) or "",
            None if body.get("window") is None else _window(body["window"]),
            _optional(body.get("function"), int),
            None if chains is None else tuple(tuple(map(_whole, chain)) for chain in chains),
        )
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
        raise UsageError(f"The address is not one that wasmscope makes ({error}). Reset the view.") from error


def _optional(value: object, kind: type[T]) -> T | None:
    if value is None or isinstance(value, kind):
        return value
    raise TypeError(f"{value!r} is not of type {kind.__name__}")


def _whole(value: float) -> int:
    return max(-_LARGEST, min(int(value), _LARGEST))


def _pair(values: list[float]) -> tuple[int, int]:
    first, last = sorted(map(_whole, values))
    return first, last


def _window(body: Mapping[str, Any]) -> Window:
    rows = {}
    for track, pair in (body.get("rows") or {}).items():
        first, last = _pair(pair)
        rows[track] = range(max(first, 0), min(last, first + _MAX_ROWS))
    start, end = _pair([body["start"], body["end"]])
    anchor = (_whole(found[0]), *_pair(found[1:])) if (found := body.get("anchor")) else None
    return Window(start, end, max(1, min(int(body["pixels"]), _MAX_PIXELS)), rows, anchor)
