"""The few calls of a large timeline that show when all of it is on screen. They are kept in its file."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from collector.model.profile import Profile
from collector.model.timeline import Spans
from collector.model.tree import Mask
from collector.store import rows, schema
from collector.store.upgrade import is_current
from collector.store.writer import spans_row

# Up to so many calls are indexed in about the time that it takes to draw them.
QUICKLY_INDEXED = 500_000
CELLS = 4096
_MOST_ROOTS = 100_000


def keep_outlines(path: Path, profile: Profile) -> None:
    """Only in a large recording that has ended, and whose file is writable and of today's format."""
    if not profile.info.end_reason or profile.detail.span_count() <= QUICKLY_INDEXED:
        return
    with suppress(schema.ProfileFileError):
        with schema.connect(path) as connection:
            if not is_current(connection):
                return
        found = [_outline_row(profile, thread) for thread in range(len(profile.threads))]
        with schema.connect(path) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(schema.OUTLINES_TABLE)
            for row in filter(None, found):
                connection.execute(*rows.insert("outlines", row))


def _outline_row(profile: Profile, thread: int) -> rows.Row | None:
    cell_us = max(profile.info.duration_us // CELLS, 1)
    chunks, roots = [], 0
    for spans in profile.detail.spans(thread):
        is_root = spans.depth == 0
        roots += int(is_root.sum())
        chunks.append(taken(spans, visible(spans, cell_us) | (is_root & (roots <= _MOST_ROOTS))))
    if not chunks:
        return None
    columns = zip(*((one.node, one.depth, one.start_us, one.end_us) for one in chunks), strict=True)
    return {
        **spans_row(Spans(thread, *map(np.concatenate, columns))),
        "of_calls": profile.detail.span_count(),
        "cell_us": cell_us,
        "has_all_roots": int(roots <= _MOST_ROOTS),
    }


def visible(spans: Spans, cell_us: int) -> Mask:
    """What can be seen where a pixel is `cell_us` or more: the longer calls, and one per row and cell."""
    keep: Mask = spans.end_us - spans.start_us >= cell_us
    cells = spans.end_us // cell_us
    cells -= cells.min()
    depths = int(spans.depth.max()) + 1
    if (slots := (int(cells.max()) + 1) * depths) >= len(spans):
        return np.ones(len(spans), np.bool_)
    last = np.full(slots, -1, np.int32)
    last[cells * depths + spans.depth] = np.arange(len(spans), dtype=np.int32)
    keep[last[last >= 0]] = True
    return keep


def taken(spans: Spans, keep: Mask) -> Spans:
    places = np.flatnonzero(keep)
    return Spans(
        spans.thread, *(column[places] for column in (spans.node, spans.depth, spans.start_us, spans.end_us))
    )
