"""Asks a module's sources of symbols in turn, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from collector.errors import CollectorError
from collector.model.notices import symbols_malformed
from collector.model.profile import DOTNET, WASM, Function, Module, Notice
from collector.runtimes.dotnet.aot_names import AotName, aot_images, decode
from collector.runtimes.registry import runtime_of
from collector.symbols import toolchain
from collector.symbols.outline import Outline
from collector.symbols.readable_names import readable_name
from collector.symbols.registry import ranks
from collector.symbols.source import Location, MismatchError, Origin, SymbolSource
from collector.symbols.sources.compiled_methods import CompiledCode

T = TypeVar("T")


class Symbol(NamedTuple):
    name: str
    file: str | None
    line: int | None
    origin: Origin


def placeholder(index: int) -> str:
    return f"wasm-function[{index}]"


def notice_for(error: CollectorError, module: str) -> Notice:
    if isinstance(error, MismatchError):
        return error.notice
    return symbols_malformed(module=module, error=str(error))


class SymbolTable:
    """Names are demangled, and DWARF is read, only on demand. So `warnings` can grow with any call."""

    def __init__(
        self,
        outline: Outline,
        sources: Iterable[SymbolSource],
        warnings: Iterable[Notice],
        compiled: CompiledCode | None = None,
    ) -> None:
        self.compiled = compiled
        self.outline = outline
        self.warnings = list(warnings)
        rank_of = ranks()
        self._sources = sorted(sources, key=lambda source: rank_of[source.origin])

    def __len__(self) -> int:
        return self.outline.function_count

    def name(self, index: int) -> str:
        return self._name(index)[0]

    def symbol(self, index: int) -> Symbol:
        name, origin = self._name(index)
        found = self._first(lambda source: source.location(index))
        file, line = found[0] if found else (None, None)
        return Symbol(name, file, line, origin)

    def location_at(self, index: int, offset: int) -> Location | None:
        """Of the instruction at a file offset."""
        found = self._first(lambda source: source.location_at(index, offset))
        return found[0] if found else None

    def source_text(self, file: str) -> str | None:
        """Only what a source map embeds: no path that a module names is ever opened."""
        found = self._first(lambda source: source.text(file))
        return found[0] if found else None

    def function(self, index: int, module_hash: str, method: AotName | None = None) -> Function:
        """If its `source` is set, save `source_text(function.file)` under that key.

        `method` is the one of its `methods` to go by, if not the first.
        """
        name, file, line, origin = self.symbol(index)
        methods = self.methods(index)
        if method and method.name:
            name = method.shown(len(methods) - 1)
        source = f"{module_hash[:16]}:{file}" if file and self.source_text(file) else None
        method = method or next(iter(methods), None)
        runtime, module = (
            (DOTNET, method.assembly) if method and method.assembly else (WASM, self.outline.name)
        )
        function = Function(name, runtime, module, file, line, index, module_hash, origin.value, source)
        return replace(function, library=runtime_of(function).is_library(function))

    def module(self, module_hash: str, url: str = "") -> Module:
        return Module(module_hash, self.outline.name, url, self.outline.to_facts())

    def methods(self, index: int) -> Sequence[AotName]:
        """What a function of a .NET runtime was in C#, if it was compiled ahead of time."""
        if self.compiled:
            return self.compiled.methods(index)
        if self.outline.toolchain != toolchain.DOTNET or index < self.outline.imported_count:
            return ()
        method = decode(self._native_name(index)[0], self._aot_images)
        return [method] if method else ()

    @cached_property
    def _aot_images(self) -> frozenset[str]:
        return aot_images(self._native_name(index)[0] for index in range(len(self)))

    def _name(self, index: int) -> tuple[str, Origin]:
        methods = self.methods(index)
        if not (methods and methods[0].name):
            return self._native_name(index)
        origin = Origin.DOTNET_METADATA if self.compiled else self._native_name(index)[1]
        return methods[0].shown(len(methods) - 1), origin

    def _native_name(self, index: int) -> tuple[str, Origin]:
        found = self._first(lambda source: (symbol := source.name(index)) and readable_name(symbol))
        return found or (placeholder(index), Origin.NONE)

    def _first(self, ask: Callable[[SymbolSource], T | None]) -> tuple[T, Origin] | None:
        for source in self._sources:
            try:
                if answer := ask(source):
                    return answer, source.origin
            except CollectorError as error:
                self._sources = [other for other in self._sources if other is not source]
                self.warnings.append(notice_for(error, self.outline.name))
        return None
