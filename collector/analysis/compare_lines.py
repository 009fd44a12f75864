"""How the lines of one function differ between two profiles. Lines match by their text, so they may move."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from collector.analysis.compare import are_timed_alike, identity, under_new_names
from collector.analysis.lines import Places
from collector.analysis.metrics import Metric
from collector.analysis.sections import Occurrence, chosen_ranges
from collector.analysis.source_text import SourceText
from collector.model.profile import Function, Profile


@dataclass(frozen=True)
class LineSide:
    """`amount` includes the library code that the line calls."""

    # None if this profile's source lacks the line.
    line: int | None
    amount: int = 0
    hits: int = 0
    is_rough: bool = False
    # Some of its hits were not timed.
    is_partial: bool = False


@dataclass(frozen=True)
class LineChange:
    text: str
    base: LineSide
    new: LineSide

    @property
    def change(self) -> int:
        return self.new.amount - self.base.amount

    @property
    def is_partial(self) -> bool:
        return self.base.is_partial or self.new.is_partial


class LineComparison:
    def __init__(
        self, base: Profile, new: Profile, metric: Metric, section: str | None, occurrence: Occurrence | None
    ) -> None:
        raw = not are_timed_alike(base, new)
        self._base, self._new = (
            _Lines(Places(profile, chosen_ranges(profile, section, occurrence)), metric, raw)
            for profile in (under_new_names(base, new), new)
        )

    def of(self, function: Function) -> list[LineChange]:
        """The largest change first. Empty unless both profiles hold the function's lines and its source."""
        (old_text, old), (new_text, now) = self._base.of(function), self._new.of(function)
        if not (old and now):
            return []
        changes = [
            LineChange(
                new_text[after - 1] if after else old_text[(before or 0) - 1],
                _side(old, before),
                _side(now, after),
            )
            for before, after in _paired(old_text, new_text)
            if before in old or after in now
        ]
        return sorted(changes, key=lambda one: -abs(one.change))


class _Lines:
    def __init__(self, places: Places, metric: Metric, raw: bool) -> None:
        self._figures = places.figures(metric, raw=raw)
        self._source = SourceText(places.profile)

    def of(self, wanted: Function) -> tuple[list[str], dict[int, LineSide]]:
        """Its file, and its lines by number."""
        figures, places = self._figures, self._figures.places
        functions, key = places.profile.functions, identity(wanted)
        numbers = [n for n, one in enumerate(functions) if one.name == wanted.name and identity(one) == key]
        # Of several functions with one name, none is the one that changed.
        if len(numbers) != 1 or not (text := self._source.of(functions[numbers[0]])):
            return [], {}
        is_memory = figures.metric.is_memory
        is_known = places.is_line if is_memory else places.is_timed
        return [line.strip() for line in text], {
            int(places.line[place]): LineSide(
                int(places.line[place]),
                int(figures.charged[place]),
                int(places.hits[place]),
                bool(figures.is_rough[place]),
                not (is_memory or places.is_complete[place]),
            )
            for place in np.flatnonzero((places.function == numbers[0]) & is_known).tolist()
        }


def _side(lines: dict[int, LineSide], number: int | None) -> LineSide:
    if number is None:
        return LineSide(None)
    # Where lines are partial, one with no figures may have run after the timing ended.
    return lines.get(number) or LineSide(number, is_partial=any(one.is_partial for one in lines.values()))


def _paired(old: list[str], new: list[str]) -> list[tuple[int | None, int | None]]:
    """Line numbers. Lines that were edited in place pair up too."""
    pairs: list[tuple[int | None, int | None]] = []
    for _, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        before, after = range(old_start + 1, old_end + 1), range(start + 1, end + 1)
        if len(before) == len(after):
            pairs += zip(before, after, strict=True)
        else:
            pairs += [*((number, None) for number in before), *((None, number) for number in after)]
    return pairs
