"""One thread's samples, from their arrival until they are in the profile."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.capture.ingest.recent_calls import RecentSlice
from collector.capture.ingest.thread_stream import ThreadStream
from collector.capture.samples.batch import MAYBE_IDLE, Batch, Stack
from collector.capture.samples.placing import Placing, Samples, Votes
from collector.capture.samples.sampled_nodes import SampledNodes
from collector.model.event_kinds import FRAME, LONG_TASK
from collector.model.profile import JS, SAMPLED, Function
from collector.model.timeline import Event
from collector.model.tree import NO_PARENT, Ints

_SLICE_US = 100_000
# How far apart the sampler's clock and the recorder's may be.
_CLOCK_DOUBT_US = 1000
# A page that loads no wasm has no profile to put them in.
_MAX_WAITING = 2000
# A thread that has sent no slice for this long has none to send.
_QUIET_SECONDS = 2
_LAST_SAMPLE_US = 30_000
# An interaction's end is told this long after it.
_EDGE_DELAY_US = 500_000
# Less JavaScript does not bring a worker that runs no wasm into the profile.
_NOTABLE_US = 20_000
_MAX_BUSY_EVENTS = 2000
# What a sample with no stack was, by the kind of event that it fell in. A frame holds no layout or painting.
_BUSY_WITH = {
    LONG_TASK: Stack(),
    FRAME: Stack((Function("(JavaScript with no stack)", JS, probe=SAMPLED),)),
}


@dataclass(frozen=True, eq=False)
class _Waiting:
    """Times are on the thread's own clock."""

    samples: Samples
    arrived_at: float


