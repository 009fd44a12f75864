"""pprof's profile.proto, gzipped: a sample per call path, with its calls and its own time."""

import zlib
from collections.abc import Iterator

import numpy as np

from collector.model.profile import Profile
from collector.model.tree import CallTree
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import thread_labels
from collector.present.exports.picked import picked_tree
from collector.present.exports.protobuf_wire import field, message, varint
from collector.present.exports.records import in_pieces
from collector.present.exports.stacks import walk_stacks

# The fields of a Profile.
_SAMPLE_TYPE, _SAMPLE, _MAPPING, _LOCATION, _FUNCTION, _STRING_TABLE = 1, 2, 3, 4, 5, 6
_TIME_NANOS, _DURATION_NANOS, _COMMENT = 9, 10, 13
_GZIP_CONTAINER = 16 + zlib.MAX_WBITS


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    tree = picked_tree(profile, options)
    compressor = zlib.compressobj(1, wbits=_GZIP_CONTAINER)
    for piece in in_pieces(_fields(profile, tree)):
        yield compressor.compress(piece)
    yield compressor.flush()


def _fields(profile: Profile, tree: CallTree) -> Iterator[bytes]:
    strings = {"": 0}

    def text(value: str) -> int:
        return strings.setdefault(value, len(strings))

    # The last type is the one shown by default.
    for kind, unit in (("calls", "count"), ("time", "microseconds")):
        yield field(_SAMPLE_TYPE, message(type=(1, text(kind)), unit=(2, text(unit))))
    info = profile.info
    yield field(_TIME_NANOS, round(info.started_at * 1e9)) + field(_DURATION_NANOS, info.duration_us * 1000)
    for comment in (info.url, *(notice.message for notice in info.warnings)):
        if comment:
            yield field(_COMMENT, text(comment))
    # It says that all is named already, so that pprof looks for no binary.
    named = message(has_functions=(7, 1), has_filenames=(8, 1), has_line_numbers=(9, 1))
    yield field(_MAPPING, message(id=(1, 1)) + named)
    for function_id in np.unique(tree.function).tolist():
        function, number = profile.functions[function_id], function_id + 1
        line = function.line or 0
        # No system name: given one that equals the name, pprof strips whatever is in brackets.
        names = message(name=(2, text(function.name)), filename=(4, text(function.file or "")))
        yield field(_FUNCTION, message(id=(1, number), start_line=(5, line)) + names)
        place = message(function_id=(1, number), line=(2, line))
        yield field(_LOCATION, message(id=(1, number), mapping_id=(2, 1), line=(4, place)))
    labels = [
        message(label=(3, message(key=(1, text("thread")), str=(2, text(label)))))
        for label in thread_labels(profile)
    ]
    locations = [varint(function_id + 1) for function_id in range(len(profile.functions))]
    calls, self_us, threads = tree.calls.tolist(), tree.self_us.tolist(), tree.thread.tolist()
    for node, stack in walk_stacks(tree, locations, leaf_first=True):
        if calls[node] or self_us[node]:
            values = varint(calls[node]) + varint(self_us[node])
            yield field(_SAMPLE, message(location_id=(1, stack), value=(2, values)) + labels[threads[node]])
    yield from (field(_STRING_TABLE, value) for value in strings)
