"""The options of exports. `collector export` makes its flags from these, and the route its parameters."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from collector.analysis.compare import Metric
from collector.base.units import parse_duration
from collector.errors import UsageError

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Option(Generic[T_co]):
    # `--name` in the command, and `?name=` in the route.
    name: str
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


def _parse_metric(text: str) -> Metric:
    if text not in ("time", "calls"):
        raise UsageError(f"Bad metric {text!r}. Use time or calls.")
    return "time" if text == "time" else "calls"


def _parse_share(text: str) -> float:
    if not (percent := re.fullmatch(r"(\d+\.?\d*|\.\d+) *%", text.strip())):
        raise UsageError(f"Bad share {text!r}. Give a percentage with its sign, such as 10%.")
    if not 0 < float(percent[1]) <= 100:
        raise UsageError(f"Bad share {text!r}. Give more than 0% and at most 100%.")
    return float(f"{percent[1]}e-2")


SECTION: Option[str | None] = Option(
    "section", "NAME", "Only what ran in this section or interaction.", str, None
)
MIN_DURATION = Option(
    "min-duration",
    "TIME",
    "Leave shorter calls off the timeline, such as 1ms.",
    parse_duration,
    0,
    keyword="min_duration_us",
)
METRIC: Option[Metric] = Option(
    "metric", "[time|calls]", "What collapsed counts.", _parse_metric, "time", "time"
)
SHARE = Option(
    "share", "PERCENT", "The own time that hot-functions covers.", _parse_share, 0.9, "90%", sign="%"
)
