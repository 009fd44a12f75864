"""Symbol files: tells their kind from their contents, and finds them in what `--symbols` names."""

from __future__ import annotations

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from collector.errors import CollectorError, UsageError
from collector.symbols.decoding import decompressed
from collector.symbols.outline import Outline
from collector.symbols.registry import SOURCES
from collector.symbols.source import FileFormat, MalformedSymbolsError, Parsed, SymbolSource
from collector.symbols.sources import symbol_map
from collector.wasm.parser import MAX_MODULE_BYTES, core_modules, is_component

_ZIP_MAGIC = b"PK\x03\x04"
_SKIPPED_FOLDERS = re.compile(r"\..*|node_modules|__pycache__")
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)


@dataclass(eq=False)
class SymbolFile:
    """Read and parsed on first use, then kept."""

    name: str
    read: Callable[[], bytes]
    # Named by itself, not found in a folder or an archive.
    explicit: bool = True
    # The names of the modules that took it. It is then no surprise that others do not.
    users: set[str] = field(default_factory=set)
    # Why a module did not take it: that with the same stem, or else the first.
    refusal: str | None = None

    @property
    def stem(self) -> str:
        return stem_of(self.name)

    def sources_for(self, outline: Outline) -> list[SymbolSource]:
        if isinstance(self.parsed, CollectorError):
            raise self.parsed.with_traceback(None)
        return self.parsed.sources_for(outline)

    @cached_property
    def parsed(self) -> Parsed | CollectorError:
        try:
            return parse_symbols(self.read(), self.name)
        except CollectorError as error:
            return error


class SymbolLibrary:
    """What `--symbols` names. It is searched again for each module, so a rebuild needs no restart."""

    def __init__(self, paths: Sequence[Path | str] = ()) -> None:
        self.paths = [Path(path) for path in paths]
        self._known: dict[Path, tuple[tuple[int, int], list[SymbolFile]]] = {}
        for path in self.paths:
            if not path.exists():
                raise UsageError(
                    f"--symbols: {path} does not exist. Give a symbol map, a source map, an unstripped "
                    "module, a wheel, or a folder of them."
                )

    def files(self) -> list[SymbolFile]:
        return list(dict.fromkeys(file for path in self.paths for file in self.files_at(path)))

    def files_at(self, path: Path) -> list[SymbolFile]:
        if not path.is_dir():
            return self._files_in(path, explicit=True)
        return [file for each in _search(path) for file in self._files_in(each, explicit=each in self.paths)]

    def _files_in(self, path: Path, *, explicit: bool) -> list[SymbolFile]:
        try:
            status = path.stat()
            version = (status.st_mtime_ns, status.st_size)
            if path not in self._known or self._known[path][0] != version:
                self._known[path] = version, _unpack(path, explicit=explicit)
        except OSError:
            self._known[path] = (0, 0), [SymbolFile(str(path), partial(read_file, path), explicit)]
        return self._known[path][1]


def parse_symbols(data: bytes, file: str) -> Parsed:
    data = decompressed(data, file)
    for file_format in _formats():
        if file_format.recognises(data):
            return file_format.parse(data, file)
    if data.startswith(_ZIP_MAGIC):
        raise MalformedSymbolsError(file, f"byte {len(data)}", "the archive is cut short or damaged")
    if data.startswith(b"\x7fELF"):
        raise MalformedSymbolsError(file, "byte 0", "it is a native library, not a WebAssembly module")
    # It fails, and says at which line.
    return symbol_map.FORMAT.parse(data, file)


def stem_of(name: str) -> str:
    """`app` for dist/app.wasm, app.js.symbols and app.wasm.debug.wasm."""
    return re.split(r"[/\\!]", name)[-1].partition(".")[0].lower()


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CollectorError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _formats() -> list[FileFormat]:
    return [kind.file_format for kind in SOURCES if kind.file_format]


def _searched_suffixes() -> tuple[str, ...]:
    plain = [suffix for file_format in _formats() for suffix in file_format.suffixes]
    return (*plain, *(f"{suffix}.gz" for suffix in plain), ".whl")


def _search(folder: Path) -> Iterator[Path]:
    suffixes = _searched_suffixes()
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _SKIPPED_FOLDERS.fullmatch(name))
        paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(suffixes))
        yield from (path for path in paths if path.is_file())


def _unpack(path: Path, *, explicit: bool) -> list[SymbolFile]:
    """A wheel or a component stands for the files inside it."""
    whole = [SymbolFile(str(path), partial(read_file, path), explicit)]
    if not path.is_file():
        return whole
    with path.open("rb") as file:
        head = file.read(8)
    if is_component(head):
        data = path.read_bytes()
        try:
            spans = core_modules(data, str(path))
        except CollectorError:
            return whole
        return [
            SymbolFile(f"{path} (core module {number})", partial(bytes, data[start:end]), False)
            for number, (start, end) in enumerate(spans)
        ]
    if not head.startswith(_ZIP_MAGIC):
        return whole
    suffixes = _searched_suffixes()
    try:
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if name.lower().endswith(suffixes)]
    except _ZIP_ERRORS:
        return whole
    return [SymbolFile(f"{path}!{name}", partial(_read_member, path, name), False) for name in members]


def _read_member(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as member:
            return member.read(MAX_MODULE_BYTES + 1)
    except (KeyError, *_ZIP_ERRORS) as error:
        raise MalformedSymbolsError(str(path), f"in {name}", f"the archive is damaged ({error})") from error
