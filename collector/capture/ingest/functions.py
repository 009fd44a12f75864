"""Gives the functions of all threads one numbering."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from collector.capture.ingest.wire import MAX_FUNCTION_ID, Fields, WireError
from collector.model.profile import PROFILER, WASM, Function, Module, Notice
from collector.model.tree import Ints
from collector.runtimes.registry import runtime_of
from collector.store.writer import ProfileWriter

FOLDED = Function("(folded call paths)", PROFILER)
OUTSIDE = Function("(outside recorded functions)", PROFILER)
# As in runtime_hooks/assembly/recorder/layout.ts.
_FOLDED_ID = 0
LINE_FUNCTION = 1 << 25
MAX_LINE = (1 << 24) - 1
OUTSIDE_FUNCTION = LINE_FUNCTION - 1
MAX_FUNCTIONS = 1_000_000
MAX_MODULES = 10_000


class ModuleNames(Protocol):
    """What is known about a wasm module that a page had probed."""

    matched_rules: set[str]

    @property
    def notices(self) -> Sequence[Notice]: ...

    def function(self, index: int) -> Function: ...

    def source_text(self, function: Function) -> str | None: ...

    def module(self) -> Module: ...

    def seen_names(self) -> list[str]: ...

    def __len__(self) -> int: ...


# Finds a module by its hash.
WasmNames = Callable[[str], ModuleNames | None]


class ProfileFunctions:
    """A function enters the profile when it first runs."""

    def __init__(self, writer: ProfileWriter, names: WasmNames | None, *, keep_source: bool) -> None:
        self._keep_source = keep_source
        self._writer = writer
        self._names = names
        self._ids: dict[Hashable, int] = {}
        # By id.
        self.listed: list[Function] = []
        self._modules: dict[str, ModuleNames] = {}
        self._sources: set[str] = set()

    @property
    def notices(self) -> list[Notice]:
        return [notice for module in self._modules.values() for notice in module.notices]

    def __contains__(self, function: Function) -> bool:
        return _identity(function) in self._ids

    def restore(self, functions: Sequence[Function]) -> None:
        self._ids = {_identity(function): number for number, function in enumerate(functions)}
        self.listed = list(functions)

    def id_of(self, function: Function) -> int:
        if function not in self:
            if len(self.listed) >= MAX_FUNCTIONS:
                raise WireError(f"a recording can hold {MAX_FUNCTIONS} functions. Narrow it with --include")
            self._ids[_identity(function)] = len(self.listed)
            self._writer.set_function(len(self.listed), function)
            self.listed.append(function)
        return self._ids[_identity(function)]

    def add_module(self, module_hash: str) -> ModuleNames | None:
        """None if this collector never saw it, as after a restart."""
        if self._names and (names := self._names(module_hash)) is not None:
            self._modules[module_hash] = names
            self._writer.set_module(names.module())
        return self._modules.get(module_hash)

    def wasm_function(self, module_hash: str, index: int) -> Function:
        names = self._modules.get(module_hash)
        if names is None or index >= len(names):
            return Function(
                f"wasm-function[{index}]", WASM, index=index, module_hash=module_hash, name_source="none"
            )
        function = names.function(index)
        key = f"{module_hash[:16]} {function.file}"
        if self._keep_source and key not in self._sources and (text := names.source_text(function)):
            self._sources.add(key)
            self._writer.set_source(key, text)
        return replace(function, source=key) if key in self._sources else function


def _identity(function: Function) -> Hashable:
    return (function.module_hash, function.index) if function.module_hash else function


class ThreadFunctions:
    """What one thread's own function ids stand for."""

    def __init__(self, shared: ProfileFunctions) -> None:
        self._shared = shared
        self._defined: dict[int, Function] = {_FOLDED_ID: FOLDED, OUTSIDE_FUNCTION: OUTSIDE}
        self._profile_ids: dict[int, int] = {}
        # (first id, count, hash), in order
        self._modules: list[tuple[int, int, str]] = []

    def define(self, fields: Fields) -> None:
        if len(self._defined) > MAX_FUNCTIONS:
            raise WireError(f"a thread can define {MAX_FUNCTIONS} functions")
        function = Function(
            name=fields.text("name"),
            runtime=fields.text("runtime", 32),
            module=fields.text("module"),
            file=fields.optional_text("file"),
            line=fields.integer("line", -MAX_FUNCTION_ID) if "line" in fields else None,
            source=fields.optional_text("source"),
            probe=fields.optional_text("probe", 64) or "",
            variant=fields.optional_text("variant", 64) or "",
        )
        # An adapter may know better, as when the user has asked for a library by name.
        library = fields.flag("library") if "library" in fields else runtime_of(function).is_library(function)
        self._defined[fields.integer("id", 1, MAX_FUNCTION_ID)] = replace(function, library=library)

    def define_module(self, fields: Fields) -> ModuleNames | None:
        if len(self._modules) >= MAX_MODULES:
            raise WireError(f"a thread can probe {MAX_MODULES} modules")
        module = (
            fields.integer("firstId", 1, MAX_FUNCTION_ID),
            fields.integer("count", 0, MAX_FUNCTION_ID),
            fields.text("hash", 128),
        )
        self._modules = sorted({*self._modules, module})
        return self._shared.add_module(module[2])

    def to_profile_ids(self, ids: Ints) -> Ints:
        distinct, positions = np.unique(ids, return_inverse=True)
        return np.array([self._profile_id(local) for local in distinct.tolist()], np.int64)[positions]

    def _profile_id(self, local: int) -> int:
        if LINE_FUNCTION < local <= LINE_FUNCTION + MAX_LINE:
            return LINE_FUNCTION - local
        if local not in self._profile_ids:
            self._profile_ids[local] = self._shared.id_of(
                self._defined.get(local) or self._wasm_function(local)
            )
        return self._profile_ids[local]

    def _wasm_function(self, local: int) -> Function:
        if position := bisect_right(self._modules, local, key=lambda module: module[0]):
            first_id, count, module_hash = self._modules[position - 1]
            if local < first_id + count:
                return self._shared.wasm_function(module_hash, local - first_id)
        raise WireError(f"function {local} was never defined")
