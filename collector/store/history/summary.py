"""A profile's headline figures, computed once and kept in its file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from collector.model.event_kinds import LONG_TASK
from collector.model.profile import Profile, ProfileInfo
from collector.model.tree import sum_by
from collector.store import rows, schema
from collector.store.outline import keep_outlines
from collector.store.reader import open_profile
from collector.store.upgrade import is_current

_META_KEY = "summary"
# Raise it when a figure changes its meaning, and the kept ones are computed again.
_VERSION = 1


@dataclass(frozen=True)
class Summary:
    calls: int
    # The time that the busiest thread spent in recorded functions. For the rest, it waited.
    busy_us: int
    longest_task_us: int
    # None if memory was not recorded.
    peak_memory_bytes: int | None


def summarize(profile: Profile) -> Summary:
    tree = profile.tree
    busy_us = int(sum_by(tree.thread, tree.self_us, len(profile.threads)).max(initial=0))
    return Summary(int(tree.calls.sum()), busy_us, _longest_task_us(profile), _peak_memory_bytes(profile))


def keep_summary(path: Path) -> Summary:
    """Compute the summary. An ended recording that is writable and of today's format keeps it.

    A large one also keeps an outline of its timeline.
    """
    profile = open_profile(path)
    keep_outlines(path, profile)
    summary = summarize(profile)
    if profile.info.end_reason:
        value = json.dumps({**vars(summary), "of": _stamp(profile.info)})
        # Not through ProfileWriter, which would bring back a file that was deleted meanwhile.
        with suppress(schema.ProfileFileError), schema.connect(path) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            if is_current(connection):
                connection.execute(*rows.insert("meta", {"key": _META_KEY, "value": value}))
    return summary


def kept_summary(meta: Mapping[str, Any], info: ProfileInfo) -> Summary | None:
    """The summary in a file's meta table, unless there is none or it describes an earlier state."""
    kept = meta.get(_META_KEY)
    if not (info.end_reason and isinstance(kept, dict) and kept.get("of") == _stamp(info)):
        return None
    values: dict[str, Any] = {field.name: kept.get(field.name) for field in fields(Summary)}
    figures = {**values, "peak_memory_bytes": values["peak_memory_bytes"] or 0}
    return Summary(**values) if all(isinstance(figure, int) for figure in figures.values()) else None


def _stamp(info: ProfileInfo) -> list[object]:
    return [_VERSION, info.duration_us, info.end_reason]


def _longest_task_us(profile: Profile) -> int:
    """Browsers report only tasks over 50 ms, and only in the page, so the longest call counts too."""
    durations = [event.duration_us for event in profile.events if event.kind == LONG_TASK]
    for thread in range(len(profile.threads)):
        # An outline has every call of a cell or more.
        kept = profile.detail.outline(thread)
        has_longest = kept and (kept.spans.end_us - kept.spans.start_us >= kept.cell_us).any()
        chunks = [kept.spans] if kept and has_longest else profile.detail.spans(thread)
        durations.extend(int((spans.end_us - spans.start_us).max(initial=0)) for spans in chunks)
    return max(durations, default=0)


def _peak_memory_bytes(profile: Profile) -> int | None:
    """The most that all linear memories held at one time. A shared one counts once."""
    sizes: dict[tuple[int | None, str], int] = {}
    peak = None
    for event in profile.events:
        if (size := event.memory_bytes) is not None:
            sizes[None if event.detail.get("shared") else event.thread, event.name] = size
            peak = max(peak or 0, sum(sizes.values()))
    return peak
