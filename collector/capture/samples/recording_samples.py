"""The samples of all threads of one recording."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from collector.capture.ingest.functions import ProfileFunctions
from collector.capture.ingest.thread_stream import ThreadStream, Totals
from collector.capture.ingest.wire import Hello
from collector.capture.samples.batch import Batch
from collector.capture.samples.sampled_nodes import MAX_SAMPLED_NODES, SampledNodes
from collector.capture.samples.thread_samples import ThreadSamples
from collector.model.event_kinds import event_kind
from collector.model.notices import too_many_sampled_paths
from collector.model.profile import Notice
from collector.model.timeline import Event
from collector.model.tree import CallTree, Ints, Mask
from collector.store.writer import ProfileWriter

_MAX_EDGES = 20_000
_MAX_THREADS = 2000


class RecordingSamples:
    def __init__(self, functions: ProfileFunctions, totals: Totals, writer: ProfileWriter) -> None:
        self._parts = (functions, totals, writer)
        self._functions = functions
        self._threads: dict[str, ThreadSamples] = {}
        self._nodes: dict[int, SampledNodes] = {}
        self._edges: deque[int] = deque(maxlen=_MAX_EDGES)

    @property
    def notices(self) -> list[Notice]:
        is_full = any(nodes.is_full for nodes in self._nodes.values())
        return [too_many_sampled_paths(limit=MAX_SAMPLED_NODES)] * is_full

    def is_waiting(self, streams: Sequence[ThreadStream]) -> bool:
        keys = {stream.state.key for stream in streams}
        return any(
            each.is_waiting and (key in keys or each.is_notable) for key, each in self._threads.items()
        )

    def restore(self, stream: ThreadStream, tree: CallTree, origin: Ints, is_sampled: Mask) -> None:
        nodes = np.flatnonzero(is_sampled & (tree.thread == stream.number))
        columns = (column[nodes].tolist() for column in (tree.parent, tree.function, origin))
        self._nodes_of(stream).restore(dict(zip(nodes.tolist(), zip(*columns, strict=True), strict=True)))

    def note_edges(self, *times_us: int) -> None:
        """Of a section, on any thread. The samples on either side of one go into different slices."""
        self._edges.extend(times_us)

    def note_event(self, stream: ThreadStream, event: Event) -> None:
        if event_kind(event.kind).is_section:
            self.note_edges(event.start_us, event.end_us)
        if thread := self._threads.get(stream.state.key):
            thread.note_event(event)

    def add(self, batch: Batch) -> None:
        if batch.hello.thread not in self._threads and len(self._threads) < _MAX_THREADS:
            self._threads[batch.hello.thread] = ThreadSamples(batch)
        if thread := self._threads.get(batch.hello.thread):
            thread.add(batch)

    def settle(
        self, streams: Sequence[ThreadStream], join: Callable[[Hello], ThreadStream | None], *, is_last: bool
    ) -> int:
        """Writes those whose slices have come. Gives the time of the last JavaScript among them."""
        by_key, latest_us = {stream.state.key: stream for stream in streams}, 0
        edges = np.unique(np.array(self._edges, np.int64)) if self._threads else np.zeros(0, np.int64)
        for key, thread in self._threads.items():
            # A worker that runs no wasm never connects.
            stream = by_key.get(key) or (join(thread.hello) if thread.is_notable else None)
            if stream is None or not (thread.is_waiting or stream.recent.slices):
                continue
            frames = [each for each in streams if each.state.is_page and each.state.key not in self._threads]
            neighbours = [piece for each in frames if stream.state.is_page for piece in each.recent.slices]
            nodes, functions = self._nodes_of(stream), self._functions.listed
            last_us = thread.settle(stream, nodes, functions, edges, neighbours, is_last=is_last)
            latest_us = max(latest_us, last_us)
        return latest_us

    def _nodes_of(self, stream: ThreadStream) -> SampledNodes:
        if stream.number not in self._nodes:
            self._nodes[stream.number] = SampledNodes(stream, *self._parts)
        return self._nodes[stream.number]
