"""Writes another tool's samples as a profile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from collector.capture.importers.importer import UnusableError
from collector.model.counters import SAMPLED_US, Counts
from collector.model.notices import imported_timeline_cut
from collector.model.profile import SAMPLED, Function, Notice, ProfileInfo, Thread
from collector.model.samples import UNPROFILED
from collector.model.timeline import Spans
from collector.model.tree import NO_PARENT, Ints, sum_by
from collector.store.folder import new_profile_id
from collector.store.writer import ProfileWriter

MAX_SAMPLES = 10_000_000
MAX_PATHS = 1_000_000
MAX_THREADS = 1000
MAX_DEPTH = 10_000
MAX_SPANS = 2_000_000
SHORTER = "Record for a shorter time."
_SLICE_US = 100_000
_SPANS_PER_CHUNK = 50_000


@dataclass
class Stacks:
    """The call paths of all threads. A stack is the number of its innermost frame."""

    functions: dict[Function, int] = field(default_factory=dict)
    parent: list[int] = field(default_factory=list)
    function: list[int] = field(default_factory=list)
    depth: list[int] = field(default_factory=list)
    _known: dict[tuple[int, int], int] = field(default_factory=dict)

    def below(self, parent: int, function: Function) -> int:
        key = (parent, self.functions.setdefault(function, len(self.functions)))
        if key not in self._known:
            depth = 0 if parent == NO_PARENT else self.depth[parent] + 1
            check_count(len(self.parent) + 1, MAX_PATHS, "call paths")
            check_count(depth, MAX_DEPTH, "frames in a stack")
            self._known[key] = len(self.parent)
            self.parent.append(parent)
            self.function.append(key[1])
            self.depth.append(depth)
        return self._known[key]


@dataclass(frozen=True, eq=False)
class SampledThread:
    """A row for each sample, in order: its stack, or NO_PARENT if nothing ran, and the time it stands for."""

    name: str
    stack: Ints
    start_us: Ints
    end_us: Ints


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnusableError(f"has over {limit:,} {what}, which is too many to import. {SHORTER}")


def write_sampled(
    path: Path,
    stacks: Stacks,
    threads: Sequence[SampledThread],
    started_at: float,
    warnings: Sequence[Notice],
) -> None:
    threads = [thread for thread in threads if np.any(thread.stack != NO_PARENT)]
    if not threads:
        raise UnusableError("holds no sample of running code. Profile the program while it is at work.")
    check_count(len(threads), MAX_THREADS, "threads")
    writer = ProfileWriter(path)
    for function, number in stacks.functions.items():
        writer.set_function(number, function)
    parent, function_ids = np.array(stacks.parent, np.int64), np.array(stacks.function, np.int64)
    is_shown = np.append(function_ids != stacks.functions.get(UNPROFILED, -1), False)
    totals, room = list[Ints](), MAX_SPANS
    first_node = 0
    for number, thread in enumerate(threads):
        used = _with_callers(stacks, thread.stack)
        node_of = np.full(len(parent) + 1, NO_PARENT)
        node_of[used] = first_node + np.arange(len(used))
        check_count(first_node := first_node + len(used), MAX_PATHS, "call paths")
        writer.add_nodes(number, node_of[parent[used]], function_ids[used])
        writer.set_thread(number, Thread(thread.name, end_us=int(thread.end_us.max())))
        totals.append(_write_slices(writer, number, thread, node_of)[used])
        shown = np.where(is_shown[thread.stack], thread.stack, NO_PARENT)
        for rows in _runs(stacks, shown, thread) if room > 0 else ():
            writer.add_spans(Spans(number, node_of[rows[0]], *rows[1:]))
            if (room := room - rows.shape[1]) <= 0:
                warnings = [*warnings, imported_timeline_cut(limit=MAX_SPANS)]
                break
    writer.set_totals(Counts.of(**{SAMPLED_US: np.concatenate(totals)}))
    info = ProfileInfo(
        new_profile_id(),
        started_at=started_at,
        duration_us=max(int(thread.end_us.max()) for thread in threads),
        complete=True,
        end_reason="imported",
        clock=SAMPLED,
        warnings=warnings,
    )
    writer.set_info(info)
    writer.commit()


def _with_callers(stacks: Stacks, sampled: Ints) -> Ints:
    used = {NO_PARENT}
    for stack in np.unique(sampled).tolist():
        while stack not in used:
            used.add(stack)
            stack = stacks.parent[stack]
    return np.array(sorted(used)[1:], np.int64)


def _write_slices(writer: ProfileWriter, number: int, thread: SampledThread, node_of: Ints) -> Ints:
    """Gives each stack's whole time."""
    ran = np.flatnonzero(thread.stack != NO_PARENT)
    weight_us = thread.end_us - thread.start_us
    for rows in np.split(ran, np.flatnonzero(np.diff(thread.start_us[ran] // _SLICE_US)) + 1):
        seen, place = np.unique(thread.stack[rows], return_inverse=True)
        counts = Counts.of(**{SAMPLED_US: sum_by(place, weight_us[rows], len(seen))})
        start_us, end_us = int(thread.start_us[rows[0]]), int(thread.end_us[rows[-1]])
        writer.add_slice(number, start_us, end_us, node_of[seen], counts)
    return sum_by(thread.stack[ran], weight_us[ran], len(node_of))


def _runs(stacks: Stacks, shown: Ints, thread: SampledThread) -> Iterator[Ints]:
    """Rows of stack, depth, start and end: each frame, for as long as one sample after another has it."""
    follows = np.append(False, thread.start_us[1:] == thread.end_us[:-1])
    changes = np.flatnonzero(~follows | (np.diff(shown, prepend=NO_PARENT) != 0))
    last_ends = np.append(0, thread.end_us)[changes]
    steps = np.column_stack([shown[changes], thread.start_us[changes], last_ends, follows[changes]])
    running: list[tuple[int, int]] = []
    ended: list[tuple[int, int, int, int]] = []
    for step in np.vstack([steps, [NO_PARENT, 0, thread.end_us[-1], 0]]):
        stack, start_us, last_end_us, is_next = step.tolist()
        entered = []
        while stack != NO_PARENT:
            depth = stacks.depth[stack]
            if is_next and depth < len(running) and running[depth][0] == stack:
                break
            entered.append((stack, start_us))
            stack = stacks.parent[stack]
        while len(running) > (0 if stack == NO_PARENT else stacks.depth[stack] + 1):
            left, began_us = running.pop()
            ended.append((left, len(running), began_us, last_end_us))
        running += reversed(entered)
        if len(ended) >= _SPANS_PER_CHUNK:
            yield np.array(ended, np.int64).T
            ended = []
    if ended:
        yield np.array(ended, np.int64).T
