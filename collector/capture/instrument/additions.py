"""Appends definitions to a module. Nothing is inserted, so every index of the original keeps its meaning."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from collector.wasm import encoding
from collector.wasm.assembly import END, i32
from collector.wasm.module import Kind, Section, SectionId, WasmModule
from collector.wasm.parser import MODULE_HEADER
from collector.wasm.types import FUNCREF, FUNCTION_TYPE, I32, ValueType

_ORDER = list(SectionId)
_HAS_MAXIMUM = b"\x01"
_MUTABLE = b"\x01"
_ACTIVE_IN_TABLE = b"\x02"
_FUNCTION_INDICES = b"\x00"
_HINTS_SECTION = "metadata.code.branch_hint"
# One byte long, and 0.
_UNLIKELY = b"\x01\x00"
# These describe code by its offset, which probes change.
_STALE_SECTIONS = (
    ".debug_",
    "build_id",
    "external_debug_info",
    "linking",
    "metadata.code.",
    "reloc.",
    "sourceMappingURL",
)


class Additions:
    """Each `add_` method returns the index of what it added."""

    def __init__(self, module: WasmModule) -> None:
        self._module = module
        self._entries: dict[SectionId, list[bytes]] = defaultdict(list)
        self._types: dict[bytes, int] = {}
        self._hints: dict[int, bytes] = {}

    def add_type(self, params: Sequence[ValueType], results: Sequence[ValueType]) -> int:
        # A type of the module's own might not do: in a recursion group it differs from the recorder's.
        entry = bytes((FUNCTION_TYPE,)) + encoding.vector(params) + encoding.vector(results)
        if entry not in self._types:
            self._types[entry] = len(self._module.types) + self._add(SectionId.TYPE, entry)
        return self._types[entry]

    def add_function(self, type_index: int, code: bytes) -> int:
        return self.add_body(type_index, b"\0" + code)

    def add_body(self, type_index: int, body: bytes) -> int:
        """For a function that declares locals."""
        self._add(SectionId.CODE, encoding.sized(body))
        return self._module.function_count + self._add(SectionId.FUNCTION, encoding.unsigned(type_index))

    def add_table(self, entry: bytes) -> int:
        before = len(self._module.imported(Kind.TABLE)) + len(self._module.tables)
        return before + self._add(SectionId.TABLE, entry)

    def add_function_table(self, functions: Sequence[int]) -> int:
        """One of fixed size, that starts out holding these."""
        table = self.add_table(FUNCREF + _HAS_MAXIMUM + encoding.unsigned(len(functions)) * 2)
        placement = _ACTIVE_IN_TABLE + encoding.unsigned(table) + i32(0) + END
        self.add_element(
            placement + _FUNCTION_INDICES + encoding.vector([*map(encoding.unsigned, functions)])
        )
        return table

    def add_variable(self) -> int:
        """A global i32 that starts at 0."""
        return self.add_global(I32 + _MUTABLE + i32(0) + END)

    def add_export(
        self, name: str, params: Sequence[ValueType], results: Sequence[ValueType], code: bytes
    ) -> None:
        self.export_function(name, self.add_function(self.add_type(params, results), code + END))

    def add_memory(self, entry: bytes) -> int:
        before = len(self._module.imported(Kind.MEMORY)) + len(self._module.memories)
        return before + self._add(SectionId.MEMORY, entry)

    def add_global(self, entry: bytes) -> int:
        before = len(self._module.imported(Kind.GLOBAL)) + len(self._module.globals)
        return before + self._add(SectionId.GLOBAL, entry)

    def add_element(self, entry: bytes) -> int:
        return len(self._module.elements) + self._add(SectionId.ELEMENT, entry)

    def export_function(self, name: str, function: int) -> None:
        self._add(
            SectionId.EXPORT, encoding.name(name) + bytes((Kind.FUNCTION,)) + encoding.unsigned(function)
        )

    def mark_rare(self, function: int, branches: Sequence[int]) -> None:
        """By rising offset in its body. An engine moves what they lead to out of the way of the hot code."""
        self._hints[function] = encoding.vector([*map(_unlikely_at, branches)])

    def _add(self, section_id: SectionId, entry: bytes) -> int:
        self._entries[section_id].append(entry)
        return len(self._entries[section_id]) - 1

    def write(self, bodies: Sequence[bytes | memoryview]) -> list[bytes | memoryview]:
        """The pieces of the new module. `bodies` include their sizes."""
        view = memoryview(self._module.data)
        pieces: list[bytes | memoryview] = [MODULE_HEADER]
        missing = [each for each in _ORDER if each in self._entries and not self._module.section(each)]
        for section in self._module.sections:
            while missing and _ORDER.index(missing[0]) < _ORDER.index(section.id):
                pieces += self._extended(missing.pop(0), 0, [])
            if section.id == SectionId.CODE and self._hints:
                hints = [encoding.unsigned(function) + each for function, each in sorted(self._hints.items())]
                pieces.append(encoding.custom_section(_HINTS_SECTION, encoding.vector(hints)))
            if section.id in self._entries:
                reader = self._module.reader(section)
                count = reader.unsigned()
                items = bodies if section.id == SectionId.CODE else [view[reader.position : section.end]]
                pieces += self._extended(section.id, count, items)
            elif not _is_stale(section):
                pieces.append(view[section.header : section.end])
        for section_id in missing:
            pieces += self._extended(section_id, 0, [])
        return pieces

    def _extended(
        self, section_id: SectionId, count: int, items: Sequence[bytes | memoryview]
    ) -> list[bytes | memoryview]:
        added = self._entries[section_id]
        payload = [encoding.unsigned(count + len(added)), *items, *added]
        return [bytes((section_id,)) + encoding.unsigned(sum(map(len, payload))), *payload]


@lru_cache(maxsize=1 << 12)
def _unlikely_at(offset: int) -> bytes:
    return encoding.unsigned(offset) + _UNLIKELY


def _is_stale(section: Section) -> bool:
    return section.name.startswith(_STALE_SECTIONS)
