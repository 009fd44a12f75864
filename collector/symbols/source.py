"""The interface that every source of symbols has."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from collector.errors import CollectorError


class Origin(Enum):
    """Where a name came from, best first."""

    NAME_SECTION = "name-section"
    DWARF = "dwarf"
    SOURCE_MAP = "source-map"
    SYMBOL_MAP = "symbol-map"
    TWIN = "twin"
    EXPORT = "export"
    IMPORT = "import"
    LOADER = "loader"
    METHOD_TABLE = "method-table"
    NONE = "none"


class Location(NamedTuple):
    file: str
    line: int | None


class MalformedSymbolsError(CollectorError):
    def __init__(self, file: str, position: str, problem: str) -> None:
        super().__init__(
            f"{file}, {position}: {problem}. Copy the file again from the build that made the module."
        )


class MismatchError(CollectorError):
    def __init__(self, file: str, module: str, reason: str) -> None:
        super().__init__(
            f"Refused {file} for {module}: {reason}. Use the file from the very build that made the module."
        )


class SymbolSource:
    """Answers what it knows about one module. A lazy source may raise `CollectorError` from any method."""

    origin: Origin
    # True if something beyond the number of functions ties it to the module.
    confirmed = True
    # What the user should know about how far it can be trusted.
    caveat: str | None = None

    def name(self, index: int) -> str | None:
        """As the toolchain wrote it, so perhaps mangled."""
        return None

    def location(self, index: int) -> Location | None:
        return None

    def location_at(self, index: int, offset: int) -> Location | None:
        """Of the instruction at this file offset, which is in function `index`."""
        return None

    def text(self, file: str) -> str | None:
        return None


class NameList(SymbolSource):
    def __init__(self, origin: Origin, names: Mapping[int, str]) -> None:
        self.origin = origin
        self.names = names

    def name(self, index: int) -> str | None:
        return self.names.get(index)
