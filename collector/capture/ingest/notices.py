"""Says what a recording dropped, repaired or folded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from collector.base.units import format_duration
from collector.capture.ingest.thread_stream import ThreadStream
from collector.model.profile import Notice

_NOTABLE_STALL_US = 100_000
_NOTABLE_STALL_SHARE = 0.2

BUSY_AT_BOUNDARY = Notice(
    "busy-at-boundary",
    "A thread was too busy to report when a section began or ended, so its calls are divided between "
    "sections only to about 100 ms. For exact sections, wait inside each until the app has finished.",
)


def total_health(streams: Sequence[ThreadStream], name: str) -> int:
    return sum(stream.state.health.get(name, 0) for stream in streams)


def dropped_events(streams: Sequence[ThreadStream]) -> int:
    return sum(stream.state.dropped_spans + stream.state.dropped_events for stream in streams)


def stream_notices(streams: Sequence[ThreadStream], *, folded: bool) -> Iterator[Notice]:
    if dropped := dropped_events(streams):
        yield Notice(
            "dropped-events",
            f"The timeline has a gap: {dropped:,} entries were dropped while the collector was behind or "
            "away. Call counts and times are whole. A higher --min-duration or a filter sends less.",
        )
    if any(stream.state.merged for stream in streams):
        yield Notice(
            "merged-slices",
            "The collector was behind or away for so long that some stretches were added together. Totals "
            "are exact, but sections in those stretches are not. Narrow the recording with --include.",
        )
    if repaired := total_health(streams, "repaired"):
        yield Notice(
            "repaired-events",
            f"{repaired:,} calls were not seen both entering and leaving, as after a crash or on attaching "
            "in mid-call. The stack was repaired; calls made just then may be under the wrong caller.",
        )
    if too_deep := total_health(streams, "tooDeep"):
        yield Notice(
            "too-deep",
            f"{too_deep:,} calls were made more than 65,535 frames deep. They are counted under "
            '"(folded call paths)", and their time under the deepest frame.',
        )
    elif folded:
        yield Notice(
            "folded-paths",
            'There were more call paths than the page keeps, so later ones are under "(folded call paths)". '
            "Calls and own time per function are exact; total times are too low. Narrow it with --include.",
        )
    if names := [repr(stream.thread.name) for stream in streams if stream.state.outlived]:
        yield Notice(
            "still-running",
            f"The recording ended while {', '.join(names[:8])}{' and others' if len(names) > 8 else ''} "
            "was still busy or blocked. Its calls until then are here, with the stack that was running.",
        )
    stalled = total_health(streams, "stalled")
    if stalled > max(_NOTABLE_STALL_US, _NOTABLE_STALL_SHARE * total_health(streams, "ticking")):
        longest = max(stream.state.health.get("longestStall", 0) for stream in streams)
        yield Notice(
            "clock-stalled",
            f"The machine was busy: the clock's thread waited {format_duration(stalled)} for a core, at most "
            f"{format_duration(longest)} at once. Counts are exact; for steadier times, close other work.",
        )


def cut_off_notices(streams: Sequence[ThreadStream]) -> Iterator[Notice]:
    for stream in streams:
        if stream.was_cut_off:
            running = ", and the stack that was running is kept" if stream.thread.stack else ""
            yield Notice(
                "cut-off",
                f"Thread {stream.thread.name!r} was cut off by a crash, a hang, a termination or a lost "
                f"connection. What it reported up to {format_duration(stream.thread.end_us)} "
                f"is here{running}.",
            )
