"""The flame graph and the timeline: tracks of bars, as many as the window can show."""

from dataclasses import replace

import numpy as np

from collector.analysis.doubt import roughness
from collector.analysis.event_tracks import EventTrack, MemoryCounter, event_tracks, memory_counters
from collector.analysis.lanes import Bars, Lane, flame_lane
from collector.present.views.question import Question, Window
from collector.present.views.selection import Selection
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

# With no window, for a page that cannot come back for more: the longest bars, and an outline of the rest.
BARS_SENT_AT_ONCE = 150_000
_OUTLINE_PIXELS = 4000
_OUTLINE_ROWS = range(100)

# A track with more rows, as of a hundred downloads at once, goes below the threads.
_TALL_TRACK_ROWS = 24


def flame(subject: Subject, question: Question) -> Answer:
    selection = subject.paths(question.scope)
    tree, base = selection.tree, selection.base

    def lay_out() -> Lane:
        # Both profiles count, so that what was removed has a width too.
        return flame_lane(tree, tree.total_us if base is None else tree.total_us + base.total_us)

    lane = subject.remember("flame", question.scope, lay_out)
    extent = int(tree.self_us.sum() + (0 if base is None else base.self_us.sum()))
    window, anchor = _following_anchor(question.window, lane, selection)
    bars = _visible(lane, "flame", window, extent)
    track = {
        **_track("flame", "calls", "", lane, bars),
        "function": tree.function[bars.node],
        "key": selection.keys[bars.node],
        "calls": tree.calls[bars.node],
        "self_us": tree.self_us[bars.node],
        "total_us": tree.total_us[bars.node],
        "rough": subject.remember("rough", question.scope, lambda: roughness(tree))[bars.node],
    }
    if base is not None:
        track["base"] = {"calls": base.calls[bars.node], "total_us": base.total_us[bars.node]}
    return {
        "extent": extent,
        "tracks": [track],
        "counters": [],
        "note": "",
        "anchor": anchor,
        "is_lower_bound": selection.is_lower_bound,
    }


def _following_anchor(
    window: Window | None, lane: Lane, selection: Selection
) -> tuple[Window | None, tuple[int, int, int] | None]:
    """The window, and its anchor, where they are now."""
    if window is None or window.anchor is None:
        return window, None
    key, was_start, was_end = window.anchor
    nodes = np.flatnonzero(selection.keys == key)
    bars = lane.bars(np.flatnonzero(np.isin(lane.nodes, nodes)))
    if not len(bars):
        return window, None
    start, end = int(bars.start[0]), int(bars.end[0])
    scale = (end - start) / max(was_end - was_start, 1)
    first, last = (start + (time - was_start) * scale for time in (window.start, window.end))
    return replace(window, start=first, end=last), (key, start, end)


def timeline(subject: Subject, question: Question) -> Answer:
    """The page narrows it by itself. A scope is for a file that is to hold nothing else."""
    snapshot, window, ranges = subject.snapshot, question.window, subject.ranges(question.scope)
    profile = snapshot.profile
    of_events, counters = snapshot.remember(
        "events", lambda: (event_tracks(profile.events), memory_counters(profile.events))
    )
    if ranges:
        of_events = [
            replace(track, lane=lane) for track in of_events if len(lane := track.lane.touching(ranges))
        ]
    extent = snapshot.timelines.extent
    window = window and _filled(window, extent)
    tall = [track for track in of_events if track.lane.row_count > _TALL_TRACK_ROWS]
    tracks = [_event_track(track, window, extent) for track in of_events if track not in tall]
    left_out = 0
    for number, thread in enumerate(profile.threads):
        if question.scope.thread not in (None, number):
            continue
        name = f"thread-{number}"
        if window:
            lane, rows = snapshot.timelines.visible(number, window.start, window.end, window.pixels)
        else:
            lane = snapshot.timelines.lane(number)
            lane = lane.touching(ranges) if ranges else lane
            rows = lane.row_count
        bars = _visible(lane, name, window, extent)
        left_out += len(lane) - len(bars)
        if rows:
            function = profile.tree.function[bars.node]
            described = _track(name, "calls", thread.name, lane, bars)
            tracks.append({**described, "rows": rows, "function": function, "thread": number})
    tracks += [_event_track(track, window, extent) for track in tall]
    several = len({counter.thread for counter in counters}) > 1
    return {
        "extent": extent,
        "tracks": tracks,
        "counters": [
            _counter(counter, profile.threads[counter.thread].name if several else "", window)
            for counter in counters
        ],
        "note": f"This file leaves out the {left_out:,} shortest calls." if left_out and not window else "",
    }


def _visible(lane: Lane, track: str, window: Window | None, extent: int) -> Bars:
    if window is None:
        outline = lane.sample(0, extent, _OUTLINE_PIXELS, _OUTLINE_ROWS)
        return lane.bars(np.union1d(lane.longest(BARS_SENT_AT_ONCE), outline))
    window = _filled(window, extent)
    return lane.bars(lane.sample(window.start, window.end, window.pixels, window.rows_of(track)))


def _filled(window: Window, extent: int) -> Window:
    """The page does not know the extent before its first answer."""
    return window if window.end > window.start else replace(window, end=extent)


def _track(name: str, kind: str, label: str, lane: Lane, bars: Bars) -> dict[str, object]:
    described = {"id": name, "kind": kind, "label": label, "rows": lane.row_count}
    return {**described, "row": bars.row, "start": bars.start, "end": bars.end}


def _event_track(track: EventTrack, window: Window | None, extent: int) -> dict[str, object]:
    bars = _visible(track.lane, track.label, window, extent)
    events = [track.events[place] for place in bars.node.tolist()]
    return {
        **_track(track.label, "events", track.label, track.lane, bars),
        "events": [
            {"kind": event.kind, "name": event.name, "detail": [[k, str(v)] for k, v in event.detail.items()]}
            for event in events
        ],
    }


def _counter(counter: MemoryCounter, thread: str, window: Window | None) -> Answer:
    places = np.arange(len(counter.time_us))
    if window and window.end > window.start and len(places) > window.pixels:
        marks = np.linspace(window.start, window.end, window.pixels + 1)
        places = np.unique(np.searchsorted(counter.time_us, marks, "right").clip(1) - 1)
    return {
        "label": " · ".join(part for part in ("Memory", thread, counter.name) if part and part != "memory"),
        "peak": counter.bytes.max(),
        "time_us": counter.time_us[places],
        "bytes": counter.bytes[places],
    }
