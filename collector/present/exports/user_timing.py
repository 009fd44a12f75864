"""Calls and events as annotated User Timing entries, for the `marks` and `devtools` formats."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collector.model.event_kinds import event_kind
from collector.model.profile import Function
from collector.model.timeline import Event
from collector.model.tree import Ints
from collector.present.exports.labels import marked_place, source_position, thread_labels
from collector.present.exports.records import template_json
from collector.present.exports.timeline import Timeline
from collector.runtimes.registry import runtime_of

# For a template, which `milliseconds` fills. Looking the decimals up is far quicker than `%03d`.
MILLISECONDS = "%d.%b"
_DECIMALS = np.array([b"%03d" % rest for rest in range(1000)], object)

_TRACK_GROUP = "wasmscope"
_PROPERTY_LENGTH = 200
# `performance.mark` refuses most of these names, and DevTools hides entries that have one.
_RESERVED_NAMES = frozenset(
    {
        *("navigationStart", "commitNavigationEnd", "workerStart", "fetchStart", "secureConnectionStart"),
        *("requestStart", "domLoading", "domInteractive", "domComplete"),
        *(
            phase + edge
            for phase in ("unloadEvent", "redirect", "domainLookup", "connect", "response")
            for edge in ("Start", "End")
        ),
        *("domContentLoadedEventStart", "domContentLoadedEventEnd", "loadEventStart", "loadEventEnd"),
    }
)


def milliseconds(microseconds: Ints) -> tuple[Ints, NDArray[Any]]:
    whole, rest = np.divmod(microseconds, 1000)
    return whole, _DECIMALS[rest]


def entry_name(name: str) -> str:
    return f"{name} " if name in _RESERVED_NAMES else name


def call_detail_template(function: Function, thread_label: str) -> str:
    """The `detail` of a call, as JSON with two places for its own time, each as MILLISECONDS."""
    facts = {
        "kind": "call",
        "runtime": function.runtime,
        "namespace": function.module,
        "file": function.file,
        "line": function.line,
        **({"sampled": True} if function.sampled else {}),
    }
    own_colour, library_colour = runtime_of(function).devtools_colours
    track = _track(thread_label, library_colour if function.library else own_colour)
    properties = (
        ("Namespace", function.module),
        ("Source", marked_place(function, source_position(function))),
    )
    known = "".join(f"{template_json(pair)}," for pair in properties if pair[1])
    return (
        f'{{"wasmscope":{template_json(facts)[:-1]},"selfMs":{MILLISECONDS}}},'
        f'"devtools":{template_json(track)[:-1]},"properties":[{known}["Own time","{MILLISECONDS} ms"]]}}}}'
    )


def event_details(timeline: Timeline) -> Iterator[tuple[Event, dict[str, Any]]]:
    labels = thread_labels(timeline.profile)
    for placed in timeline.placed_events():
        event = placed.event
        if is_mark(event):
            devtools: dict[str, Any] = {"dataType": "marker", "color": "secondary"}
        else:
            lane = f" {placed.lane + 1}" if placed.lane else ""
            thread = f" ({labels[event.thread]})" if len(labels) > 1 else ""
            devtools = _track(placed.track + lane + thread, event_kind(event.kind).devtools_colour)
        devtools["properties"] = [[key, str(value)[:_PROPERTY_LENGTH]] for key, value in event.detail.items()]
        yield event, {"wasmscope": {"kind": event.kind, "detail": event.detail}, "devtools": devtools}


def is_mark(event: Event) -> bool:
    return event_kind(event.kind).is_marker and not event.duration_us


def _track(name: str, color: str) -> dict[str, Any]:
    return {"dataType": "track-entry", "trackGroup": _TRACK_GROUP, "track": name, "color": color}
