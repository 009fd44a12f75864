"""Every export format. A new one is a module with a `write` function, and an entry here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from collector.errors import UsageError
from collector.model.profile import DOTNET, Profile
from collector.present.exports import (
    aotprofile,
    collapsed,
    devtools,
    hot_functions,
    html,
    marks,
    perfetto,
    pprof,
    pstats,
    speedscope,
)
from collector.present.exports.exporter import Exporter, ExportOptions
from collector.present.exports.options import COMMON, METRIC, MIN_DURATION, SHARE

_TEXT = "text/plain; charset=utf-8"
_JSON = "application/json"
_BINARY = "application/octet-stream"
_TIMELINE_OPTIONS = (*COMMON, MIN_DURATION)

EXPORTERS = {
    exporter.name: exporter
    for exporter in (
        Exporter(
            "html", "The UI and the profile in one file", ".html", "text/html; charset=utf-8", html.write
        ),
        Exporter(
            "marks",
            "Annotated performance.mark and performance.measure entries",
            ".marks.json",
            _JSON,
            marks.write,
            _TIMELINE_OPTIONS,
            timeline_only=True,
        ),
        Exporter(
            "devtools",
            "A trace for the Performance panel of Chrome DevTools",
            ".devtools.json",
            _JSON,
            devtools.write,
            _TIMELINE_OPTIONS,
            timeline_only=True,
        ),
        Exporter(
            "perfetto",
            "A trace for Perfetto, with events and memory",
            ".pftrace",
            _BINARY,
            perfetto.write,
            _TIMELINE_OPTIONS,
            timeline_only=True,
        ),
        Exporter(
            "speedscope",
            "The call tree and the timeline, for speedscope",
            ".speedscope.json",
            _JSON,
            speedscope.write,
            _TIMELINE_OPTIONS,
        ),
        Exporter(
            "pprof",
            "Calls, time and memory per call path and line, for go tool pprof",
            ".pb.gz",
            "application/gzip",
            pprof.write,
        ),
        Exporter("pstats", "What cProfile writes, for pstats and SnakeViz", ".pstats", _BINARY, pstats.write),
        Exporter(
            "collapsed",
            "One line per call path, for flame graph tools",
            ".collapsed.txt",
            _TEXT,
            collapsed.write,
            (*COMMON, METRIC),
        ),
        Exporter(
            "hot-functions",
            "The functions that take most of the own time",
            ".hot.tsv",
            "text/tab-separated-values; charset=utf-8",
            hot_functions.write,
            (*COMMON, SHARE),
        ),
        Exporter(
            "aotprofile",
            "The .NET methods that ran, for a profile-guided AOT build",
            ".aotprofile",
            _BINARY,
            aotprofile.write,
            runtime=DOTNET,
            caveats=aotprofile.caveats,
        ),
    )
}


def find_exporter(name: str) -> Exporter:
    if name not in EXPORTERS:
        raise UsageError(f"There is no export format {name!r}. Use one of: {', '.join(EXPORTERS)}.")
    return EXPORTERS[name]


def export_stream(profile: Profile, name: str, options: ExportOptions | None = None) -> Iterator[bytes]:
    """The file in pieces. A request that cannot be met raises here, before anything has been sent."""
    pieces = find_exporter(name).write(profile, options or ExportOptions())
    return chain([next(pieces, b"")], pieces)
