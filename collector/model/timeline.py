"""What happened when. Times are microseconds since the profile began."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from collector.model.event_kinds import MEMORY
from collector.model.tree import Ints

TimeRange = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Spans:
    """Calls of one thread, each an enter and its leave, in the order in which they left.

    A callee therefore comes before its caller, and `depth` settles the nesting of equal times.
    """

    thread: int
    node: Ints
    depth: Ints
    start_us: Ints
    end_us: Ints

    def __len__(self) -> int:
        return len(self.node)


@dataclass(frozen=True)
class Event:
    """Anything on the timeline that is not a call. docs/events.md lists the kinds."""

    thread: int
    kind: str
    name: str
    start_us: int
    duration_us: int = 0
    detail: Mapping[str, Any] = field(default_factory=dict)

    @property
    def end_us(self) -> int:
        return self.start_us + self.duration_us

    @property
    def memory_bytes(self) -> int | None:
        """The size of a linear memory, if this is a reading of one."""
        size = self.detail.get("bytes")
        return size if self.kind == MEMORY and isinstance(size, int) else None
