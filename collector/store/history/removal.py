"""Deletes profiles, and chooses the ones that a limit leaves over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from collector.errors import CollectorError
from collector.store.history.listing_cache import forget_listing
from collector.store.history.runs import Run


@dataclass(frozen=True)
class Limits:
    older_than: timedelta | None = None
    # The newest runs of each series that stay, whatever the other limits say.
    keep: int | None = None
    max_bytes: int | None = None


def runs_over_limits(runs: Sequence[Run], limits: Limits) -> list[Run]:
    """Of `runs`, newest first, the ones to delete, oldest first. One that never ended is not among them."""
    newer: Counter[tuple[str, str]] = Counter()
    candidates = []
    for run in runs:
        if run.info.end_reason:
            if newer[run.series] >= (limits.keep or 0):
                candidates.append(run)
            newer[run.series] += 1
    candidates.reverse()
    if limits.older_than is None and limits.max_bytes is None:
        return [] if limits.keep is None else candidates
    now, size = datetime.now(UTC), sum(run.size_bytes for run in runs)
    chosen = []
    for run in candidates:
        too_old = limits.older_than is not None and now - run.started > limits.older_than
        if too_old or (limits.max_bytes is not None and size > limits.max_bytes):
            chosen.append(run)
            size -= run.size_bytes
    return chosen


def delete_profile(path: Path) -> None:
    # It holds the profile's URL and label.
    forget_listing(path.parent)
    try:
        path.unlink(missing_ok=True)
        # SQLite would apply a leftover journal to the next file of this name.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    except OSError as error:
        raise CollectorError(
            f"Cannot delete {path}: {error.strerror}. Check the permissions of its folder."
        ) from error
