"""The options of exports. `collector export` makes its flags from these, and the route its parameters."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from collector.analysis.metrics import METRICS, find_metric
from collector.analysis.sections import Occurrence, parse_occurrence
from collector.base.units import parse_duration
from collector.errors import UsageError
from collector.model.timeline import TimeRange

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Option(Generic[T_co]):
    # `--name` in the command, and `?name=` in the route.
    name: str
    # Empty for a flag, which takes no value in the command and `1` in the route.
    metavar: str
    help: str
    # Raises UsageError for a bad value.
    parse: Callable[[str], T_co]
    default: T_co
    # The default as a user would write it, if the help is to show it.
    default_text: str = ""
    # Its keyword in `ExportOptions`, if that is not its name.
    keyword: str = ""
    # A sign that a number in a URL may lack, because it would have to be escaped there.
    sign: str = ""

    @property
    def key(self) -> str:
        return self.keyword or self.name.replace("-", "_")


def _parse_metric(text: str) -> str:
    return find_metric(text).name


def _parse_share(text: str) -> float:
    if not (percent := re.fullmatch(r"(\d+\.?\d*|\.\d+) *%", text.strip())):
        raise UsageError(f"Bad share {text!r}. Give a percentage with its sign, such as 10%.")
    if not 0 < float(percent[1]) <= 100:
        raise UsageError(f"Bad share {text!r}. Give more than 0% and at most 100%.")
    return float(f"{percent[1]}e-2")


def _parse_range(text: str) -> TimeRange:
    # The second form is that of the UI's addresses.
    if match := re.fullmatch(r"(.+?)\.\.(.+)", text):
        start, end = map(parse_duration, match.groups())
    elif match := re.fullmatch(r"(-?[0-9]{1,15})_([0-9]{1,15})", text):
        start, end = map(int, match.groups())
    if not match or start > end:
        raise UsageError(f"Bad range {text!r}. Give a start and a later end, such as 1.5s..2s.")
    return start, end


def _parse_thread(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise UsageError(f"Bad thread {text!r}. Give its number, from 0.")
    return int(text)


def _parse_flag(text: str) -> bool:
    if text not in ("", "0", "1", "true", "false"):
        raise UsageError(f"Bad value {text!r} for a flag. Give 1 or 0.")
    return text not in ("0", "false")


SECTION: Option[str | None] = Option(
    "section", "NAME", "Only what ran in this section or interaction.", str, None
)
OCCURRENCE: Option[Occurrence | None] = Option(
    "occurrence", "N|slowest", "Only this run of the section, counted from 1.", parse_occurrence, None
)
RANGE: Option[TimeRange | None] = Option(
    "range", "START..END", "Only this time, such as 1.5s..2s.", _parse_range, None
)
THREAD: Option[int | None] = Option("thread", "N", "Only this thread, counted from 0.", _parse_thread, None)
NO_SOURCE = Option("no-source", "", "Leave out source text, which only html holds.", _parse_flag, False)
# Every format heeds these.
COMMON: tuple[Option[object], ...] = (SECTION, OCCURRENCE, RANGE, THREAD, NO_SOURCE)
MIN_DURATION = Option(
    "min-duration",
    "TIME",
    "Leave shorter calls off the timeline, such as 1ms.",
    parse_duration,
    0,
    keyword="min_duration_us",
)
METRIC: Option[str] = Option(
    "metric", f"[{'|'.join(METRICS)}]", "What collapsed counts.", _parse_metric, "time", "time"
)
SHARE = Option(
    "share", "PERCENT", "The own time that hot-functions covers.", _parse_share, 0.9, "90%", sign="%"
)
