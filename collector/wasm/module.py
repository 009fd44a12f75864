"""A parsed module. Every position is an offset from the first byte of the file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, cast

from collector.wasm.instructions import Instruction, read_instructions, read_locals
from collector.wasm.reader import Reader
from collector.wasm.types import FunctionType, GlobalType, Limits, TableType


class SectionId(IntEnum):
    """In the order in which sections must appear. Custom sections may be anywhere."""

    CUSTOM = 0
    TYPE = 1
    IMPORT = 2
    FUNCTION = 3
    TABLE = 4
    MEMORY = 5
    TAG = 13
    GLOBAL = 6
    EXPORT = 7
    START = 8
    ELEMENT = 9
    DATA_COUNT = 12
    CODE = 10
    DATA = 11


class Kind(IntEnum):
    """What is imported or exported."""

    FUNCTION = 0
    TABLE = 1
    MEMORY = 2
    GLOBAL = 3
    TAG = 4


class Section(NamedTuple):
    id: SectionId
    # Empty, except for a custom section.
    name: str
    # Where its id byte is.
    header: int
    # Its payload; for a custom section, what follows the name. DWARF counts from the code section's `start`.
    start: int
    end: int


class Import(NamedTuple):
    module: str
    name: str
    kind: Kind
    # For a function or a tag, the index of its type.
    type: int | TableType | Limits | GlobalType


class Export(NamedTuple):
    name: str
    kind: Kind
    # In the index space of its kind, imports included.
    target: int


class Table(NamedTuple):
    type: TableType
    initial: tuple[Instruction, ...]


class Global(NamedTuple):
    type: GlobalType
    initial: tuple[Instruction, ...]


class Element(NamedTuple):
    # None for a passive or declarative segment, which has no offset either.
    table: int | None
    offset: tuple[Instruction, ...]
    # The function in each slot, or None if it is given by anything but `ref.func`.
    functions: list[int | None]
    # Where the list of slots starts, and where the segment ends.
    items_start: int
    end: int
    uses_expressions: bool


class DataSegment(NamedTuple):
    # None for a passive segment, which has no offset either.
    memory: int | None
    offset: tuple[Instruction, ...]
    start: int
    end: int


class Body(NamedTuple):
    """A function's local declarations and instructions, without the size before them."""

    start: int
    end: int


@dataclass(eq=False, repr=False)
class WasmModule:
    """`tables`, `memories`, `globals`, `tags` and `bodies` hold what the module defines, not its imports."""

    data: bytes
    file: str
    sections: list[Section] = field(default_factory=list)
    # By type index. Structs and arrays are None.
    types: list[FunctionType | None] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    # The type index of every function, imports included.
    function_types: list[int] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    memories: list[Limits] = field(default_factory=list)
    tags: list[int] = field(default_factory=list)
    globals: list[Global] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)
    start_function: int | None = None
    elements: list[Element] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    data_segments: list[DataSegment] = field(default_factory=list)

    @property
    def function_count(self) -> int:
        """Imports included."""
        return len(self.function_types)

    @cached_property
    def imported_functions(self) -> list[Import]:
        return self.imported(Kind.FUNCTION)

    @cached_property
    def all_memories(self) -> list[Limits]:
        """By index, so imports first."""
        return [*(item.type for item in self.imports if isinstance(item.type, Limits)), *self.memories]

    def imported(self, kind: Kind) -> list[Import]:
        return [item for item in self.imports if item.kind == kind]

    def exported(self, kind: Kind) -> dict[str, int]:
        return {item.name: item.target for item in self.exports if item.kind == kind}

    def section(self, section_id: SectionId) -> Section | None:
        return next((section for section in self.sections if section.id == section_id), None)

    def custom_sections(self, name: str) -> list[Section]:
        return [each for each in self.sections if each.id == SectionId.CUSTOM and each.name == name]

    def payload(self, part: Section | Body | DataSegment) -> bytes:
        return self.data[part.start : part.end]

    def reader(self, part: Section | Body | DataSegment) -> Reader:
        return Reader(self.data, self.file, part.start, part.end)

    def signature(self, function: int) -> FunctionType:
        # The parser has checked that it is a function type.
        return cast(FunctionType, self.types[self.function_types[function]])

    def body(self, function: int) -> Body:
        if function < len(self.imported_functions):
            raise IndexError(f"function {function} is imported")
        return self.bodies[function - len(self.imported_functions)]

    def instructions(self, function: int) -> Iterator[Instruction]:
        reader = self.reader(self.body(function))
        read_locals(reader)
        return read_instructions(reader)


def constant_value(expression: tuple[Instruction, ...]) -> int | None:
    """The address or index that an offset expression gives, unless it depends on an import."""
    if len(expression) != 1 or expression[0].name not in ("i32.const", "i64.const"):
        return None
    value: int = expression[0].operands[0]
    return value % (1 << (32 if expression[0].name == "i32.const" else 64))
