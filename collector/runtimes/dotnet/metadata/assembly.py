"""An assembly's types and methods, each known by its row."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from collector.runtimes.dotnet.metadata.tables import Blob, Metadata, MetadataError, Table

_STATE_MACHINE = re.compile(r"<(.+)>d(?:__\d+)?(?:`\d+)?")
_ABSTRACT, _SPECIAL_NAME, _PLATFORM_INVOKE = 0x400, 0x800, 0x2000
_INTERNAL_CALL = 0x1000
_ATTRIBUTE_PARENT_TAG_BITS = 5
_MAX_NESTING = 64


@dataclass(frozen=True, eq=False)
class Type:
    row: int
    # As in the metadata, so a generic type's ends with its arity: List`1.
    name: str
    # Of the outermost type.
    namespace: str
    enclosing: Type | None
    # Those of the enclosing types come first.
    type_parameters: list[str]

    @property
    def path(self) -> tuple[str, ...]:
        """Its name, after those of the types around it."""
        return (*(self.enclosing.path if self.enclosing else ()), self.name)


class StateMachine(NamedTuple):
    """What the compiler makes of an async method or an iterator, whose own body only starts it."""

    type: Type
    kickoff: int


class Assembly:
    """Any method may raise `MetadataError`."""

    def __init__(self, data: bytes) -> None:
        self.metadata = Metadata(data)
        self.name = self.metadata.text(Table.ASSEMBLY, 1, 7)
        self.guid = self.metadata.guid
        self.method_count = self.metadata.rows(Table.METHOD_DEF)
        self._types: dict[int, Type] = {}
        self._members: dict[Type, dict[str, list[int]]] = {}
        self._machines: dict[Type, StateMachine | None] = {}

    def method_name(self, method: int) -> str:
        return self.metadata.text(Table.METHOD_DEF, method, 3)

    def signature(self, method: int) -> Blob:
        return self.metadata.blob(Table.METHOD_DEF, method, 4)

    def has_special_name(self, method: int) -> bool:
        """True of accessors, operators and constructors."""
        return bool(self._flags(method) & _SPECIAL_NAME)

    def is_abstract(self, method: int) -> bool:
        return bool(self._flags(method) & _ABSTRACT)

    def is_extern(self, method: int) -> bool:
        is_internal = self.metadata.cell(Table.METHOD_DEF, method, 1) & _INTERNAL_CALL
        return bool(is_internal or self._flags(method) & _PLATFORM_INVOKE)

    def method_type_parameters(self, method: int) -> list[str]:
        return self._generic_parameters(method << 1 | 1)

    def type_of(self, method: int) -> Type:
        return self.type(bisect_right(self.metadata.column(Table.TYPE_DEF, 5), method))

    def type(self, row: int, depth: int = 0) -> Type:
        if row not in self._types:
            if depth > _MAX_NESTING:
                raise MetadataError("a type is nested in itself")
            outer = self._enclosing_rows.get(row)
            enclosing = self.type(outer, depth + 1) if outer else None
            name, namespace = (self.metadata.text(Table.TYPE_DEF, row, column) for column in (1, 2))
            namespace = enclosing.namespace if enclosing else namespace
            self._types[row] = Type(row, name, namespace, enclosing, self._generic_parameters(row << 1))
        return self._types[row]

    def types_named(self, name: str) -> list[int]:
        return self._type_rows.get(name, [])

    def methods_named(self, type_: Type, name: str) -> list[int]:
        if type_ not in self._members:
            firsts = self.metadata.column(Table.TYPE_DEF, 5)
            end = firsts[type_.row] if type_.row < len(firsts) else self.method_count + 1
            by_name = defaultdict(list)
            for row in range(firsts[type_.row - 1], end):
                by_name[self.method_name(row)].append(row)
            self._members[type_] = by_name
        return self._members[type_].get(name, [])

    def as_state_machine(self, type_: Type) -> StateMachine | None:
        if type_ not in self._machines:
            self._machines[type_] = None
            if type_.enclosing and (found := _STATE_MACHINE.fullmatch(type_.name)):
                # A type's name has dashes where an explicit interface implementation's has dots.
                rows = self.methods_named(type_.enclosing, found[1].replace("-", "."))
                rows = rows if len(rows) == 1 else [row for row in rows if self._names(row, type_)]
                self._machines[type_] = StateMachine(type_, rows[0]) if rows else None
        return self._machines[type_]

    @cached_property
    def _type_rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in range(1, self.metadata.rows(Table.TYPE_DEF) + 1):
            rows[self.metadata.text(Table.TYPE_DEF, row, 1)].append(row)
        return rows

    @cached_property
    def _enclosing_rows(self) -> dict[int, int]:
        return dict(zip(*(self.metadata.column(Table.NESTED_CLASS, at) for at in (0, 1)), strict=True))

    def _flags(self, method: int) -> int:
        return self.metadata.cell(Table.METHOD_DEF, method, 2)

    def _names(self, method: int, type_: Type) -> bool:
        """Whether it has an attribute like [AsyncStateMachine(typeof(type))], whose value ends in 00 00."""
        rows = self._rows_with(Table.CUSTOM_ATTRIBUTE, 0, method << _ATTRIBUTE_PARENT_TAG_BITS)
        values = (self.metadata.blob(Table.CUSTOM_ATTRIBUTE, row, 2).data for row in rows)
        return any(value.replace(b"\\", b"").endswith(f"+{type_.name}\0\0".encode()) for value in values)

    def _generic_parameters(self, owner: int) -> list[str]:
        rows = self._rows_with(Table.GENERIC_PARAM, 2, owner)
        return [self.metadata.text(Table.GENERIC_PARAM, row, 3) for row in rows]

    def _rows_with(self, table: Table, sorted_column: int, value: int) -> range:
        values = self.metadata.column(table, sorted_column)
        return range(bisect_left(values, value) + 1, bisect_right(values, value) + 1)
