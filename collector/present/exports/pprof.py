"""pprof's profile.proto, gzipped: a sample per call path and line, with its calls, own time and memory."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collector.model.counters import ALLOCATED_BYTES, ALLOCATIONS, CALLS, ESTIMATED_BYTES, LIVE_BYTES, SELF_US
from collector.model.profile import Profile
from collector.model.samples import sampled_nodes
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import thread_labels
from collector.present.exports.picked import picked_lines
from collector.present.exports.protobuf_wire import field, message, varint
from collector.present.exports.records import in_pieces
from collector.present.exports.stacks import walk_stacks

# The fields of a Profile.
_SAMPLE_TYPE, _SAMPLE, _MAPPING, _LOCATION, _FUNCTION, _STRING_TABLE = 1, 2, 3, 4, 5, 6
_TIME_NANOS, _DURATION_NANOS, _COMMENT = 9, 10, 13
_GZIP_CONTAINER = 16 + zlib.MAX_WBITS
# By counter. The last type is the one shown by default.
_SAMPLE_TYPES = {
    CALLS: ("calls", "count"),
    ALLOCATIONS: ("allocations", "count"),
    ALLOCATED_BYTES: ("allocated", "bytes"),
    LIVE_BYTES: ("live", "bytes"),
    SELF_US: ("time", "microseconds"),
}
_LINE_BITS = 32
_ESTIMATES = "Part of the allocations and bytes is estimated from samples."
_SAMPLED = "A function whose system name ends in (sampled) has an estimated time, and unknown calls."
_PARTIAL = "What no recorded line holds is on the line on which its function is defined."


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    tree, line = picked_lines(profile, options)
    compressor = zlib.compressobj(1, wbits=_GZIP_CONTAINER)
    for piece in in_pieces(_fields(profile, tree, line)):
        yield compressor.compress(piece)
    yield compressor.flush()


def _fields(profile: Profile, tree: CallTree, line: Ints) -> Iterator[bytes]:
    strings = {"": 0}

    def text(value: str) -> int:
        return strings.setdefault(value, len(strings))

    counters = [name for name in _SAMPLE_TYPES if name in tree.counts]
    for kind, unit in (_SAMPLE_TYPES[name] for name in counters):
        yield field(_SAMPLE_TYPE, message(type=(1, text(kind)), unit=(2, text(unit))))
    info = profile.info
    yield field(_TIME_NANOS, round(info.started_at * 1e9)) + field(_DURATION_NANOS, info.duration_us * 1000)
    doubts = (
        _ESTIMATES * bool(np.any(tree.counts.get(ESTIMATED_BYTES, 0))),
        _PARTIAL * bool(line.any()),
        _SAMPLED * bool(sampled_nodes(tree, profile.functions).any()),
    )
    for comment in (info.url, *(notice.message for notice in info.warnings), *doubts):
        if comment:
            yield field(_COMMENT, text(comment))
    # It says that all is named already, so that pprof looks for no binary.
    named = message(has_functions=(7, 1), has_filenames=(8, 1), has_line_numbers=(9, 1))
    yield field(_MAPPING, message(id=(1, 1)) + named)
    for function_id in np.unique(tree.function).tolist():
        function = profile.functions[function_id]
        # No system name: given one that equals the name, pprof strips whatever is in brackets.
        names = message(name=(2, text(function.name)), filename=(4, text(function.file or "")))
        names += message(system_name=(3, text(function.marked_name))) if function.sampled else b""
        yield field(_FUNCTION, message(id=(1, function_id + 1), start_line=(5, function.line or 0)) + names)
    places, location = np.unique((tree.function << _LINE_BITS) + line, return_inverse=True)
    for number, key in enumerate(places.tolist(), 1):
        function_id, line_number = divmod(key, 1 << _LINE_BITS)
        line_number = line_number or profile.functions[function_id].line or 0
        place = message(function_id=(1, function_id + 1), line=(2, line_number))
        yield field(_LOCATION, message(id=(1, number), mapping_id=(2, 1), line=(4, place)))
    labels = [
        message(label=(3, message(key=(1, text("thread")), str=(2, text(label)))))
        for label in thread_labels(profile)
    ]
    locations = [varint(number + 1) for number in range(len(places))]
    is_line, threads = line > 0, tree.thread.tolist()
    # A line takes its function's place in the stack, and its hits are no calls.
    parent = np.where(is_line, np.append(tree.parent, NO_PARENT)[tree.parent], tree.parent)
    counts = tree.counts.replaced(calls=tree.calls * ~is_line)
    rows = list(zip(*(counts[name].tolist() for name in counters), strict=True))
    for node, stack in walk_stacks(
        replace(tree, parent=parent, function=location), locations, leaf_first=True
    ):
        if any(rows[node]):
            values = b"".join(map(varint, rows[node]))
            yield field(_SAMPLE, message(location_id=(1, stack), value=(2, values)) + labels[threads[node]])
    yield from (field(_STRING_TABLE, value) for value in strings)
