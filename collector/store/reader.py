"""Reads a profile file, also while it is being recorded."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from collector.model.profile import Function, Module, Notice, Profile, ProfileInfo, Thread
from collector.model.timeline import Event, Spans, TimeRange
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.store import schema
from collector.store.columns import decompress, unpack_columns

_COUNT_COLUMNS = 3


def read_meta(path: Path) -> dict[str, Any]:
    with schema.connect(path) as connection:
        return _meta(connection)


def read_info(path: Path) -> ProfileInfo:
    with schema.connect(path) as connection:
        return info_from_meta(_meta(connection))


def info_from_meta(meta: dict[str, Any]) -> ProfileInfo:
    stored = meta["info"]
    values = {field.name: stored[field.name] for field in fields(ProfileInfo) if field.name in stored}
    values["warnings"] = [
        Notice(str(notice["code"]), str(notice["message"])) for notice in stored["warnings"]
    ]
    # A later name has its own key, so that renaming never races with the recording.
    values["label"] = meta.get("label", values["label"])
    return ProfileInfo(**values)


def open_profile(path: Path) -> Profile:
    """A snapshot: what is recorded later is not seen through it. It keeps no file open."""
    with schema.connect(path) as connection:
        connection.execute("BEGIN")
        query = connection.execute
        threads = [
            Thread(name, url, end_us, [(int(node), int(start)) for node, start in json.loads(stack)])
            for name, url, end_us, stack in query("SELECT name, url, end_us, stack FROM threads ORDER BY id")
        ]
        modules = [
            Module(digest, name, url, json.loads(facts))
            for digest, name, url, facts in query("SELECT hash, name, url, facts FROM modules ORDER BY rowid")
        ]
        functions = [_function(row) for row in query("SELECT * FROM functions ORDER BY id")]
        tree = _read_tree(connection)
        _check_references(tree, len(functions), threads)
        last_ids = {
            table: query(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0]
            for table in ("slices", "spans", "events")
        }
        detail = _FileDetail(path, tree, threads, last_ids)
        return Profile(info_from_meta(_meta(connection)), threads, modules, functions, tree, detail)


def _meta(connection: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM meta")}


def _function(row: Sequence[Any]) -> Function:
    _, name, runtime, module, file, line, index, module_hash, name_source, source, library = row
    return Function(name, runtime, module, file, line, index, module_hash, name_source, source, bool(library))


def _read_tree(connection: sqlite3.Connection) -> CallTree:
    chunks = [np.zeros((3, 0), np.int64)]
    for thread, data in connection.execute("SELECT thread, data FROM nodes ORDER BY id"):
        parent, function = unpack_columns(data, 2)
        chunks.append(np.stack([parent, function, np.full_like(parent, thread)]))
    parent, function, thread = np.concatenate(chunks, axis=1)
    counts = np.zeros((_COUNT_COLUMNS, len(parent)), np.int64)
    last_slice = 0
    if totals := connection.execute("SELECT last_slice, data FROM totals").fetchone():
        last_slice, saved = totals[0], np.stack(unpack_columns(totals[1], _COUNT_COLUMNS))
        counts[:, : saved.shape[1]] = saved
    _add_slices(counts, connection.execute("SELECT data FROM slices WHERE id > ?", (last_slice,)))
    return CallTree(parent, function, thread, *counts)


def _add_slices(counts: Ints, rows: Iterable[tuple[bytes]]) -> None:
    for (data,) in rows:
        node_steps, *columns = unpack_columns(data, 1 + _COUNT_COLUMNS)
        counts[:, np.cumsum(node_steps)] += columns


def _check_references(tree: CallTree, function_count: int, threads: Sequence[Thread]) -> None:
    if np.any((tree.parent < NO_PARENT) | (tree.parent >= np.arange(len(tree)))):
        raise ValueError("a node comes before its parent")
    _check_range(tree.function, function_count, "function")
    _check_range(tree.thread, len(threads), "thread")
    _check_range(
        np.array([node for thread in threads for node, _ in thread.stack], np.int64), len(tree), "node"
    )


def _check_range(ids: Ints, count: int, what: str) -> None:
    if len(ids) and not 0 <= ids.min() <= ids.max() < count:
        raise ValueError(f"it refers to a {what} that it does not hold")


@dataclass(frozen=True)
class _FileDetail:
    path: Path
    tree: CallTree
    threads: Sequence[Thread]
    last_ids: dict[str, int]

    def events(self) -> list[Event]:
        query = (
            "SELECT thread, kind, name, start_us, duration_us, detail FROM events"
            " WHERE id <= ? ORDER BY start_us, duration_us DESC, id"
        )
        with schema.connect(self.path) as connection:
            rows = connection.execute(query, (self.last_ids["events"],)).fetchall()
            _check_range(np.array([row[0] for row in rows], np.int64), len(self.threads), "thread")
            return [
                Event(thread, kind, name, start, duration, json.loads(detail))
                for thread, kind, name, start, duration, detail in rows
            ]

    def spans(self, thread: int, within: TimeRange | None = None) -> Iterator[Spans]:
        listing = "SELECT id, start_us, end_us FROM spans WHERE thread = ? AND id <= ? ORDER BY id"
        with schema.connect(self.path) as connection:
            chunks = connection.execute(listing, (thread, self.last_ids["spans"])).fetchall()
        for chunk_id, start, end in chunks:
            if within is None or (start <= within[1] and end >= within[0]):
                yield self._read_spans(thread, chunk_id, start)
        if stack := self.threads[thread].stack:
            node, start_us = np.array(stack[::-1], np.int64).T
            end_us = np.full_like(node, self.threads[thread].end_us)
            yield Spans(thread, node, np.arange(len(node))[::-1], start_us, end_us)

    def span_count(self) -> int:
        query = "SELECT coalesce(sum(count), 0) FROM spans WHERE id <= ?"
        with schema.connect(self.path) as connection:
            stored: int = connection.execute(query, (self.last_ids["spans"],)).fetchone()[0]
        return stored + sum(len(thread.stack) for thread in self.threads)

    def tree_during(self, ranges: Sequence[TimeRange]) -> CallTree:
        counts = np.zeros((_COUNT_COLUMNS, len(self.tree)), np.int64)
        listing = "SELECT id, (start_us + end_us) / 2 FROM slices WHERE id <= ?"
        with schema.connect(self.path) as connection:
            rows = connection.execute(listing, (self.last_ids["slices"],)).fetchall()
            ids, middles = np.array(rows, np.int64).reshape(-1, 2).T
            starts, ends = np.sort(np.array(ranges, np.int64).reshape(-1, 2), axis=0).T
            inside = np.searchsorted(starts, middles, "right") > np.searchsorted(ends, middles, "left")
            for slice_id in ids[inside].tolist():
                _add_slices(counts, connection.execute("SELECT data FROM slices WHERE id = ?", (slice_id,)))
        return self.tree.with_counts(*counts)

    def source(self, key: str) -> str | None:
        with schema.connect(self.path) as connection:
            row = connection.execute("SELECT text FROM sources WHERE key = ?", (key,)).fetchone()
            return decompress(row[0]).decode() if row else None

    def _read_spans(self, thread: int, chunk_id: int, chunk_start: int) -> Spans:
        with schema.connect(self.path) as connection:
            (data,) = connection.execute("SELECT data FROM spans WHERE id = ?", (chunk_id,)).fetchone()
            node, depth, end_steps, duration = unpack_columns(data, 4)
            _check_range(node, len(self.tree), "node")
        end = chunk_start + np.cumsum(end_steps)
        return Spans(thread, node, depth, end - duration, end)
