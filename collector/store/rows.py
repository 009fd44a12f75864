"""Rows by the names of their columns, so that a table can gain a column or lack one."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from collector.model.costs import Costs
from collector.model.profile import Function, Module, Thread
from collector.model.timeline import Event
from collector.store.upgrade import implied_values

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = dict[str, Any]
Statement = tuple[str, Mapping[str, Any]]
Record = TypeVar("Record", bound="DataclassInstance")


def insert(table: str, row: Row) -> Statement:
    places = ", ".join(f":{name}" for name in row)
    return f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", row


def select(
    connection: sqlite3.Connection,
    table: str,
    names: Iterable[str],
    clauses: str = "",
    values: Sequence[object] = (),
) -> Iterator[Row]:
    """A row lacks the names that the table lacks."""
    stored, implied = _stored(connection, table, names), implied_values(connection, table)
    for found in connection.execute(f"SELECT {', '.join(stored)} FROM {table} {clauses}", values):
        yield dict(zip(stored, found, strict=True), **implied)


def _stored(connection: sqlite3.Connection, table: str, names: Iterable[str]) -> list[str]:
    present = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    if not present:
        raise ValueError(f"it has no table of {table}")
    return [name for name in names if name in present]


@dataclass(frozen=True)
class RecordTable(Generic[Record]):
    """A table with a column for each field of a dataclass. A missing column gets the field's default."""

    name: str
    record: type[Record]
    # The fields that are stored as JSON, and those that need converting once read.
    as_json: Sequence[str] = ()
    converted: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    # Where a field's name is a word of SQL.
    renamed: Mapping[str, str] = field(default_factory=dict)

    def row(self, record: Record) -> Row:
        return {
            self.renamed.get(name, name): json.dumps(value, default=vars) if name in self.as_json else value
            for name, value in vars(record).items()
        }

    def read(
        self, connection: sqlite3.Connection, clauses: str, values: Sequence[object] = ()
    ) -> list[Record]:
        """A column at a time, since a dict for each row makes opening a profile a third slower."""
        field_of = {self.renamed.get(each.name, each.name): each for each in fields(self.record)}
        stored = _stored(connection, self.name, field_of)
        query = f"SELECT {', '.join(stored)} FROM {self.name} {clauses}"
        if not (found := connection.execute(query, values).fetchall()):
            return []
        columns = dict(zip(stored, zip(*found, strict=True), strict=True))
        arguments = (
            self._decoded(each.name, columns[column]) if column in columns else _defaults(each, len(found))
            for column, each in field_of.items()
        )
        return list(map(self.record, *arguments))

    def _decoded(self, name: str, column: Iterable[Any]) -> Iterable[Any]:
        if name in self.as_json:
            column = map(json.loads, column)
        return map(self.converted[name], column) if name in self.converted else column


def _defaults(missing: Field[Any], count: int) -> list[Any]:
    if missing.default_factory is not MISSING:
        return [missing.default_factory() for _ in range(count)]
    if missing.default is MISSING:
        raise ValueError(f"a table has no column for {missing.name}")
    return [missing.default] * count


def _frames(stack: list[list[int]]) -> list[tuple[int, int]]:
    return [(int(node), int(start)) for node, start in stack]


THREADS = RecordTable(
    "threads", Thread, as_json=["stack", "costs"], converted={"stack": _frames, "costs": Costs.from_json}
)
MODULES = RecordTable("modules", Module, as_json=["facts"])
FUNCTIONS = RecordTable("functions", Function, converted={"library": bool}, renamed={"index": "wasm_index"})
EVENTS = RecordTable("events", Event, as_json=["detail"])
