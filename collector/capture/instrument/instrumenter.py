"""Keeps the modules that pages have sent, by content, with their names and their probed forms."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from collector.capture.filters.rules import Rule, selects
from collector.capture.instrument.allocator_forms import NamedAllocator
from collector.capture.instrument.allocators import NO_ALLOCATOR, Allocator, find_allocator
from collector.capture.instrument.interpreters import event_path
from collector.capture.instrument.rehearsal import rehearsal_modules
from collector.capture.instrument.rewriter import Engine, Rewritten, rewrite
from collector.capture.instrument.script_engines import script_engine_notices
from collector.model.profile import DOTNET, JS, WASM, Function, Module, Notice
from collector.runtimes.dotnet.aot_names import AotName, Part
from collector.symbols.files import SymbolLibrary
from collector.symbols.naming import name_module
from collector.symbols.side_files import url_file_name
from collector.symbols.source import Origin
from collector.symbols.table import SymbolTable
from collector.symbols.toolchain import DOTNET as DOTNET_TOOLCHAIN
from collector.symbols.toolchain import has_minified_names
from collector.wasm.module import Kind, WasmModule
from collector.wasm.parser import parse_module

# Of the modules as they were sent. Parsed, named and probed, one takes about four times as much.
CACHE_BYTES = 96 << 20
_SMALLEST_WEIGHT = 16 << 10
_MAX_NAME_LENGTH = 200


class ProbedModule:
    """What a recording needs to know about a module. It outlives the cache, and holds no probed code."""

    def __init__(self, module_hash: str, url: str, module: WasmModule, table: SymbolTable) -> None:
        self._hash = module_hash
        self._url = url
        self._imports = len(module.imported_functions)
        # JavaScript knows an import by the name that it is linked by, unless that is minified or a number.
        minified = has_minified_names(module)
        self._import_names = {
            index: item.name
            for index, item in enumerate(module.imported_functions)
            if item.name and not (minified or item.name.isdigit())
        }
        self._table = table
        # Of the C# methods that share a function, the first that the rules include.
        self._chosen: dict[int, AotName] = {}
        self.rewriter_notices: Sequence[Notice] = ()
        # The text of each rule that matched a function.
        self.matched_rules: set[str] = set()

    def __len__(self) -> int:
        return len(self._table)

    def function(self, index: int) -> Function:
        index = self._starter(index)
        function = self._table.function(index, self._hash, self._chosen.get(index))
        if index in self._import_names:
            function = replace(function, name=self._import_names[index], name_source=Origin.IMPORT.value)
        return replace(function, runtime=JS) if index < self._imports else function

    def source_text(self, function: Function) -> str | None:
        return self._table.source_text(function.file) if function.file else None

    def module(self) -> Module:
        return self._table.module(self._hash, self._url)

    def seen_names(self) -> list[str]:
        return [self._name(index) for index in range(len(self))]

    @property
    def notices(self) -> list[Notice]:
        """Naming a function can add to them."""
        return [*self.rewriter_notices, *self._table.warnings]

    def select(self, rules: Sequence[Rule], *, native: bool) -> frozenset[int]:
        """The functions and imports that the rules include. Of a .NET runtime's own, only with `native`."""
        is_whole = native or self._table.outline.toolchain != DOTNET_TOOLCHAIN
        needs_names = any("name" in rule.conditions for rule in rules)
        selected = set()
        for index in range(len(self)):
            if methods := self._table.methods(index):
                wanted = [
                    method
                    for method in methods
                    if (is_whole or method.is_recorded)
                    and (not rules or selects(rules, self._method_fields(index, method), self.matched_rules))
                ]
                if wanted:
                    self._chosen[index] = wanted[0]
                    selected.add(index)
            elif is_whole and (
                not rules or selects(rules, self._fields(index, needs_names), self.matched_rules)
            ):
                selected.add(index)
        return frozenset(selected)

    @property
    def resuming(self) -> frozenset[int]:
        """Of the selected functions, those that continue an earlier call."""
        return frozenset(index for index, method in self._chosen.items() if method.part == Part.STEP)

    def _fields(self, index: int, with_name: bool) -> dict[str, str]:
        return {
            "name": self._name(index) if with_name else "",
            "runtime": JS if index < self._imports else WASM,
            "module": self._table.outline.name,
            "module_hash": self._hash,
            "index": str(self._starter(index)),
        }

    def _method_fields(self, index: int, method: AotName) -> dict[str, str]:
        fields = self._fields(index, not method.name) | ({"name": method.name} if method.name else {})
        if method.assembly:
            fields |= {"runtime": DOTNET, "module": method.assembly}
            fields |= {"namespace": method.namespace, "type": method.type, "method": method.method}
        return fields

    def _starter(self, index: int) -> int:
        """An async method or an iterator is one function in a profile, and two in the module."""
        return self._table.compiled.starter(index) if self._table.compiled else index

    def _name(self, index: int) -> str:
        return self._import_names.get(index) or self._table.name(index)


