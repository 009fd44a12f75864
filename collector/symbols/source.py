"""The interface that every source of symbols has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from collector.errors import CollectorError
from collector.model.notices import symbols_mismatch
from collector.model.profile import Notice
from collector.symbols.outline import Outline
from collector.wasm.module import WasmModule


class Origin(StrEnum):
    """Where a name came from. A new source need not be listed: it can use `Origin("its-name")`."""

    DOTNET_METADATA = "dotnet-metadata"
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

    @classmethod
    def _missing_(cls, value: object) -> Origin:
        origin = str.__new__(cls, value)
        origin._name_ = origin._value_ = str(value)
        return origin


class Location(NamedTuple):
    file: str
    line: int | None


class MalformedSymbolsError(CollectorError):
    def __init__(
        self,
        file: str,
        position: str,
        problem: str,
        remedy: str = "Copy the file again from the build that made the module.",
    ) -> None:
        super().__init__(f"{file}, {position}: {problem}. {remedy}")


class MismatchError(CollectorError):
    def __init__(self, file: str, module: str, reason: str) -> None:
        self.notice = symbols_mismatch(module=module, file=file, reason=reason)
        super().__init__(self.notice.message)


class SymbolSource:
    """Answers what it knows about one module. A lazy source may raise `CollectorError` from any method."""

    origin: Origin
    # True if something beyond the number of functions ties it to the module.
    confirmed = True
    # What the user should know about how far it can be trusted.
    caveat: Notice | None = None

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


class Parsed(Protocol):
    """A symbol file, not yet tied to a module."""

    def sources_for(self, outline: Outline) -> list[SymbolSource]:
        """Raises `MismatchError` if the file is not this module's."""


class FileFormat(NamedTuple):
    # What to pick up in a folder or a wheel. A file's contents decide how it is read.
    suffixes: tuple[str, ...]
    recognises: Callable[[bytes], bool]
    # Given the bytes and the file's name. Raises `MalformedSymbolsError`.
    parse: Callable[[bytes, str], Parsed]


class Companion(NamedTuple):
    """A file beside the module that is no symbol file, and can only be read together with the module."""

    has_url: Callable[[str], bool]
    read: Callable[[WasmModule, bytes], SymbolSource]


@dataclass(frozen=True)
class SourceKind:
    """One line of the registry: the ways in which a kind of source is found."""

    # Stored with each function that it names.
    origin: Origin
    # What the module itself holds. A `CollectorError` becomes a warning.
    in_module: Callable[[WasmModule, Outline], SymbolSource | None] | None = None
    file_format: FileFormat | None = None
    companion: Companion | None = None
    # The custom section in which a module gives the URL of such a file.
    url_section: str | None = None
    # Files to try beside a module that has no names, given the module and its file name. Each miss is a
    # 404 in the page's console, so only the names that toolchains really use.
    guesses: Callable[[WasmModule, str], Iterable[str]] | None = None
