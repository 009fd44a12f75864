"""Adds one thread's sampled nodes to the profile. `collector/model/samples.py` says what they mean."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from collector.capture.ingest.functions import ProfileFunctions
from collector.capture.ingest.thread_stream import ThreadStream, Totals
from collector.capture.samples.batch import Path
from collector.model.counters import SAMPLED_CALLS, SAMPLED_US, Counts
from collector.model.samples import NO_ORIGIN, UNPROFILED
from collector.model.tree import NO_PARENT
from collector.store.writer import ProfileWriter

MAX_SAMPLED_NODES = 300_000


class SampledNodes:
    """An exact node is given by the thread's own number for it. All other numbers are the profile's."""

    def __init__(
        self, stream: ThreadStream, functions: ProfileFunctions, totals: Totals, writer: ProfileWriter
    ) -> None:
        self._stream = stream
        self._functions = functions
        self._totals = totals
        self._writer = writer
        self._children: dict[tuple[int, int], int] = {}
        self._copies: dict[tuple[int, int], int] = {}
        # By exact root, the JavaScript caller under which it hangs itself.
        self._homes: dict[int, int] = {}
        self._new: list[tuple[int, int, int]] = []
        self._added: dict[int, list[int]] = {}

    @property
    def is_full(self) -> bool:
        return len(self._children) + len(self._copies) >= MAX_SAMPLED_NODES

    def restore(self, rows: Mapping[int, tuple[int, int, int]]) -> None:
        """By node, in order: the parent, function and origin of those that a file has."""
        own_number = {node: own for own, node in enumerate(self._stream.node_ids.tolist())}
        caller_of: dict[int, int] = {}
        for node, (parent, function, origin) in rows.items():
            if origin == NO_ORIGIN:
                self._children[parent, function] = node
                continue
            exact = own_number[origin]
            caller_of[node] = caller_of.get(parent, parent)
            self._copies[caller_of[node], exact] = node
            if self._stream.parents[exact] == NO_PARENT:
                self._homes.setdefault(exact, parent)

    def path(self, path: Path, below: int = NO_PARENT) -> int:
        """Once there is no more room, it ends at the last function that has a node."""
        for function in path:
            key = (below, self._functions.id_of(function))
            if key not in self._children:
                if self.is_full and function is not UNPROFILED:
                    break
                self._children[key] = self._add(*key, NO_ORIGIN)
            below = self._children[key]
        return below

    def is_home(self, root: int, caller: int) -> bool:
        """A root's first caller becomes its home."""
        if root not in self._homes:
            self._homes[root] = caller
            self.copy(root, caller)
        return self._homes[root] == caller

    def copy(self, exact: int, caller: int) -> int:
        """The node for `exact` where this JavaScript called its root."""
        missing = []
        while exact != NO_PARENT and (caller, exact) not in self._copies:
            missing.append(exact)
            exact = int(self._stream.parents[exact])
        node = caller if exact == NO_PARENT else self._copies[caller, exact]
        for exact in reversed(missing):
            function, origin = int(self._stream.function_ids[exact]), int(self._stream.node_ids[exact])
            node = self._copies[caller, exact] = self._add(node, function, origin)
        return node

    def charge(self, node: int, time_us: int, calls: int = 0) -> None:
        figures = self._added.setdefault(self.path((UNPROFILED,)) if node == NO_PARENT else node, [0, 0])
        figures[0] += time_us
        figures[1] += calls

    def end_slice(self, start_us: int, end_us: int) -> None:
        """Writes what was charged since the last."""
        if self._new:
            self._totals.add_nodes(len(self._new))
            parent, function, origin = np.array(self._new, np.int64).T
            self._writer.add_nodes(self._stream.number, parent, function, origin)
        if self._added:
            time_us, calls = np.array(list(self._added.values()), np.int64).T
            nodes, added = (
                np.array(list(self._added)),
                Counts.of(**{SAMPLED_US: time_us, SAMPLED_CALLS: calls}),
            )
            self._totals.add(nodes, added)
            self._writer.add_slice(self._stream.number, start_us, end_us, nodes, added)
        self._new, self._added = [], {}

    def _add(self, parent: int, function: int, origin: int) -> int:
        self._new.append((parent, function, origin))
        return self._totals.node_count + len(self._new) - 1
