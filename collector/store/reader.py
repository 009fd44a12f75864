"""Reads a profile file, also while it is being recorded."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from collector.model.correction import Correction
from collector.model.counters import RETIMED_RAW_US, RETIMED_US, SAMPLED_US, Counts
from collector.model.heap import LIVE_UNKNOWN, with_live
from collector.model.lines import LineNodes, Lines
from collector.model.profile import Notice, Outline, Profile, ProfileInfo, Thread, with_line_function
from collector.model.samples import NO_ORIGIN, SampleJoin
from collector.model.timeline import Event, Spans, TimeRange
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.store import rows, schema
from collector.store.columns import decompress, unpack_columns
from collector.store.upgrade import upgrade_meta

_BLOCK = ("columns", "data")
_SPANS = ("start_us", *_BLOCK)
_WITH_IDS = "WHERE id IN (SELECT value FROM json_each(?))"
_SPANS_PER_BATCH = 250_000
_SLICES_READ_AT_ONCE = 1000
_OF_TOTALS_ONLY = (RETIMED_US, RETIMED_RAW_US)


# In `meta`: the functions whose lines are partial, or null if any may be.
PARTIAL_LINES = "partial_lines"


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
        Notice(str(notice["code"]), str(notice["message"]), dict(notice.get("fields", {})))
        for notice in stored["warnings"]
    ]
    # A later name has its own key, so that renaming never races with the recording.
    values["label"] = meta.get("label", values["label"])
    return ProfileInfo(**values)


def open_profile(path: Path) -> Profile:
    """A snapshot: what is recorded later is not seen through it. It keeps no file open.

    Its times are corrected for the probes' cost, unless that was not measured.
    """
    profile, origin = open_with_origins(path)
    join = SampleJoin(profile.tree, profile.functions, origin)
    correction = Correction(*with_line_function(profile.tree, profile.functions), profile.threads)
    line_nodes = LineNodes(join.shape, read_meta(path).get(PARTIAL_LINES, ()))
    is_live_unknown = any(notice.fields.get(LIVE_UNKNOWN) for notice in profile.info.warnings)

    def exact(recorded: Counts) -> Counts:
        return with_live(correction.corrected(recorded), profile.tree.counts, is_live_unknown=is_live_unknown)

    def shown(recorded: Counts) -> Counts:
        return join.divided(recorded, exact(recorded))

    corrected = exact(profile.tree.counts)
    counts = join.divided(profile.tree.counts, corrected)
    threads = [
        replace(thread, stack=[frame for frame in thread.stack if profile.tree.function[frame[0]] >= 0])
        for thread in profile.threads
    ]
    stored = {**vars(profile.detail), "threads": threads}
    detail = _ShownDetail(**stored, shown=shown, join=join, line_nodes=line_nodes, whole=counts)
    threads = [
        replace(thread, stack=[(int(detail.call_of[node]), start) for node, start in thread.stack])
        for thread in threads
    ]
    tree, overhead = join.with_callees(line_nodes.calls(counts)), correction.overhead(corrected)
    return replace(profile, threads=threads, tree=tree, detail=detail, overhead=overhead)


def open_stored(path: Path) -> Profile:
    """With the counters as they were recorded, and lines as nodes, for what goes on to write the file."""
    return open_with_origins(path)[0]


def open_with_origins(path: Path) -> tuple[Profile, Ints]:
    """As `open_stored`, with the `origin` of each node."""
    with schema.connect(path) as connection:
        connection.execute("BEGIN")
        threads = rows.THREADS.read(connection, "ORDER BY id")
        modules = rows.MODULES.read(connection, "ORDER BY rowid")
        functions = rows.FUNCTIONS.read(connection, "ORDER BY id")
        tree, origin = _read_tree(connection)
        _check_references(tree, len(functions), threads)
        _check_origins(tree, origin)
        last_ids = {
            table: connection.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0]
            for table in ("slices", "spans", "events")
        }
        detail = _FileDetail(path, tree, threads, last_ids)
        return Profile(info_from_meta(_meta(connection)), threads, modules, functions, tree, detail), origin


def _meta(connection: sqlite3.Connection) -> dict[str, Any]:
    meta = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM meta")}
    upgrade_meta(connection, meta)
    return meta


def _read_tree(connection: sqlite3.Connection) -> tuple[CallTree, Ints]:
    chunks = [np.zeros((4, 0), np.int64)]
    for row in rows.select(connection, "nodes", ("thread", *_BLOCK), "ORDER BY id"):
        block = unpack_columns(row)
        parent = block["parent"]
        origin = block.get("origin", np.full_like(parent, NO_ORIGIN))
        chunks.append(np.stack([parent, block["function"], np.full_like(parent, row["thread"]), origin]))
    parent, function, thread, origin = np.concatenate(chunks, axis=1)
    counts, last_slice = Counts(len(parent)), 0
    if totals := next(rows.select(connection, "totals", ("last_slice", *_BLOCK)), None):
        last_slice, saved = totals["last_slice"], Counts.of(**unpack_columns(totals))
        counts.add_at(np.arange(saved.rows), saved)
    _add_slices(counts, rows.select(connection, "slices", _BLOCK, "WHERE id > ?", (last_slice,)))
    return CallTree(parent, function, thread, counts), origin


def _add_slices(counts: Counts, slices: Iterable[rows.Row]) -> None:
    for row in slices:
        block = unpack_columns(row)
        counts.add_at(np.cumsum(block["node_step"]), Counts.of(**block))


def _check_references(tree: CallTree, function_count: int, threads: Sequence[Thread]) -> None:
    if np.any((tree.parent < NO_PARENT) | (tree.parent >= np.arange(len(tree)))):
        raise ValueError("a node comes before its parent")
    is_line = tree.function < 0
    if np.any(np.append(is_line, True)[tree.parent[is_line]]):
        raise ValueError("a line belongs to no function")
    _check_range(tree.function[~is_line], function_count, "function")
    _check_range(tree.thread, len(threads), "thread")
    _check_range(
        np.array([node for thread in threads for node, _ in thread.stack], np.int64), len(tree), "node"
    )


def _check_origins(tree: CallTree, origin: Ints) -> None:
    is_copy = origin != NO_ORIGIN
    if not is_copy.any():
        return
    _check_range(origin[is_copy], len(tree), "node")
    is_origin = np.bincount(origin[is_copy], minlength=len(tree)) > 0
    if np.any(is_copy & tree.at_or_below(is_origin)) or np.any(
        tree.function[is_copy] != tree.function[origin[is_copy]]
    ):
        raise ValueError("a copy of a node does not fit its origin")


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
        clauses = "WHERE id <= ? ORDER BY start_us, duration_us DESC, id"
        with schema.connect(self.path) as connection:
            events = rows.EVENTS.read(connection, clauses, (self.last_ids["events"],))
            _check_range(np.array([event.thread for event in events], np.int64), len(self.threads), "thread")
            return events

    def spans(self, thread: int, within: TimeRange | None = None) -> Iterator[Spans]:
        listing = "SELECT id, start_us, end_us, count FROM spans WHERE thread = ? AND id <= ? ORDER BY id"
        with schema.connect(self.path) as connection:
            chunks = connection.execute(listing, (thread, self.last_ids["spans"])).fetchall()
            # Opening the file takes as long as reading a chunk, and it is not to stay open between them.
            batches: dict[int, list[int]] = {}
            so_far = 0
            for chunk_id, start, end, count in chunks:
                if within is None or (start <= within[1] and end >= within[0]):
                    batches.setdefault(so_far // _SPANS_PER_BATCH, []).append(chunk_id)
                    so_far += count
        for ids in batches.values():
            yield from self._read_spans(thread, ids)
        if stack := self.threads[thread].stack:
            node, start_us = np.array(stack[::-1], np.int64).T
            end_us = np.full_like(node, self.threads[thread].end_us)
            yield Spans(thread, node, np.arange(len(node))[::-1], start_us, end_us)

    def outline(self, thread: int) -> Outline | None:
        with schema.connect(self.path) as connection:
            if not schema.has_table(connection, "outlines"):
                return None
            # A recording that was resumed has outgrown it.
            names, wanted = ("cell_us", "has_all_roots", *_SPANS), (thread, self.span_count())
            for row in rows.select(
                connection, "outlines", names, "WHERE thread = ? AND of_calls = ?", wanted
            ):
                return Outline(self._unpacked(thread, row), int(row["cell_us"]), bool(row["has_all_roots"]))
        return None

    def span_count(self) -> int:
        query = "SELECT coalesce(sum(count), 0) FROM spans WHERE id <= ?"
        with schema.connect(self.path) as connection:
            stored: int = connection.execute(query, (self.last_ids["spans"],)).fetchone()[0]
        return stored + sum(len(thread.stack) for thread in self.threads)

    def lines(self, ranges: Sequence[TimeRange] | None = None) -> Lines:
        return LineNodes(self.tree).lines((self.tree if ranges is None else self.tree_during(ranges)).counts)

    def unprofiled_us(self, ranges: Sequence[TimeRange] | None = None) -> Ints:
        return np.zeros(len(self.threads), np.int64)

    def tree_during(self, ranges: Sequence[TimeRange]) -> CallTree:
        ids, middles = self._slice_middles
        starts, ends = np.sort(np.array(ranges, np.int64).reshape(-1, 2), axis=0).T
        inside = np.searchsorted(starts, middles, "right") > np.searchsorted(ends, middles, "left")
        if 2 * np.count_nonzero(inside) <= len(inside) + _SLICES_READ_AT_ONCE:
            return self.tree.with_counts(self._sum_of(ids[inside]))
        # All the frames of an hour are nearly all the slices, so it is quicker to take the rest away.
        whole, rest = self.tree.counts, self._sum_of(ids[~inside])
        within = {name: (whole[name] - rest[name]) * (name not in _OF_TOTALS_ONLY) for name in whole}
        return self.tree.with_counts(Counts.of(**within))

    def _sum_of(self, slice_ids: Ints) -> Counts:
        counts, wanted = self.tree.counts.map(np.zeros_like), (json.dumps(slice_ids.tolist()),)
        with schema.connect(self.path) as connection:
            _add_slices(counts, rows.select(connection, "slices", _BLOCK, _WITH_IDS, wanted))
        return counts

    @cached_property
    def _slice_middles(self) -> Ints:
        """Rows of id and time."""
        listing = "SELECT id, (start_us + end_us) / 2 FROM slices WHERE id <= ?"
        with schema.connect(self.path) as connection:
            found = connection.execute(listing, (self.last_ids["slices"],)).fetchall()
            return np.array(found, np.int64).reshape(-1, 2).T

    def slice_times(self) -> Ints:
        listing = "SELECT thread, start_us, end_us FROM slices WHERE id <= ? ORDER BY id"
        with schema.connect(self.path) as connection:
            found = connection.execute(listing, (self.last_ids["slices"],)).fetchall()
            times = np.array(found, np.int64).reshape(-1, 3).T
            _check_range(times[0], len(self.threads), "thread")
            return times

    def source(self, key: str) -> str | None:
        with schema.connect(self.path) as connection:
            row = connection.execute("SELECT text FROM sources WHERE key = ?", (key,)).fetchone()
            return decompress(row[0]).decode() if row else None

    def attachments(self, kind: str) -> list[str]:
        with schema.connect(self.path) as connection:
            if not schema.has_table(connection, "attachments"):
                return []
            found = connection.execute("SELECT text FROM attachments WHERE kind = ? ORDER BY id", (kind,))
            return [decompress(text).decode() for (text,) in found]

    def _read_spans(self, thread: int, ids: list[int]) -> list[Spans]:
        with schema.connect(self.path) as connection:
            # Fetched first, so that a recording is not locked out while they are unpacked.
            clauses = f"{_WITH_IDS} ORDER BY id"
            found = list(rows.select(connection, "spans", _SPANS, clauses, (json.dumps(ids),)))
            if len(found) < len(ids):
                raise ValueError("a part of its timeline has gone")
            return [self._unpacked(thread, row) for row in found]

    def _unpacked(self, thread: int, row: rows.Row) -> Spans:
        block = unpack_columns(row)
        _check_range(block["node"], len(self.tree), "node")
        end = row["start_us"] + np.cumsum(block["end_step_us"])
        return Spans(thread, block["node"], block["depth"], end - block["duration_us"], end)


@dataclass(frozen=True)
class _ShownDetail(_FileDetail):
    """Of a profile whose times are corrected, and whose lines are apart from its tree."""

    shown: Callable[[Counts], Counts]
    join: SampleJoin
    line_nodes: LineNodes
    whole: Counts

    @cached_property
    def call_of(self) -> Ints:
        """For each stored node that can be on the timeline, the shown one."""
        return np.append(self.line_nodes.call_of, NO_PARENT)[self.join.node_of]

    def spans(self, thread: int, within: TimeRange | None = None) -> Iterator[Spans]:
        for chunk in super().spans(thread, within):
            yield replace(chunk, node=self.call_of[chunk.node])

    def unprofiled_us(self, ranges: Sequence[TimeRange] | None = None) -> Ints:
        is_whole = ranges is None or SAMPLED_US not in self.tree.counts
        recorded = self.tree if is_whole else super().tree_during(ranges or ())
        return self.join.unprofiled_us(recorded.counts, len(self.threads))

    def tree_during(self, ranges: Sequence[TimeRange]) -> CallTree:
        return self.join.with_callees(self.line_nodes.calls(self._counts_during(ranges)))

    def lines(self, ranges: Sequence[TimeRange] | None = None) -> Lines:
        counts = self.whole if ranges is None else self._counts_during(ranges)
        return self.line_nodes.lines(counts.without(SAMPLED_US))

    def _counts_during(self, ranges: Sequence[TimeRange]) -> Counts:
        return self.shown(super().tree_during(ranges).counts)
