"""How a report names a line, or a function that has none, and quotes it."""

from pathlib import PurePosixPath

from collector.analysis.lines import Places
from collector.analysis.source_text import SourceText
from collector.present.report.blocks import Code, Part, Place

_LONGEST_QUOTE = 120


class PlaceNames:
    def __init__(self, places: Places, *, with_source: bool = True) -> None:
        self._with_source = with_source
        self.places = places
        self._source = SourceText(places.profile)

    def name(self, place: int) -> list[Part]:
        number, line = int(self.places.function[place]), int(self.places.line[place])
        function = self.places.profile.functions[number]
        if not line:
            return [Place(function.name, "bold", number)]
        position = f"{PurePosixPath(function.file).name}:{line}" if function.file else f"line {line}"
        return [Place(position, "bold", number, line), " in ", Place(function.name, "", number, line)]

    def quote(self, place: int, lead: str = ": ") -> list[Part]:
        """Nothing if the profile lacks the source."""
        function = self.places.profile.functions[self.places.function[place]]
        text = self._source.line(function, int(self.places.line[place])).expandtabs(1)
        shown = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
        return [lead, Code(shown, "cyan")] if text and self._with_source else []

    def quoted(self, place: int) -> list[Part]:
        return [*self.name(place), *self.quote(place)]
