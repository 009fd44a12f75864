"""A Chrome trace whose User Timing entries form custom tracks in the Performance panel."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from collector.model.profile import Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import thread_labels
from collector.present.exports.records import Templates, in_pieces, template_json, to_json
from collector.present.exports.steps import calls_of
from collector.present.exports.timeline import Timeline
from collector.present.exports.user_timing import (
    call_detail_template,
    entry_name,
    event_details,
    is_mark,
    milliseconds,
)

# DevTools ignores a timestamp of 0 when it works out the time range.
ORIGIN_US = 1_000_000
_PLACE = {"pid": 1, "tid": 1}
_USER_TIMING = {"cat": "blink.user_timing", **_PLACE}
_TIMELINE = {"cat": "disabled-by-default-devtools.timeline", "ph": "I", "s": "t", **_PLACE}


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    timeline = Timeline(profile, options)
    yield ('{"traceEvents":[\n' + ",\n".join(map(to_json, _frame_events(profile)))).encode()
    yield from in_pieces(f",\n{to_json(event)}".encode() for event in _context_events(timeline))
    for thread, label in enumerate(thread_labels(profile)):
        yield from _call_events(timeline, thread, label)
    yield b"\n]}\n"


def _frame_events(profile: Profile) -> list[dict[str, Any]]:
    """Custom tracks are drawn only for a trace that looks like a browser's, of a page with a valid URL."""
    frame = {"frame": "wasmscope", "url": _valid_url(profile.info.url), "name": "", "processId": 1}
    ends = [thread.end_us for thread in profile.threads] + [event.end_us for event in profile.events]
    end_us = max([profile.info.duration_us, 1, *ends])
    metadata = {"cat": "__metadata", "ph": "M", "ts": 0, **_PLACE}
    return [
        {**metadata, "name": "process_name", "args": {"name": "Renderer"}},
        {**metadata, "name": "thread_name", "args": {"name": "CrRendererMain"}},
        {
            **_TIMELINE,
            "name": "TracingStartedInBrowser",
            "ts": ORIGIN_US,
            "args": {"data": {"frames": [frame]}},
        },
        # Without a second event at the start, the panel opens zoomed in up to the first mark.
        {**_TIMELINE, "name": "RecordingStarted", "ts": ORIGIN_US, "args": {}},
        # Measures do not extend the time range.
        {**_TIMELINE, "name": "RecordingEnded", "ts": ORIGIN_US + end_us, "args": {}},
    ]


def _valid_url(url: str) -> str:
    try:
        is_valid = bool(urlsplit(url).hostname) or url.startswith("file:///")
    except ValueError:
        is_valid = False
    return url if is_valid else "http://localhost/"


def _context_events(timeline: Timeline) -> Iterator[dict[str, Any]]:
    for number, (event, detail) in enumerate(event_details(timeline)):
        shared = {**_USER_TIMING, "name": entry_name(event.name), "ts": ORIGIN_US + event.start_us}
        if is_mark(event):
            yield {**shared, "ph": "I", "s": "t", "args": {"data": {"detail": to_json(detail)}}}
        else:
            yield {**shared, "ph": "b", "id": f"e{number}", "args": {"detail": to_json(detail)}}
            yield {**shared, "ph": "e", "id": f"e{number}", "ts": ORIGIN_US + event.end_us, "args": {}}


def _call_events(timeline: Timeline, thread: int, label: str) -> Iterator[bytes]:
    """In the order in which they left: of two measures with equal times, the later is drawn as the caller."""
    functions = timeline.profile.functions

    def template(function: int) -> str:
        shared = template_json({**_USER_TIMING, "name": entry_name(functions[function].name)})[:-1]
        detail = to_json(call_detail_template(functions[function], label))
        return (
            f',\n{shared},"ph":"b","id":"{thread}-%d","ts":%d,"args":{{"detail":{detail}}}}}'
            f',\n{shared},"ph":"e","id":"{thread}-%d","ts":%d,"args":{{}}}}'
        )

    templates, written = Templates(len(functions), template), 0
    for calls in calls_of(timeline, thread):
        ids, own = written + np.arange(len(calls.function)), milliseconds(calls.self_us)
        columns = [ids, ORIGIN_US + calls.start_us, *own, *own, ids, ORIGIN_US + calls.end_us]
        yield from templates.fill(calls.function, columns)
        written += len(ids)
