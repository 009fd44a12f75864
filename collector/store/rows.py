"""Rows by the names of their columns, so that a table can gain a column or lack one."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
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
    present = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    if not present:
        raise ValueError(f"it has no table of {table}")
    stored, implied = [name for name in names if name in present], implied_values(connection, table)
    for found in connection.execute(f"SELECT {', '.join(stored)} FROM {table} {clauses}", values):
        yield dict(zip(stored, found, strict=True), **implied)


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
        field_of = {self.renamed.get(each.name, each.name): each.name for each in fields(self.record)}
        readers = [*((name, json.loads) for name in self.as_json), *self.converted.items()]
        records = []
        for row in select(connection, self.name, field_of, clauses, values):
            for column in self.renamed.values():
                if column in row:
                    row[field_of[column]] = row.pop(column)
            for name, convert in readers:
                if name in row:
                    row[name] = convert(row[name])
            records.append(self.record(**row))
        return records


def _frames(stack: list[list[int]]) -> list[tuple[int, int]]:
    return [(int(node), int(start)) for node, start in stack]


THREADS = RecordTable(
    "threads", Thread, as_json=["stack", "costs"], converted={"stack": _frames, "costs": Costs.from_json}
)
MODULES = RecordTable("modules", Module, as_json=["facts"])
FUNCTIONS = RecordTable("functions", Function, converted={"library": bool}, renamed={"index": "wasm_index"})
EVENTS = RecordTable("events", Event, as_json=["detail"])
