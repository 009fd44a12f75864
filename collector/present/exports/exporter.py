"""What an export format is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar, cast

from collector.model.profile import Profile
from collector.present.exports.options import COMMON, METRIC, MIN_DURATION, SECTION, SHARE, Option

T = TypeVar("T")


class ExportOptions:
    """The values for one export. `options[OPTION]` reads any of them, or gives its default."""

    def __init__(self, **values: object) -> None:
        self._values = values
        self.section = self[SECTION]
        self.min_duration_us = self[MIN_DURATION]
        self.metric = self[METRIC]
        self.share = self[SHARE]

    def __getitem__(self, option: Option[T]) -> T:
        return cast(T, self._values.get(option.key, option.default))


@dataclass(frozen=True)
class Exporter:
    name: str
    description: str
    suffix: str
    media_type: str
    # Yields the file piece by piece, and raises CollectorError before the first piece if it can.
    write: Callable[[Profile, ExportOptions], Iterator[bytes]]
    # The options that `write` heeds.
    takes: tuple[Option[object], ...] = COMMON
    # It holds single calls only, so it lacks those that were too short for the timeline.
    timeline_only: bool = False
    # It is only for profiles of this runtime.
    runtime: str | None = None
    # What the user should know about the file.
    caveats: Callable[[Profile, ExportOptions], Iterable[str]] = lambda _profile, _options: ()

    @property
    def options(self) -> dict[str, Option[object]]:
        return {option.name: option for option in self.takes}

    def parse_options(self, texts: Mapping[str, str]) -> ExportOptions:
        """Each key of `texts` must be in `options`."""
        return ExportOptions(
            **{self.options[name].key: self.options[name].parse(texts[name]) for name in texts}
        )

    @property
    def is_binary(self) -> bool:
        return not self.media_type.startswith(("text/", "application/json"))
