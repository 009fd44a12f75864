"""Writes a profile file, a little at a time."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from collector.model.profile import Function, Module, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.model.tree import Ints
from collector.store import schema
from collector.store.columns import compress, pack_columns

Row = tuple[str, Sequence[Any]]
_ROW_OVERHEAD = 300


class ProfileWriter:
    """Changes wait in memory until `commit`, so the file is locked only briefly and is always whole.

    A commit that fails keeps its changes for the next one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pending_bytes = 0
        self.failed = False
        self._existed = path.exists()
        self._appended: list[Row] = []
        self._replaced: dict[tuple[str, object], Row] = {}

    def set_meta(self, key: str, value: object) -> None:
        self._replace("meta", (key, json.dumps(value)))

    def set_info(self, info: ProfileInfo) -> None:
        self.set_meta("info", asdict(info))

    def set_thread(self, thread_id: int, thread: Thread) -> None:
        self._replace(
            "threads", (thread_id, thread.name, thread.url, thread.end_us, json.dumps(thread.stack))
        )

    def set_module(self, module: Module) -> None:
        self._replace("modules", (module.hash, module.name, module.url, json.dumps(module.facts)))

    def set_function(self, function_id: int, function: Function) -> None:
        self._replace("functions", (function_id, *astuple(function)))

    def set_source(self, key: str, text: str) -> None:
        blob = compress(text.encode(errors="replace"))
        self.pending_bytes += len(blob)
        self._replace("sources", (key, blob))

    def add_nodes(self, thread: int, parent: Ints, function: Ints) -> None:
        """Nodes are numbered in the order they are added, across all threads."""
        self._append("nodes", (None, thread), pack_columns([parent, function]))

    def add_slice(self, thread: int, start_us: int, end_us: int, nodes: Ints, counts: Ints) -> None:
        """`counts` has a row per node: the calls, resumes and own time that this slice added."""
        order = np.argsort(nodes)
        columns = [np.diff(nodes[order], prepend=0), *counts[order].T]
        self._append("slices", (None, thread, start_us, end_us), pack_columns(columns))

    def set_totals(self, counts: Ints) -> None:
        """Save the sum of all slices so far, which spares readers from adding them up."""
        self._appended.append(("DELETE FROM totals", ()))
        insert = "INSERT INTO totals SELECT coalesce(max(id), 0), ? FROM slices"
        self._appended.append((insert, (pack_columns(list(counts.T)),)))

    def add_spans(self, spans: Spans) -> None:
        start, end = int(spans.start_us.min()), int(spans.end_us.max())
        # Ends only grow, so their differences are tiny. The first is counted from the chunk's start.
        columns = [
            spans.node,
            spans.depth,
            np.diff(spans.end_us, prepend=start),
            spans.end_us - spans.start_us,
        ]
        self._append("spans", (None, spans.thread, start, end, len(spans)), pack_columns(columns))

    def add_event(self, event: Event) -> None:
        row = (None, event.thread, event.kind, event.name, event.start_us, event.duration_us)
        self._append("events", row, json.dumps(event.detail))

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
                for statement, values in (*self._replaced.values(), *self._appended):
                    connection.execute(statement, values)
        self._replaced.clear()
        self._appended.clear()
        self.pending_bytes = 0
        self.failed = False
        self._existed = True

    def _create(self) -> None:
        """Build the empty file under another name, so that no reader meets it half made."""
        draft = self.path.with_name(f".{self.path.name}.new")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(":memory:")
            connection.executescript(
                f"PRAGMA application_id = {schema.APPLICATION_ID};"
                f"PRAGMA user_version = {schema.FORMAT_VERSION};{schema.TABLES}"
            )
            if first_info := self._replaced.get(("meta", "info")):
                with connection:
                    connection.execute(*first_info)
            try:
                draft.write_bytes(connection.serialize())
                draft.replace(self.path)
            finally:
                connection.close()
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise schema.ProfileFileError(
                f"Cannot write {self.path}: {error.strerror}. Free some space there or choose another folder."
            ) from error

    def _append(self, table: str, values: Sequence[Any], data: bytes | str) -> None:
        self.pending_bytes += (
            _ROW_OVERHEAD + len(data) + sum(len(text) for text in values if isinstance(text, str))
        )
        self._appended.append(_insert(table, (*values, data)))

    def _replace(self, table: str, values: Sequence[Any]) -> None:
        self._replaced[table, values[0]] = _insert(table, values)


def _insert(table: str, values: Sequence[Any]) -> Row:
    return f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values
