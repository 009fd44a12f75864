"""Finds the module that the wasm frames of another tool's output belong to, and their names in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collector.errors import CollectorError, UsageError
from collector.symbols.files import SymbolLibrary, stem_of
from collector.symbols.local_modules import LocalModule, checked_warnings, open_modules
from collector.symbols.readable_names import readable_name
from collector.symbols.source import Location, Origin
from collector.symbols.sources.symbol_map import SymbolMap
from collector.symbols.sources.twin import Twin
from collector.symbols.table import SymbolTable


@dataclass(frozen=True)
class Frame:
    """At least one of `index` and `offset` is known."""

    # Whatever tells modules apart in that output: a URL, a core module's number, or nothing.
    module: str
    index: int | None
    offset: int | None = None
    # The offset is that of the function, not of an instruction in it.
    at_start: bool = False


class Named(NamedTuple):
    name: str
    location: Location | None


class Rewritten(NamedTuple):
    data: bytes
    warnings: Sequence[str] = ()


class FrameNamer:
    """Without --module, an unstripped twin stands in for it, and a bare symbol map goes unchecked."""

    def __init__(self, module_paths: Sequence[Path], library: SymbolLibrary) -> None:
        self.warnings: list[str] = []
        self.named_count = self.frame_count = 0
        self._library = library
        self._modules = [module for path in module_paths for module in open_modules(path, library)]
        self._maps: list[SymbolMap] = []
        if module_paths:
            checked_warnings((module.table for module in self._modules), library)
        else:
            self._use_symbols_alone()

    def names(self, frames: Iterable[Frame], file: str) -> dict[Frame, Named]:
        groups: dict[str, list[Frame]] = {}
        for frame in dict.fromkeys(frames):
            groups.setdefault(frame.module, []).append(frame)
        if not groups:
            raise CollectorError(
                f"{file} has no wasm frames to name. It should be a saved profile, a DevTools trace, a "
                ".cpuprofile, a stack trace with lines such as wasm-function[7], a perf map or a jitdump."
            )
        names: dict[Frame, Named] = {}
        problems = []
        for key, group in groups.items():
            found = self._by_module(group) if self._modules else self._by_map(group, alone=len(groups) == 1)
            if isinstance(found, str):
                problems.append(
                    f"The frames{' of ' + key if key else ''} in {file} keep their names: {found}."
                )
            else:
                names |= found
        if len(problems) == len(groups):
            raise CollectorError("\n".join(problems[:5]) + " Give --module the very module that ran.")
        self.warnings += problems
        tables = [module.table for module in self._modules]
        self.warnings += [notice.message for notice in checked_warnings(tables, SymbolLibrary())]
        self.named_count, self.frame_count = len(names), sum(map(len, groups.values()))
        return names

    def _use_symbols_alone(self) -> None:
        for file in self._library.files():
            parsed = file.parsed
            if isinstance(parsed, CollectorError) and file.explicit:
                raise parsed
            if isinstance(parsed, SymbolMap):
                self._maps.append(parsed)
            elif isinstance(parsed, Twin) and (sources := parsed.own_sources()):
                self._modules.append(LocalModule(b"", SymbolTable(parsed.outline, sources, ())))
        if not self._modules and not self._maps:
            raise UsageError(
                "Say where the names are: --module for the module that ran, --symbols for its symbol map or "
                "unstripped twin, or both. A source map needs --module too."
            )

    def _by_module(self, frames: Sequence[Frame]) -> dict[Frame, Named] | str:
        verdicts = [(module, _misfit(module, frames)) for module in self._modules]
        fitting = [module for module, misfit in verdicts if not misfit]
        if not fitting:
            return (self._maps and self._by_map(frames, alone=False)) or str(verdicts[0][1])
        stem = stem_of(frames[0].module)
        fitting = [module for module in fitting if stem_of(module.table.outline.name) == stem] or fitting
        if len({module.table.outline.code_digest for module in fitting}) > 1:
            return f"they fit both {fitting[0].table.outline.name} and {fitting[1].table.outline.name}"
        table, names = fitting[0].table, {}
        for frame in frames:
            offset = _offset_in(fitting[0], frame)
            index = table.outline.function_at(offset or 0) if frame.index is None else frame.index
            assert index is not None
            name, file, line, origin = table.symbol(index)
            location = None if offset is None or frame.at_start else table.location_at(index, offset)
            location = location or (Location(file, line) if file else None)
            if origin != Origin.NONE or location:
                names[frame] = Named(name, location)
        return names

    def _by_map(self, frames: Sequence[Frame], *, alone: bool) -> dict[Frame, Named] | str:
        maps = [each for each in self._maps if stem_of(each.file) == stem_of(frames[0].module)]
        maps = maps or (self._maps if alone else [])
        if len(maps) != 1:
            return "nothing tells which of the symbol files, if any, is theirs"
        symbols = maps[0].names
        indices = {frame: frame.index for frame in frames if frame.index is not None}
        if not indices:
            return "they have offsets but no function indices, which a symbol map needs"
        if (highest := max(indices.values())) > max(symbols):
            return f"they include function {highest}, but {maps[0].file} ends at {max(symbols)}"
        self.warnings.append(
            f"{maps[0].file} was used unchecked. Add --module to check it against the module."
        )
        names = {frame: readable_name(symbols.get(index, "")) for frame, index in indices.items()}
        return {frame: Named(name, None) for frame, name in names.items() if name}


def _offset_in(module: LocalModule, frame: Frame) -> int | None:
    """wasmtime counts from the start of the component, browsers from that of the core module."""
    if frame.offset is None or frame.index is None or frame.index >= len(module.table):
        return frame.offset
    inner = frame.offset - module.start
    return inner if inner in module.table.outline.body(frame.index) else frame.offset


def _misfit(module: LocalModule, frames: Sequence[Frame]) -> str | None:
    outline = module.table.outline
    if module.number is not None and frames[0].module.isdecimal() and int(frames[0].module) != module.number:
        return "they are of another core module"
    for frame in frames:
        if frame.index is not None and not outline.imported_count <= frame.index < outline.function_count:
            return f"they include function {frame.index}, which {outline.name} does not define"
        if (offset := _offset_in(module, frame)) is None:
            continue
        index = outline.function_at(offset)
        if index is None or frame.index not in (None, index):
            what = "code" if frame.index is None else f"function {frame.index}"
            return f"they have {what} at 0x{offset:x}, but {outline.name} does not"
        if frame.at_start and offset != outline.body(index).start:
            return f"they have a function that starts at 0x{offset:x}, but {outline.name} does not"
    return None
