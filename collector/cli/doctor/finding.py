from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from collector.errors import CollectorError

Level = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    """A problem stops a recording, and a warning degrades it. The text of either includes the remedy."""

    level: Level
    subject: str
    text: str


def attempt(subject: str, check: Callable[[], str], on_error: Level = "problem") -> Finding:
    try:
        return Finding("ok", subject, check())
    except CollectorError as error:
        return Finding(on_error, subject, str(error))
