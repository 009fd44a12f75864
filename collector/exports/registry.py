"""Every export format. A new one is a module with a `write` function, and an entry here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from collector.errors import UsageError
from collector.exports import collapsed
from collector.exports.exporter import Exporter, ExportOptions
from collector.model.profile import Profile

_TEXT = "text/plain; charset=utf-8"

EXPORTERS = {
    exporter.name: exporter
    for exporter in (
        Exporter(
            "collapsed",
            "One line per call path, for flame graph tools",
            ".collapsed.txt",
            _TEXT,
            collapsed.write,
            ("section", "metric"),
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
