"""User Timing entries as JSON, ready for `performance.measure` and `performance.mark`."""

from collections.abc import Iterator

from collector.model.profile import Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import thread_labels
from collector.present.exports.records import (
    Templates,
    in_pieces,
    template_json,
    to_json,
    without_first_comma,
)
from collector.present.exports.steps import calls_of
from collector.present.exports.timeline import Timeline
from collector.present.exports.user_timing import (
    MILLISECONDS,
    call_detail_template,
    entry_name,
    event_details,
    is_mark,
    milliseconds,
)

_VERSION = 1


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    timeline, info = Timeline(profile, options), profile.info
    header = {
        "format": "wasmscope-marks",
        "version": _VERSION,
        "profile": {"id": info.id, "url": info.url, "complete": info.complete},
        "timeOrigin": info.started_at * 1000,
        "duration": info.duration_us / 1000,
    }
    yield f'{to_json(header)[:-1]},"entries":['.encode()
    yield from without_first_comma(_entries(timeline))
    yield b"\n]}\n"


def _entries(timeline: Timeline) -> Iterator[bytes]:
    yield from in_pieces(_event_entries(timeline))
    for thread, label in enumerate(thread_labels(timeline.profile)):
        yield from _call_entries(timeline, thread, label)


def _call_entries(timeline: Timeline, thread: int, label: str) -> Iterator[bytes]:
    functions = timeline.profile.functions

    def template(function: int) -> str:
        return (
            f',\n{{"entryType":"measure","name":{template_json(entry_name(functions[function].name))},'
            f'"startTime":{MILLISECONDS},"duration":{MILLISECONDS},'
            f'"detail":{call_detail_template(functions[function], label)}}}'
        )

    templates = Templates(len(functions), template)
    for calls in calls_of(timeline, thread):
        times = (calls.start_us, calls.end_us - calls.start_us, calls.self_us, calls.self_us)
        yield from templates.fill(calls.function, [part for us in times for part in milliseconds(us)])


def _event_entries(timeline: Timeline) -> Iterator[bytes]:
    for event, detail in event_details(timeline):
        entry = {
            "entryType": "mark" if is_mark(event) else "measure",
            "name": entry_name(event.name),
            "startTime": event.start_us / 1000,
            "duration": event.duration_us / 1000,
            "detail": detail,
        }
        yield f",\n{to_json(entry)}".encode()
