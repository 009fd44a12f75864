"""Places the samples that have wasm on their stack among the exact calls of the same slice."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from collector.capture.ingest.recent_calls import RecentSlice
from collector.capture.ingest.thread_stream import ThreadStream
from collector.capture.samples.batch import Path, Stack
from collector.capture.samples.cpu_profile import Frame
from collector.capture.samples.sampled_nodes import SampledNodes
from collector.model.profile import JS, Function
from collector.model.tree import NO_PARENT, Ints

# By JavaScript caller.
Votes = Counter[int]

# Samples are few, so a node may be seen for this many times as long as it ran.
_LEEWAY = 4


@dataclass(frozen=True, eq=False)
class Samples:
    """In order of time, which is the profile's."""

    time_us: Ints
    weight_us: Ints
    stacks: Sequence[Stack]


class Placing:
    """Of one slice. Exact nodes have the thread's own numbers."""

    def __init__(
        self,
        piece: RecentSlice,
        stream: ThreadStream,
        functions: Sequence[Function],
        nodes: SampledNodes,
        latest: dict[int, Votes],
    ) -> None:
        """`latest` has each root's callers in the last slice in which a sample met it, and is kept so."""
        self._piece = piece
        self._stream = stream
        self._functions = functions
        self._nodes = nodes
        self._latest = latest
        self._self_us = dict(zip(piece.nodes.tolist(), piece.self_us.tolist(), strict=True))
        self._parent: dict[int, int] = {}
        self._children: dict[int, list[int]] = defaultdict(list)
        for node in (*self._self_us, *piece.calls[:, 0].tolist()):
            while node != NO_PARENT and node not in self._parent:
                self._parent[node] = int(stream.parents[node])
                self._children[self._parent[node]].append(node)
                node = self._parent[node]
        self._total_us = Counter(self._self_us)
        for node in sorted(self._parent, reverse=True):
            self._total_us[self._parent[node]] += self._total_us[node]
        self._in_long_calls: Counter[int] = Counter()
        for node, start, end in piece.calls.tolist():
            self._in_long_calls[node] += end - max(start, piece.start_us)
        self._votes: dict[int, Votes] = defaultdict(Counter)
        self._long_calls: dict[int, Votes] = defaultdict(Counter)

    def place(self, samples: Samples) -> None:
        groups: Counter[tuple[int, int]] = Counter()
        stacks = {id(stack): stack for stack in samples.stacks}
        running = self._running(samples).tolist()
        for node, stack, weight in zip(running, samples.stacks, samples.weight_us.tolist(), strict=True):
            groups[node, id(stack)] += weight
        # These fell in a call that is too short for the timeline, or in no recorded call at all.
        unsure_us = sum(weight for (node, _), weight in groups.items() if node == NO_PARENT)
        of_profiler_us = 0
        for (long_call, key), weight in groups.items():
            stack = stacks[key]
            node = self._descend(long_call, stack.wasm)
            if node == NO_PARENT and not stack.is_in_shim:
                node = self._only_short_root(unsure_us)
            if node != NO_PARENT:
                self._place_within(node, stack, weight)
            elif stack.is_in_shim:
                of_profiler_us += weight
        short_us = sum(map(self._short_us, self._children[NO_PARENT]))
        if (unprofiled_us := unsure_us - of_profiler_us - short_us) > 0:
            self._nodes.charge(NO_PARENT, unprofiled_us)
        self._divide()
        self._nodes.end_slice(self._piece.start_us, self._piece.end_us)

    def _running(self, samples: Samples) -> Ints:
        """For each sample, the innermost long call. Also notes who called those that began here."""
        running = np.full(len(samples.time_us), NO_PARENT)
        calls = self._piece.calls
        firsts, lasts = np.searchsorted(samples.time_us, calls[:, 1:].T)
        for row in np.flatnonzero(lasts > firsts).tolist():
            node, stack = int(calls[row, 0]), samples.stacks[(firsts[row] + lasts[row]) // 2]
            running[firsts[row] : lasts[row]] = self._call_of(node)
            if calls[row, 1] >= self._piece.start_us and stack.tells_callers:
                self._long_calls[node][self._nodes.path(stack.callers)] += 1
        return running

    def _descend(self, node: int, wasm: Sequence[Frame]) -> int:
        """Follows the sample's own wasm frames below `node`, as far as they have probes."""
        found = NO_PARENT
        for frame in wasm if self._has_probed_wasm else ():
            named = [child for child in self._children[found] if _is_same(self._function(child), frame)]
            found = named[0] if len(named) == 1 else found
        return found if node == NO_PARENT or node in self._path(found) else node

    @cached_property
    def _has_probed_wasm(self) -> bool:
        functions = np.unique(self._stream.function_ids[self._piece.nodes]).tolist()
        return any(self._functions[number].index is not None for number in functions if number >= 0)

    def _only_short_root(self, seen_us: int) -> int:
        roots = [root for root in self._children[NO_PARENT] if self._short_us(root) > 0]
        return roots[0] if len(roots) == 1 and self._short_us(roots[0]) * _LEEWAY >= seen_us else NO_PARENT

    def _place_within(self, node: int, stack: Stack, weight: int) -> None:
        path = self._path(node)
        if not stack.tells_callers:
            return
        caller = self._nodes.path(stack.callers)
        for each in path:
            self._votes[each][caller] += weight
        if not stack.callees or stack.is_in_shim:
            return
        if (host := self._host(node, stack.callees, weight)) is None:
            return
        is_import = _is_import_of(self._function(host), stack.callees[0])
        if callees := stack.callees[is_import:]:
            is_home = self._nodes.is_home(path[-1], caller) or self._nodes.is_full
            below = int(self._stream.node_ids[host]) if is_home else self._nodes.copy(host, caller)
            if (callee := self._nodes.path(callees, below)) != below:
                self._nodes.charge(callee, weight)

    def _host(self, node: int, callees: Path, weight: int) -> int | None:
        """The node in whose own time this JavaScript ran: `node` or a short call of it. None if in doubt."""
        own_us: Counter[int] = Counter()
        pending = [node]
        while pending:
            each = pending.pop()
            own_us[self._call_of(each)] += self._self_us.get(each, 0)
            pending += [
                one for one in self._children[each] if self._stream.is_line[one] or self._short_us(one) > 0
            ]
        imports = [each for each in own_us if self._function(each).runtime == JS]
        named = [each for each in imports if _is_import_of(self._function(each), callees[0])]
        for choice in (named, imports, list(own_us)):
            if able := [each for each in choice if own_us[each] * _LEEWAY >= weight]:
                return able[0] if len(able) == 1 else None
        return None

    def _divide(self) -> None:
        """Gives each caller but a root's home its part of the figures below that root."""
        entries = dict(zip(self._piece.nodes.tolist(), self._piece.entries.tolist(), strict=True))
        for root in self._children[NO_PARENT]:
            if self._votes.get(root):
                self._latest[root] = self._votes[root]
            callers = self._latest.get(root, Counter())
            others = [caller for caller, _ in callers.most_common() if not self._nodes.is_home(root, caller)]
            pending = [(root, callers)] if others and not self._nodes.is_full else []
            while pending:
                node, votes = pending.pop()
                votes = self._votes.get(node) or votes
                pending += [(child, votes) for child in self._children[node]]
                known = self._long_calls.get(node, Counter())
                times = _shares(self._self_us.get(node, 0), votes)
                calls = known + _shares(max(0, entries.get(node, 0) - known.total()), votes)
                for caller in others:
                    if times[caller] or calls[caller]:
                        self._nodes.charge(self._nodes.copy(node, caller), times[caller], calls[caller])

    def _short_us(self, node: int) -> int:
        """The time of its calls that are not on the timeline."""
        return max(0, self._total_us[node] - self._in_long_calls[node])

    def _path(self, node: int) -> list[int]:
        """From `node` up to its root."""
        path = []
        while node != NO_PARENT:
            path.append(node)
            node = self._parent[node]
        return path

    def _call_of(self, node: int) -> int:
        return self._parent[node] if self._stream.is_line[node] else node

    def _function(self, node: int) -> Function:
        return self._functions[int(self._stream.function_ids[self._call_of(node)])]


def _is_same(function: Function, frame: Frame) -> bool:
    if function.index is None or function.runtime == JS or frame.is_wrapper:
        return False
    return function.name == frame.name.removeprefix("$") or function.index == frame.wasm_index


def _is_import_of(function: Function, callee: Function) -> bool:
    """Emscripten puts `_` before the name of an import's function."""
    return function.runtime == JS and function.name.rpartition(".")[2].lstrip("_") == callee.name.lstrip("_")


def _shares(amount: int, votes: Votes) -> Votes:
    """Whole numbers that add up to `amount`."""
    shares: Votes = Counter()
    left = votes.total()
    for caller, weight in votes.most_common():
        shares[caller] = round(amount * weight / left)
        amount, left = amount - shares[caller], left - weight
    return shares
