"""Reads each export back, without the collector's code, and compares it with what the profile was given."""

from __future__ import annotations

import csv
import gzip
import pstats
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import (  # type: ignore[import-untyped]
    Trace,
    TrackEvent,
)

from benchmarks.checks import check, check_equal
from benchmarks.harness import chromium, overview_figure

_PACKETS_AT_ONCE = 100_000
# In pprof's profile.proto.
_PROFILE_SAMPLE, _SAMPLE_VALUES = 2, 2
# A protobuf field is the varint `number << 3 | type`, then a varint: its value, or the length of its bytes.
_TYPE_BITS, _TYPE_MASK, _SIZED = 3, 7, 2
_MORE = 0x80
_HOT_SHARE = 0.9


@dataclass(frozen=True)
class Contents:
    """What a profile holds. Every call is on its timeline."""

    calls: int
    paths: int
    sections: int
    own_us: int
    calls_by_name: Mapping[str, int]


def _html(path: Path, contents: Contents) -> None:
    with chromium() as browser:
        page = browser.new_page()
        page.goto(path.as_uri())
        check_equal("Calls in the html export", overview_figure(page, "Calls"), contents.calls)


def _marks(path: Path, contents: Contents) -> None:
    check_equal("Calls in the marks export", _lines_with(path, b'"kind":"call"'), contents.calls)


def _devtools(path: Path, contents: Contents) -> None:
    expected = contents.calls + contents.sections
    check_equal("Measures in the devtools export", _lines_with(path, b'"ph":"e"'), expected)


def _speedscope(path: Path, contents: Contents) -> None:
    # The tree by time, the tree by calls, and the timeline.
    expected = 2 * contents.paths + contents.calls
    check_equal("Frames in the speedscope export", _lines_with(path, b'"type":"C"'), expected)


def _perfetto(path: Path, contents: Contents) -> None:
    data, slices, start = path.read_bytes(), 0, 0
    packets = _sized_fields(data)
    # Parsed whole, the trace would take gigabytes.
    while batch := list(islice(packets, _PACKETS_AT_ONCE)):
        _, _, end = batch[-1]
        trace = Trace.FromString(data[start:end])
        slices += sum(packet.track_event.type == TrackEvent.TYPE_SLICE_END for packet in trace.packet)
        start = end
    check_equal("Slices in the perfetto export", slices, contents.calls + contents.sections)


def _pprof(path: Path, contents: Contents) -> None:
    samples = _payloads(gzip.decompress(path.read_bytes()), _PROFILE_SAMPLE)
    calls = sum(_varint(values, 0)[0] for sample in samples for values in _payloads(sample, _SAMPLE_VALUES))
    check_equal("Calls in the pprof export", calls, contents.calls)


def _pstats(path: Path, contents: Contents) -> None:
    functions = pstats.Stats(str(path)).get_stats_profile().func_profiles
    # A recursive function's count reads "all/outermost".
    calls = {name: int(function.ncalls.partition("/")[0]) for name, function in functions.items()}
    check("the pstats export has each function's calls", calls == contents.calls_by_name)


def _collapsed(path: Path, contents: Contents) -> None:
    own_us = sum(int(line.rpartition(b" ")[2]) for line in path.read_bytes().splitlines())
    check_equal("Microseconds in the collapsed export", own_us, contents.own_us)


def _hot_functions(path: Path, contents: Contents) -> None:
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    own_us = sum(round(float(row["self_ms"]) * 1000) for row in rows)
    check("the hot functions cover their share", _HOT_SHARE <= own_us / contents.own_us <= 1)
    for row in rows:
        check_equal(f"Calls of {row['name']}", int(row["calls"]), contents.calls_by_name[row["name"]])


EXPORT_CHECKS: dict[str, Callable[[Path, Contents], None]] = {
    "html": _html,
    "marks": _marks,
    "devtools": _devtools,
    "perfetto": _perfetto,
    "speedscope": _speedscope,
    "pprof": _pprof,
    "pstats": _pstats,
    "collapsed": _collapsed,
    "hot-functions": _hot_functions,
}


def _lines_with(path: Path, text: bytes) -> int:
    with path.open("rb") as lines:
        return sum(text in line for line in lines)


def _payloads(message: bytes, wanted: int) -> Iterator[bytes]:
    return (message[start:end] for number, start, end in _sized_fields(message) if number == wanted)


def _sized_fields(message: bytes) -> Iterator[tuple[int, int, int]]:
    """The number of each field that holds bytes, and where they start and end."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        value, position = _varint(message, position)
        if tag & _TYPE_MASK == _SIZED:
            yield tag >> _TYPE_BITS, position, position + value
            position += value


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """Its value, and the position after it."""
    value = shift = 0
    while (byte := data[position]) & _MORE:
        value |= (byte ^ _MORE) << shift
        position, shift = position + 1, shift + 7
    return value | byte << shift, position + 1
