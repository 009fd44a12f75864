"""Names the C functions of Pyodide and its extensions after the Python names that they are registered as.

The tables are static data, so they are read from the module's initial memory. A structure counts only if
every pointer in it makes sense. In position-independent code, pointers count from 0 and linked ones are 0.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from collector.model.tree import Ints
from collector.symbols.outline import Outline
from collector.symbols.source import Origin, SourceKind, SymbolSource
from collector.symbols.sources import python_layouts as layout
from collector.symbols.toolchain import PYODIDE, PYTHON_EXTENSION
from collector.wasm.instructions import Instruction
from collector.wasm.module import WasmModule, constant_value
from collector.wasm.types import I32

# A Python name and the function that it stands for.
Binding = tuple[str, int]

_NAME = re.compile(rb"([A-Za-z_][\w.]{0,199})\0")
_LARGEST_MEMORY = 1 << 28
_LARGEST_OBJECT = 1 << 20
_LONGEST_TABLE = 4096
_MOST_PARAMETERS = 5
_MOST_OWNERS = 3
_SHORTEST_UNOWNED_TABLE = 3


class MethodTables(SymbolSource):
    origin = Origin.METHOD_TABLE

    def __init__(self, module: WasmModule) -> None:
        self._module = module

    def name(self, index: int) -> str | None:
        return self._names.get(index)

    @cached_property
    def _names(self) -> dict[int, str]:
        memory = _StaticMemory(self._module)
        by_owner: dict[int, dict[str, str]] = {}
        for name, index in (*memory.modules(), *memory.static_types(), *memory.type_specs()):
            by_owner.setdefault(index, {}).setdefault(name.removesuffix(" (set)").rpartition(".")[0], name)
        for name, index in memory.unowned_methods():
            by_owner.setdefault(index, {"": name})
        # Types share functions, and the optimiser merges equal ones. Any one of the names would mislead.
        return {
            index: " | ".join(names.values())
            for index, names in by_owner.items()
            if len(names) <= _MOST_OWNERS
        }


class _StaticMemory:
    def __init__(self, module: WasmModule) -> None:
        placed = [
            (address, segment)
            for segment in module.data_segments
            if segment.memory == 0 and (address := _base(segment.offset)) < _LARGEST_MEMORY
        ]
        size = max((address + segment.end - segment.start for address, segment in placed), default=0)
        # Trailing zeros are left out of a module, and a structure near the end may reach into them.
        self.bytes = bytearray((size // 4 + 2 * layout.TYPE_WORDS) * 4)
        for address, segment in placed:
            self.bytes[address : address + segment.end - segment.start] = module.payload(segment)
        self.words = np.frombuffer(self.bytes, "<u4")
        self.size = size
        self.slots = {
            _base(element.offset) + slot: index
            for element in module.elements
            if element.table == 0
            for slot, index in enumerate(element.functions)
            if index is not None and _takes_pointers(module, index)
        }
        self.slots.pop(0, None)
        self._claimed: set[int] = set()

    def modules(self) -> Iterator[Binding]:
        for words in self._objects(layout.MODULE_NAME, layout.MODULE_WORDS):
            if not any(words[1 : layout.MODULE_NAME]) and (name := self._text(words[layout.MODULE_NAME])):
                yield from self._methods(f"{name}.", words[layout.MODULE_METHODS])

    def static_types(self) -> Iterator[Binding]:
        for words in self._objects(layout.TYPE_NAME, layout.TYPE_WORDS):
            name = self._text(words[layout.TYPE_NAME])
            slots = [(slot, words[word]) for word, slot in layout.TYPE_FUNCTIONS.items()]
            if not name or words[layout.TYPE_SIZE] > _LARGEST_OBJECT or not self._are_functions(slots):
                continue
            yield from self._methods(f"{name}.", words[layout.TYPE_METHODS])
            yield from self._properties(name, words[layout.TYPE_GETSET])
            for word, slot_names in layout.TYPE_TABLES.items():
                table = list(zip(slot_names, self._read(words[word], len(slot_names)), strict=False))
                slots += table if self._are_functions(table) else []
            yield from self._bind(f"{name}.", slots)

    def type_specs(self) -> Iterator[Binding]:
        starts = self._name_pointers
        tables = self.words[starts + layout.SPEC_SLOTS]
        starts = starts[(tables > 0) & (tables < self.size) & (tables % 4 == 0)]
        first_ids = self.words[self.words[starts + layout.SPEC_SLOTS] // 4]
        for start in starts[(first_ids > 0) & (first_ids < len(layout.SPEC_SLOT_NAMES))].tolist():
            name_pointer, size, item_size, _, table = self.words[
                start : start + layout.SPEC_SLOTS + 1
            ].tolist()
            name, rows = self._text(name_pointer), self._rows(table, 2)
            if not name or "." not in name or max(size, item_size) > _LARGEST_OBJECT:
                continue
            slots = {
                layout.SPEC_SLOT_NAMES[row[0]]: row[1] for row in rows if row[0] < len(layout.SPEC_SLOT_NAMES)
            }
            functions = [slot for slot in slots.items() if slot[0] not in layout.SPEC_DATA_SLOTS]
            if len(slots) == len(rows) and self._are_functions(functions):
                yield from self._methods(f"{name}.", slots.get("tp_methods", 0))
                yield from self._properties(name, slots.get("tp_getset", 0))
                yield from self._bind(f"{name}.", functions)

    def unowned_methods(self) -> Iterator[Binding]:
        """Those that code registers. A lone one could be chance, so its doc must start with its name."""
        flags = self.words[self._name_pointers + 2] & ~np.uint32(layout.BINDING_FLAGS)
        for address in (self._name_pointers[np.isin(flags, layout.CALLING_CONVENTIONS)] * 4).tolist():
            name_pointer, slot, _, doc = self.words[address // 4 :][: layout.METHOD_WORDS].tolist()
            if address in self._claimed or slot not in self.slots or not (name := self._text(name_pointer)):
                continue
            table = self._methods("", address)
            if len({index for _, index in table}) >= _SHORTEST_UNOWNED_TABLE:
                yield from table
            elif self.bytes.startswith(f"{name}(".encode(), doc):
                yield name, self.slots[slot]

    @cached_property
    def _name_pointers(self) -> Ints:
        """The words that point at what could be the first character of a name."""
        starts = np.flatnonzero((self.words > 0) & (self.words < self.size))
        first = np.frombuffer(self.bytes, np.uint8)[self.words[starts]]
        return starts[np.isin(first | 0x20, [*range(ord("a"), ord("z") + 1), ord("_") | 0x20])]

    def _objects(self, name_word: int, word_count: int) -> Iterator[list[int]]:
        starts = self._name_pointers[self._name_pointers >= name_word] - name_word
        static = np.isin(self.words[starts], layout.STATIC_REFERENCE_COUNTS) & (self.words[starts + 2] == 0)
        return (self.words[start : start + word_count].tolist() for start in starts[static].tolist())

    def _methods(self, prefix: str, address: int) -> list[Binding]:
        slots = []
        for name_pointer, slot, flags, doc in self._rows(address, layout.METHOD_WORDS):
            name = self._text(name_pointer)
            if not name or flags & ~layout.BINDING_FLAGS not in layout.CALLING_CONVENTIONS or doc > self.size:
                return []
            slots.append((name, slot))
        if not self._are_functions(slots):
            return []
        row_size = 4 * layout.METHOD_WORDS
        self._claimed.update(range(address, address + row_size * len(slots), row_size))
        return self._bind(prefix, slots)

    def _properties(self, owner: str, address: int) -> list[Binding]:
        slots = []
        for name_pointer, getter, setter, _, _ in self._rows(address, layout.GETSET_WORDS):
            if not (name := self._text(name_pointer)):
                return []
            slots += [(name, getter), (f"{name} (set)", setter)]
        return self._bind(f"{owner}.", slots) if self._are_functions(slots) else []

    def _are_functions(self, slots: list[tuple[str, int]]) -> bool:
        return all(not slot or slot in self.slots for _, slot in slots)

    def _bind(self, prefix: str, slots: list[tuple[str, int]]) -> list[Binding]:
        return [(prefix + name, self.slots[slot]) for name, slot in slots if slot]

    def _rows(self, address: int, width: int) -> list[list[int]]:
        """Up to the row that starts with 0. Empty if there is no such row."""
        if not address or address % 4:
            return []
        start = address // 4
        ends = np.flatnonzero(self.words[start : start + _LONGEST_TABLE * width : width] == 0)
        count = int(ends[0]) if len(ends) else 0
        rows: list[list[int]] = self.words[start : start + count * width].reshape(count, width).tolist()
        return rows

    def _read(self, address: int, count: int) -> list[int]:
        words: list[int] = self.words[address // 4 : address // 4 + count].tolist()
        return words if address and not address % 4 else []

    def _text(self, address: int) -> str | None:
        match = _NAME.match(self.bytes, address) if address else None
        return match[1].decode() if match else None


def _base(offset: tuple[Instruction, ...]) -> int:
    """An offset that is not constant is the imported base of position-independent code, perhaps plus some."""
    return constant_value(tuple(each for each in offset if each.name.endswith(".const"))) or 0


def _takes_pointers(module: WasmModule, index: int) -> bool:
    params, results = module.signature(index)
    return len(params) <= _MOST_PARAMETERS and {*params, *results} <= {I32}


def _in_module(module: WasmModule, outline: Outline) -> MethodTables | None:
    return MethodTables(module) if outline.toolchain in (PYODIDE, PYTHON_EXTENSION) else None


KIND = SourceKind(Origin.METHOD_TABLE, in_module=_in_module)
