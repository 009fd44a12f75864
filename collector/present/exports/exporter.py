"""What an export format is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from collector.analysis.compare import Metric
from collector.model.profile import Profile


@dataclass(frozen=True)
class ExportOptions:
    # Only what ran in the sections and interactions of this name.
    section: str | None = None
    # Leave shorter calls off the timeline.
    min_duration_us: int = 0
    # What the number after each stack is.
    metric: Metric = "time"
    # The share of all own time to cover.
    share: float = 0.9


@dataclass(frozen=True)
class Exporter:
    name: str
    description: str
    suffix: str
    media_type: str
    # Yields the file piece by piece, and raises CollectorError before the first piece if it can.
    write: Callable[[Profile, ExportOptions], Iterator[bytes]]
    # The fields of ExportOptions that it heeds.
    options: tuple[str, ...] = ("section",)
    # It holds single calls only, so it lacks those that were too short for the timeline.
    timeline_only: bool = False

    @property
    def is_binary(self) -> bool:
        return not self.media_type.startswith(("text/", "application/json"))
