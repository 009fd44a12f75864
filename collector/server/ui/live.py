"""What the UI needs from whoever runs the recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class LiveFilter:
    pattern: str
    include: bool


@dataclass(frozen=True)
class LiveState:
    paused: bool = False
    filters: Sequence[LiveFilter] = ()


class Live(Protocol):
    """Called from request threads. A command raises CollectorError if that recording has ended."""

    def states(self) -> Mapping[str, LiveState]:
        """The profiles that are being recorded now, by id."""

    def start(self, profile_id: str) -> None: ...

    def stop(self, profile_id: str) -> None: ...

    def set_filters(self, profile_id: str, filters: Sequence[LiveFilter]) -> None:
        """Replace the ordered filters. Raises UsageError, and changes nothing, if a pattern is bad."""