class ThreadSamples:
    def __init__(self, first: Batch) -> None:
        self.hello = first.hello
        self.is_notable = False
        self._clock_lead_us = first.clock_lead_us
        self._seen_until_us = first.start_us
        self._waiting: deque[_Waiting] = deque(maxlen=_MAX_WAITING)
        self._latest_callers: dict[int, Votes] = {}
        self._busy: deque[Event] = deque(maxlen=_MAX_BUSY_EVENTS)

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def note_event(self, event: Event) -> None:
        if event.kind in _BUSY_WITH:
            self._busy.append(event)

    def add(self, batch: Batch) -> None:
        """A sample stands for the time since the one before. Batches overlap a little."""
        self._clock_lead_us = min(self._clock_lead_us, batch.clock_lead_us)
        since_us = max(self._seen_until_us, batch.start_us)
        # What fell between the last sample of a batch and the start of the next belongs to the next.
        if since_us - self._seen_until_us < _SLICE_US // 4:
            since_us = self._seen_until_us
        time_us = np.maximum(batch.time_us, since_us)
        weight_us = np.diff(time_us, prepend=since_us)
        self._seen_until_us = int(time_us.max(initial=since_us))
        is_work = [not stack.is_void and (bool(stack.wasm) or not stack.is_in_shim) for stack in batch.stacks]
        kept = np.array(is_work, np.bool_)[batch.stack] & (weight_us > 0)
        if kept.any():
            stacks = [batch.stacks[number] for number in batch.stack[kept].tolist()]
            samples = Samples(time_us[kept] - self._clock_lead_us, weight_us[kept], stacks)
            self._waiting.append(_Waiting(samples, time.monotonic()))
            in_app = np.array([bool(stack.callers) for stack in stacks])
            self.is_notable |= int(samples.weight_us[in_app].sum()) >= _NOTABLE_US

    def settle(
        self,
        stream: ThreadStream,
        nodes: SampledNodes,
        functions: Sequence[Function],
        edges: Ints,
        neighbours: Sequence[RecentSlice],
        *,
        is_last: bool,
    ) -> int:
        """Writes those whose slices have come, and gives the time of the last.

        No slice crosses one of `edges`. `neighbours` are the slices of frames that may share the thread.
        """
        until_us = self._known_until(stream, is_last)
        samples = self._without_idle(self._take(until_us - stream.state.offset_us), stream.state.offset_us)
        time_us = (samples.time_us + stream.state.offset_us).clip(0)
        has_wasm = np.array([bool(stack.wasm) for stack in samples.stacks], np.bool_)
        is_free = ~has_wasm | (time_us >= stream.recent.known_from_us)
        for piece in neighbours:
            is_free &= ~(has_wasm & (time_us >= piece.start_us) & (time_us <= piece.end_us))
        in_js = (
            np.array([bool(stack.callers) and stack.is_whole for stack in samples.stacks], np.bool_)
            & ~has_wasm
        )
        for piece in stream.recent.take_until(until_us):
            first, last = np.searchsorted(time_us, [piece.start_us, piece.end_us + 1])
            # Where the engine switches stacks, a sample can lose the wasm frames above its JavaScript.
            for start, end in piece.calls[stream.parents[piece.calls[:, 0]] == NO_PARENT, 1:].tolist():
                inside = slice(*np.searchsorted(time_us, [start + _CLOCK_DOUBT_US, end - _CLOCK_DOUBT_US]))
                is_free[inside] &= ~in_js[inside]
            # Without a stack, a sample may yet have fallen in a recorded call.
            rows = first + np.flatnonzero(~in_js[first:last] & (has_wasm | is_free)[first:last])
            is_free[rows] = False
            within = Samples(time_us[rows], samples.weight_us[rows], [samples.stacks[row] for row in rows])
            if len(rows) or self._latest_callers:
                Placing(piece, stream, functions, nodes, self._latest_callers).place(within)
        rows = np.flatnonzero(is_free)
        stretch = np.searchsorted(edges, time_us[rows]) + time_us[rows] // _SLICE_US
        for group in np.split(rows, np.flatnonzero(np.diff(stretch)) + 1) if len(rows) else ():
            for row in group.tolist():
                _charge_outside(nodes, samples.stacks[row], int(samples.weight_us[row]))
            nodes.end_slice(int(time_us[group[0]]), int(time_us[group[-1]]))
        return int(time_us[in_js].max(initial=0))

    def _without_idle(self, samples: Samples, offset_us: int) -> Samples:
        stacks = list(samples.stacks)
        if not any(stack is MAYBE_IDLE for stack in stacks):
            return samples
        time_us = samples.time_us + offset_us
        for event in (each for each in self._busy if each.end_us >= time_us[0]):
            for row in range(*np.searchsorted(time_us, [event.start_us, event.end_us])):
                if samples.stacks[row] is MAYBE_IDLE and not stacks[row].callers:
                    stacks[row] = _BUSY_WITH[event.kind]
        rows = [row for row, stack in enumerate(stacks) if stack is not MAYBE_IDLE]
        return Samples(samples.time_us[rows], samples.weight_us[rows], [stacks[row] for row in rows])

    def _known_until(self, stream: ThreadStream, is_last: bool) -> int:
        """Both the samples and the slices have come up to this time, and it lies in no slice."""
        sampled_us = self._seen_until_us - self._clock_lead_us + stream.state.offset_us
        if is_last:
            return max(sampled_us, stream.thread.end_us)
        quiet_since = time.monotonic() - _QUIET_SECONDS
        until_us = max(stream.synced_us, stream.thread.end_us - _EDGE_DELAY_US)
        if stream.last_slice_at < quiet_since:
            old = [each.samples.time_us[-1] for each in self._waiting if each.arrived_at < quiet_since]
            until_us = max([stream.thread.end_us, *(int(each) + stream.state.offset_us for each in old)])
            until_us = max(until_us, stream.synced_us)
        # The last sample falls a little before the end of the work, or before a driver asks for the counts.
        if until_us > sampled_us + _LAST_SAMPLE_US:
            until_us = sampled_us
        cut = (
            piece.start_us - 1 for piece in stream.recent.slices if piece.start_us <= until_us < piece.end_us
        )
        return min(cut, default=until_us)

    def _take(self, until_us: int) -> Samples:
        times, weights, stacks = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], list[Stack]()
        while self._waiting:
            waiting = self._waiting.popleft()
            samples = waiting.samples
            count = int(np.searchsorted(samples.time_us, until_us, "right"))
            times.append(samples.time_us[:count])
            weights.append(samples.weight_us[:count])
            stacks += samples.stacks[:count]
            if count < len(samples.stacks):
                rest = Samples(samples.time_us[count:], samples.weight_us[count:], samples.stacks[count:])
                self._waiting.appendleft(_Waiting(rest, waiting.arrived_at))
                break
        # The clocks' difference becomes better known, which can set a batch back a little.
        return Samples(np.maximum.accumulate(np.concatenate(times)), np.concatenate(weights), stacks)


def _charge_outside(nodes: SampledNodes, stack: Stack, weight_us: int) -> None:
    """No recorded call was running."""
    is_in_js = stack.is_whole and bool(stack.callees or not stack.wasm)
    if not stack.is_in_shim or (stack.callers and not stack.callees):
        nodes.charge(nodes.path((*stack.callers, *stack.callees)) if is_in_js else NO_PARENT, weight_us)