class CachedModule:
    def __init__(self, module_hash: str, module: WasmModule) -> None:
        self.hash = module_hash
        self.module = module
        self.probed: ProbedModule | None = None
        self._lock = threading.Lock()
        self._last: tuple[tuple[frozenset[int], Engine, Allocator, frozenset[int]], Rewritten] | None = None

    def probe(
        self,
        url: str,
        side_files: Mapping[str, bytes],
        engine: Engine,
        rules: Sequence[Rule],
        library: SymbolLibrary,
        allocators: Sequence[NamedAllocator] | None,
        *,
        assemblies: Sequence[bytes],
        native: bool,
    ) -> bytes:
        """With `allocators`, which may be empty, the module's allocator gets probes too."""
        # Names are looked up at every load, because symbol files change while the module does not.
        with self._lock:
            module = self.module
            table = name_module(module, side_files, library, assemblies)
            probed = ProbedModule(self.hash, url, module, table)
            allocator = NO_ALLOCATOR if allocators is None else find_allocator(module, table, allocators)
            choice = probed.select(rules, native=native), engine, allocator, probed.resuming
            if not self._last or self._last[0] != choice:
                unsafe, notices = event_path(module) if native else (frozenset(), [])
                notices += script_engine_notices(module)
                rewritten = rewrite(
                    module,
                    self.hash,
                    choice[0] - unsafe,
                    engine,
                    rehearsal=rehearsal_modules,
                    allocator=allocator,
                    resuming=probed.resuming,
                )
                self._last = choice, replace(rewritten, notices=(*notices, *rewritten.notices))
            probed.rewriter_notices = self._last[1].notices
            self.probed = probed
            return self._last[1].data


class Instrumenter:
    """Safe to use from several threads."""

    def __init__(
        self,
        rules: Callable[[], Sequence[Rule]],
        symbols: Sequence[Path | str] = (),
        allocators: Sequence[NamedAllocator] = (),
    ) -> None:
        self._allocators = allocators
        self._rules = rules
        self._library = SymbolLibrary(symbols)
        self._lock = threading.Lock()
        self._cache: OrderedDict[str, CachedModule] = OrderedDict()

    def add(self, data: bytes, url: str) -> CachedModule:
        """Raises `MalformedModuleError`. The URL gives the module its name, and is never opened."""
        module_hash = hashlib.sha256(data).hexdigest()
        if known := self.cached(module_hash):
            return known
        file = unquote(url_file_name(url))[:_MAX_NAME_LENGTH]
        module = parse_module(data, file or f"module-{module_hash[:8]}.wasm")
        module.file = file or _extension_name(module) or module.file
        with self._lock:
            added = self._cache.setdefault(module_hash, CachedModule(module_hash, module))
            weight = sum(map(_weight, self._cache.values()))
            while weight > CACHE_BYTES and len(self._cache) > 2:
                weight -= _weight(self._cache.popitem(last=False)[1])
        return added

    def cached(self, module_hash: str) -> CachedModule | None:
        with self._lock:
            if module_hash in self._cache:
                self._cache.move_to_end(module_hash)
            return self._cache.get(module_hash)

    def probe(
        self,
        cached: CachedModule,
        url: str,
        side_files: Mapping[str, bytes],
        engine: Engine,
        *,
        heap: bool = False,
        assemblies: Sequence[bytes] = (),
        native: bool = True,
    ) -> bytes:
        """Without `native`, a .NET runtime gets probes only in the methods that were compiled into it."""
        allocators = self._allocators if heap else None
        return cached.probe(
            url,
            side_files,
            engine,
            self._rules(),
            self._library,
            allocators,
            assemblies=assemblies,
            native=native,
        )

    def find(self, module_hash: str) -> ProbedModule | None:
        cached = self.cached(module_hash)
        return cached.probed if cached else None


def _weight(cached: CachedModule) -> int:
    return max(len(cached.module.data), _SMALLEST_WEIGHT)


def _extension_name(module: WasmModule) -> str | None:
    """Pyodide loads extension modules from its own file system, so they come with no URL."""
    names = [name for name in module.exported(Kind.FUNCTION) if name.startswith("PyInit_")]
    return f"{names[0].removeprefix('PyInit_')[:_MAX_NAME_LENGTH]}.so" if len(names) == 1 else None
