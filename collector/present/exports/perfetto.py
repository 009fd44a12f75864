"""Perfetto's own trace format: track events, with each function's name and place written once."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from collector.model.profile import Function, Profile
from collector.model.timeline import Event
from collector.model.tree import Ints
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import marked_place, thread_labels
from collector.present.exports.protobuf_wire import SIZED, VARINT, field, message, tag, varint_rows
from collector.present.exports.records import in_pieces, to_json
from collector.present.exports.steps import Steps, steps_of
from collector.present.exports.timeline import Timeline

# A trace is a run of field 1, each a TracePacket.
_PACKET = 1
# The fields of a TracePacket.
_TIMESTAMP, _SEQUENCE_ID, _TRACK_EVENT, _INTERNED_DATA, _SEQUENCE_FLAGS, _TRACK_DESCRIPTOR = (
    8,
    10,
    11,
    12,
    13,
    60,
)
_STATE_CLEARED, _NEEDS_STATE = 1, 2
# The fields of a TrackEvent, and its types.
_CATEGORY_IID, _ANNOTATION, _TYPE, _NAME_IID, _TRACK_UUID = 3, 4, 9, 10, 11
_CATEGORY, _NAME, _COUNTER_VALUE, _SOURCE_LOCATION_IID = 22, 23, 30, 34
_BEGIN, _END, _INSTANT, _COUNTER = 1, 2, 3, 4
_UNIT_BYTES = 3

# Perfetto mismatches the ends of slices that nest deeper, so those go on further tracks.
_LEVELS_PER_TRACK = 512

_PROCESS = 1
_FIRST_THREAD = 2
_SEQUENCE = field(_SEQUENCE_ID, 1)


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    timeline = Timeline(profile, options)
    runtimes = {runtime: 1 + n for n, runtime in enumerate(sorted({f.runtime for f in profile.functions}))}
    categories = np.array([runtimes[function.runtime] for function in profile.functions], np.int64)
    uuids = count(_FIRST_THREAD + len(profile.threads))
    yield from in_pieces(_definitions(profile, runtimes))
    for thread, label in enumerate(thread_labels(profile)):
        tracks, running = [_FIRST_THREAD + thread], 0
        for steps in steps_of(timeline, thread):
            after = running + np.cumsum(np.where(steps.is_enter, 1, -1))
            tier, running = (after - steps.is_enter) // _LEVELS_PER_TRACK, int(after[-1])
            while len(tracks) <= tier.max():
                name = f"{label} (from depth {len(tracks) * _LEVELS_PER_TRACK})"
                tracks.append(next(uuids))
                yield _track(tracks[-1], message(name=(2, name), parent_uuid=(5, _PROCESS)))
            yield _step_packets(steps, np.array(tracks)[tier], categories[steps.function])
    yield from in_pieces(_context(timeline, uuids))


def _packet(*fields: bytes) -> bytes:
    return field(_PACKET, b"".join((_SEQUENCE, *fields)))


def _track(uuid: int, description: bytes) -> bytes:
    return _packet(field(_TRACK_DESCRIPTOR, message(uuid=(1, uuid)) + description))


def _definitions(profile: Profile, runtimes: dict[str, int]) -> Iterator[bytes]:
    yield _packet(field(_SEQUENCE_FLAGS, _STATE_CLEARED))
    title = profile.info.label or profile.info.url or profile.info.id
    yield _track(_PROCESS, message(process=(3, message(pid=(1, _PROCESS), process_name=(6, title)))))
    for uuid, label in enumerate(thread_labels(profile), _FIRST_THREAD):
        thread = message(pid=(1, _PROCESS), tid=(2, uuid), thread_name=(5, label))
        yield _track(uuid, message(thread=(4, thread)))
    for runtime, iid in runtimes.items():
        yield _interned(message(event_categories=(1, message(iid=(1, iid), name=(2, runtime)))))
    for iid, function in enumerate(profile.functions, 1):
        name = message(iid=(1, iid), name=(2, function.name))
        yield _interned(message(event_names=(2, name), source_locations=(4, _location(iid, function))))


def _interned(data: bytes) -> bytes:
    return _packet(field(_SEQUENCE_FLAGS, _NEEDS_STATE), field(_INTERNED_DATA, data))


def _location(iid: int, function: Function) -> bytes:
    line = message(line_number=(4, function.line)) if function.line else b""
    return (
        message(iid=(1, iid), file_name=(2, marked_place(function, function.file or function.module))) + line
    )


def _context(timeline: Timeline, unused_uuids: Iterator[int]) -> Iterator[bytes]:
    labels = thread_labels(timeline.profile)
    uuids: dict[tuple[object, ...], int] = {}

    def track_for(key: tuple[object, ...], name: str, thread: int, kind: bytes = b"") -> tuple[int, bytes]:
        """Its id and, the first time, its definition."""
        if key in uuids:
            return uuids[key], b""
        uuids[key] = uuid = next(unused_uuids)
        title = f"{name} ({labels[thread]})" if len(labels) > 1 else name
        return uuid, _track(uuid, message(name=(2, title), parent_uuid=(5, _PROCESS)) + kind)

    for placed in timeline.placed_events():
        event = placed.event
        # Perfetto draws tracks of one name, our lanes, as a single track.
        uuid, definition = track_for((event.thread, placed.track, placed.lane), placed.track, event.thread)
        kind = _BEGIN if event.duration_us else _INSTANT
        yield definition + _event_packet(event.start_us, kind, uuid, _described(event))
        if event.duration_us:
            yield _event_packet(event.end_us, _END, uuid)
    counter = message(counter=(8, message(unit=(3, _UNIT_BYTES))))
    for event, size in timeline.memory_sizes():
        uuid, definition = track_for(
            (event.thread, event.name), event.name or "memory", event.thread, counter
        )
        yield definition + _event_packet(event.start_us, _COUNTER, uuid, field(_COUNTER_VALUE, size))


def _described(event: Event) -> bytes:
    annotations = (field(_ANNOTATION, _annotation(key, value)) for key, value in event.detail.items())
    return b"".join((field(_NAME, event.name), field(_CATEGORY, event.kind), *annotations))


def _annotation(key: str, value: object) -> bytes:
    if isinstance(value, bool):
        return message(name=(10, key), bool_value=(2, value))
    if isinstance(value, int) and value.bit_length() < 64:
        return message(name=(10, key), int_value=(4, value))
    if isinstance(value, float):
        return message(name=(10, key), double_value=(5, value))
    return message(name=(10, key), string_value=(6, value if isinstance(value, str) else to_json(value)))


def _event_packet(time_us: int, kind: int, track: int, rest: bytes = b"") -> bytes:
    event = field(_TYPE, kind) + field(_TRACK_UUID, track) + rest
    return _packet(field(_TIMESTAMP, time_us * 1000), field(_TRACK_EVENT, event))


def _step_packets(steps: Steps, track: Ints, category: Ints) -> bytes:
    """A packet per step, built as the rows of one byte matrix. An enter has a tail that a leave lacks."""

    def same(data: bytes) -> NDArray[np.uint8]:
        return np.broadcast_to(np.frombuffer(data, np.uint8), (len(track), len(data)))

    def width(columns: list[NDArray[np.uint8]]) -> int:
        return sum(column.shape[1] for column in columns)

    iid = varint_rows(steps.function + 1)
    tail = [
        *(same(tag(_NAME_IID, VARINT)), iid),
        *(same(tag(_SOURCE_LOCATION_IID, VARINT)), iid),
        *(same(tag(_CATEGORY_IID, VARINT)), varint_rows(category)),
    ]
    tail_bytes = steps.is_enter * width(tail)
    kind = varint_rows(np.where(steps.is_enter, _BEGIN, _END))
    event = [same(tag(_TRACK_UUID, VARINT)), varint_rows(track), same(tag(_TYPE, VARINT)), kind]
    packet = [
        same(_SEQUENCE + field(_SEQUENCE_FLAGS, _NEEDS_STATE) + tag(_TIMESTAMP, VARINT)),
        varint_rows(steps.time_us * 1000),
        same(tag(_TRACK_EVENT, SIZED)),
        varint_rows(width(event) + tail_bytes),
        *event,
    ]
    head = [same(tag(_PACKET, SIZED)), varint_rows(width(packet) + tail_bytes), *packet]
    rows = np.concatenate(head + tail, axis=1)
    keep = np.ones(rows.shape, np.bool_)
    keep[:, width(head) :] = steps.is_enter[:, None]
    return bytes(rows[keep].data)
