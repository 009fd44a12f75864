"""How a file of an earlier format becomes one of today's.

A reader applies the steps to the rows that it reads, and so leaves the file as it is. Only a writer, which
was asked to change the file, applies them to the file.
"""

import sqlite3
from typing import Any

from collector.model.notices import SYMBOL_KINDS, UNPROFILED
from collector.store import schema

# By the version that added them: the new columns of each table, with the text that earlier rows stand for.
_ADDED_COLUMNS = {
    2: {
        "threads": {"costs": "{}"},
        "functions": {"probe": "", "variant": ""},
        "nodes": {"columns": "parent,function"},
        "slices": {"columns": "node_step,calls,resumes,self_us"},
        "totals": {"columns": "calls,resumes,self_us"},
        "spans": {"columns": "node,depth,end_step_us,duration_us"},
    },
}


def is_current(connection: sqlite3.Connection) -> bool:
    return schema.pragma(connection, "user_version") == schema.FORMAT_VERSION


def implied_values(connection: sqlite3.Connection, table: str) -> dict[str, str]:
    """What each row of the table would also hold, had it been written today."""
    return {column: text for name, column, text in _additions(connection) if name == table}


def upgrade_meta(connection: sqlite3.Connection, meta: dict[str, Any]) -> None:
    """Gives format 1's warnings the fields that code reads. An upgraded file can still hold such warnings."""
    for key, name in (("info", "warnings"), ("ingest", "notices")):
        for notice in meta[key][name] if key in meta else ():
            if "fields" not in notice:
                notice["fields"] = _implied_fields(connection, str(notice["code"]), str(notice["message"]))


def _implied_fields(connection: sqlite3.Connection, code: str, sentence: str) -> dict[str, object]:
    if code.endswith("-unsupported"):
        return {UNPROFILED: True}
    if code not in SYMBOL_KINDS:
        return {}
    # Only the sentence says which module it is about. The longest, because `a.wasm` is also in `data.wasm`.
    named = [name for (name,) in connection.execute("SELECT name FROM modules") if name in sentence]
    return {"module": max(named, key=len)} if named else {}


def upgrade_file(connection: sqlite3.Connection) -> None:
    """Within the caller's transaction."""
    if is_current(connection):
        return
    for table, column, text in _additions(connection):
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {column} TEXT NOT NULL DEFAULT '{text}'")
    connection.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")


def _additions(connection: sqlite3.Connection) -> list[tuple[str, str, str]]:
    stored = schema.pragma(connection, "user_version")
    return [
        (table, column, text)
        for version, tables in _ADDED_COLUMNS.items()
        if version > stored
        for table, columns in tables.items()
        for column, text in columns.items()
    ]
