"""Says what a recording dropped, repaired or folded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from collector.capture.ingest.thread_stream import ThreadStream
from collector.capture.ingest.wire import MAX_DEPTH
from collector.model import notices
from collector.model.profile import Notice

_NOTABLE_STALL_US = 100_000
_NOTABLE_STALL_SHARE = 0.2


def total_health(streams: Sequence[ThreadStream], name: str) -> int:
    return sum(stream.state.health.get(name, 0) for stream in streams)


def dropped_events(streams: Sequence[ThreadStream]) -> int:
    return sum(stream.state.dropped_spans + stream.state.dropped_events for stream in streams)


def stream_notices(streams: Sequence[ThreadStream], *, folded: bool) -> Iterator[Notice]:
    if dropped := dropped_events(streams):
        yield notices.dropped_events(count=dropped)
    if any(stream.state.merged for stream in streams):
        yield notices.merged_slices()
    if repaired := total_health(streams, "repaired"):
        yield notices.repaired_events(count=repaired)
    if too_deep := total_health(streams, "tooDeep"):
        yield notices.too_deep(count=too_deep, max_depth=MAX_DEPTH)
    elif folded:
        yield notices.folded_paths()
    if names := [stream.thread.name for stream in streams if stream.worked_past_the_end]:
        yield notices.still_running(threads=names)
    if names := [stream.thread.name for stream in streams if stream.state.terminated and stream.is_at_work]:
        yield notices.terminated(threads=names)
    stalled = total_health(streams, "stalled")
    if stalled > max(_NOTABLE_STALL_US, _NOTABLE_STALL_SHARE * total_health(streams, "ticking")):
        longest = max(stream.state.health.get("longestStall", 0) for stream in streams)
        yield notices.clock_stalled(total_us=stalled, longest_us=longest)


def cut_off_notices(streams: Iterable[ThreadStream]) -> Iterator[Notice]:
    if threads := [stream.thread for stream in streams if stream.was_cut_off]:
        yield notices.cut_off(
            threads=[thread.name for thread in threads],
            end_us=max(thread.end_us for thread in threads),
            has_stack=any(thread.stack for thread in threads),
        )
