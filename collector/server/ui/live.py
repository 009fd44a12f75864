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
    # The app has been too busy to heed the last start or stop.
    pending: bool = False


class Live(Protocol):
    """Called from request threads. A command raises CollectorError if that recording has ended."""

    @property
    def shim_path(self) -> str:
        """Where a page gets the shim, relative to the UI."""

    def states(self) -> Mapping[str, LiveState]:
        """The profiles that are being recorded now, by id."""

    def start(self, profile_id: str) -> None: ...

    def stop(self, profile_id: str) -> None: ...

    def set_filters(self, profile_id: str, filters: Sequence[LiveFilter]) -> None:
        """Replace the ordered filters. Raises UsageError, and changes nothing, if a pattern is bad."""
