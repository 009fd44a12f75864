"""Writes a profile file, a little at a time."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np

from collector.base.atomic import replacing
from collector.model.counters import Counts
from collector.model.profile import Function, Module, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.model.tree import Ints
from collector.store import rows, schema
from collector.store.columns import compress, pack_columns
from collector.store.upgrade import upgrade_file

_ROW_OVERHEAD = 300


def spans_row(spans: Spans) -> rows.Row:
    start, end = int(spans.start_us.min()), int(spans.end_us.max())
    columns = {
        "node": spans.node,
        "depth": spans.depth,
        # Ends only grow, so their differences are tiny. The first is counted from the chunk's start.
        "end_step_us": np.diff(spans.end_us, prepend=start),
        "duration_us": spans.end_us - spans.start_us,
    }
    row = {"thread": spans.thread, "start_us": start, "end_us": end, "count": len(spans)}
    return {**row, **pack_columns(columns)}


class ProfileWriter:
    """Changes wait in memory until `commit`, so the file is locked only briefly and is always whole.

    A commit that fails keeps its changes for the next one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pending_bytes = 0
        self.failed = False
        self._existed = path.exists()
        self._appended: list[rows.Statement] = []
        self._replaced: dict[tuple[str, object], rows.Statement] = {}

    def set_meta(self, key: str, value: object) -> None:
        self._replace("meta", key, {"key": key, "value": json.dumps(value)})

    def set_info(self, info: ProfileInfo) -> None:
        self.set_meta("info", asdict(info))

    def set_thread(self, thread_id: int, thread: Thread) -> None:
        self._replace("threads", thread_id, {"id": thread_id, **rows.THREADS.row(thread)})

    def set_module(self, module: Module) -> None:
        self._replace("modules", module.hash, rows.MODULES.row(module))

    def set_function(self, function_id: int, function: Function) -> None:
        self._replace("functions", function_id, {"id": function_id, **rows.FUNCTIONS.row(function)})

    def set_source(self, key: str, text: str) -> None:
        blob = compress(text.encode(errors="replace"))
        self.pending_bytes += len(blob)
        self._replace("sources", key, {"key": key, "text": blob})

    def add_attachment(self, kind: str, text: str) -> None:
        self._replaced["attachments", None] = schema.ATTACHMENTS_TABLE, {}
        self._append("attachments", {"kind": kind, "text": compress(text.encode(errors="replace"))})

    def add_nodes(self, thread: int, parent: Ints, function: Ints, origin: Ints | None = None) -> None:
        """Nodes are numbered in the order they are added, across all threads."""
        columns = {"parent": parent, "function": function, **({} if origin is None else {"origin": origin})}
        self._append("nodes", {"thread": thread, **pack_columns(columns)})

    def add_slice(self, thread: int, start_us: int, end_us: int, nodes: Ints, counts: Counts) -> None:
        """`counts` is what this slice added to each of the nodes."""
        order = np.argsort(nodes)
        block = pack_columns({"node_step": np.diff(nodes[order], prepend=0), **counts.take(order)})
        self._append("slices", {"thread": thread, "start_us": start_us, "end_us": end_us, **block})

    def set_totals(self, counts: Counts) -> None:
        """Save the sum of all slices so far, which spares readers from adding them up."""
        insert = (
            "INSERT INTO totals (last_slice, columns, data)"
            " SELECT coalesce(max(id), 0), :columns, :data FROM slices"
        )
        self._appended += [("DELETE FROM totals", {}), (insert, pack_columns(counts))]

    def add_spans(self, spans: Spans) -> None:
        self._append("spans", spans_row(spans))

    def add_event(self, event: Event) -> None:
        self._append("events", rows.EVENTS.row(event))

    def remove_event(self, event: Event) -> None:
        """The last one that began then, whatever its length."""
        same = "thread = :thread AND kind = :kind AND name = :name AND start_us = :start_us"
        remove = f"DELETE FROM events WHERE id = (SELECT max(id) FROM events WHERE {same})"
        self._appended.append((remove, rows.EVENTS.row(event)))

    def commit(self) -> None:
        self.failed = True
        # A file that was deleted meanwhile is not made again from its second half.
        if not self._existed and not self.path.exists():
            self._create()
        with schema.connect(self.path) as connection:
            # A killed process cannot damage the file; only a power cut can. That is the price of
            # committing several times a second.
            connection.execute("PRAGMA synchronous = OFF")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                upgrade_file(connection)
                for statement, values in (*self._replaced.values(), *self._appended):
                    connection.execute(statement, values)
        self._replaced.clear()
        self._appended.clear()
        self.pending_bytes = 0
        self.failed = False
        self._existed = True

    def _create(self) -> None:
        """Build the empty file under another name, so that no reader meets it half made."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(":memory:")) as connection, replacing(self.path) as draft:
                connection.executescript(
                    f"PRAGMA application_id = {schema.APPLICATION_ID};"
                    f"PRAGMA user_version = {schema.FORMAT_VERSION};{schema.TABLES}"
                )
                if first_info := self._replaced.get(("meta", "info")):
                    with connection:
                        connection.execute(*first_info)
                draft.write_bytes(connection.serialize())
        except OSError as error:
            raise schema.ProfileFileError(
                f"Cannot write {self.path}: {error.strerror}. Free some space there or choose another folder."
            ) from error

    def _append(self, table: str, row: rows.Row) -> None:
        self.pending_bytes += _ROW_OVERHEAD + sum(
            len(value) for value in row.values() if isinstance(value, str | bytes)
        )
        self._appended.append(rows.insert(table, row))

    def _replace(self, table: str, key: object, row: rows.Row) -> None:
        self._replaced[table, key] = rows.insert(table, row)
