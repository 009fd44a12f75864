"""What a report is made of, whatever its format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Styled:
    text: str
    # In the terminal, as rich spells it.
    style: str = ""


class Name(Styled):
    """Text from the app, which no format may take for markup. Any other text must be our own."""


class Code(Name):
    """A line of the app's source."""


@dataclass(frozen=True)
class Place(Name):
    """It names a function, or a line of one, to which a page can link."""

    function: int = 0
    line: int = 0


Part = str | Styled


class Line:
    def __init__(self, *parts: Part, style: str = "") -> None:
        self.parts = parts
        self.style = style


class Title(Line):
    """It begins a report."""


class Detail(Line):
    """It belongs to the line above it."""


class Note(Line):
    """It says how to read the figures. It stands apart, and is never cut short."""


@dataclass(frozen=True)
class Table:
    """Figures, and in the last column what they are of."""

    headings: Sequence[str]
    rows: Sequence[tuple[Sequence[Part], Line]]
    # Its indentation means something.
    is_tree: bool = False


class Space:
    """A blank line."""


Block = Line | Table | Space


def text_of(part: Part) -> str:
    return part if isinstance(part, str) else part.text


def joined(items: Iterable[Sequence[Part]], separator: str = ", ") -> list[Part]:
    return [part for item in items for part in (separator, *item)][1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
