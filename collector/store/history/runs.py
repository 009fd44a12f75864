"""Every profile in a store, with its summary and how it compares with earlier runs."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from collector.model.profile import ProfileInfo
from collector.store import schema
from collector.store.folder import Store
from collector.store.history.listing_cache import ListingCache
from collector.store.history.outliers import Outlier, find_outliers
from collector.store.history.summary import Summary, keep_summary, kept_summary
from collector.store.reader import info_from_meta, read_meta

COMPLETE = "complete"
INCOMPLETE = "incomplete"
RECORDING = "recording"
# Never ended and no longer growing: its collector died, or its page has been silent.
UNFINISHED = "unfinished"
STATES = (COMPLETE, INCOMPLETE, RECORDING, UNFINISHED)

_SILENCE_SECONDS = 30
# A port from the range that systems hand out at random differs from run to run of one app.
_RANDOM_PORT = re.compile(r"^(https?://(?:localhost|127\.0\.0\.1|\[::1\])):[3-6]\d{4}\b")


@dataclass(frozen=True)
class Run:
    path: Path
    info: ProfileInfo
    started: datetime
    state: str
    size_bytes: int
    summary: Summary
    outliers: tuple[Outlier, ...] = ()

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def busy_share(self) -> float:
        return min(1.0, self.summary.busy_us / self.info.duration_us) if self.info.duration_us > 0 else 0.0

    @property
    def series(self) -> tuple[str, str]:
        """Equal for runs of the same app with the same label."""
        target = self.info.options.get("target")
        app = target if isinstance(target, str) and target else _RANDOM_PORT.sub(r"\1", self.info.url)
        return app, self.info.label

    def as_json(self) -> dict[str, Any]:
        info, summary = self.info, self.summary
        return {
            "id": self.id,
            "path": str(self.path),
            "label": info.label,
            "url": info.url,
            "series": list(self.series),
            "commit": info.commit,
            "started_at": self.started.isoformat(timespec="milliseconds"),
            "state": self.state,
            "complete": info.complete,
            "end_reason": info.end_reason,
            "duration_ms": info.duration_us / 1000,
            "calls": summary.calls,
            "busy_ms": summary.busy_us / 1000,
            "busy_share": round(self.busy_share, 4),
            "longest_task_ms": summary.longest_task_us / 1000,
            "peak_memory_bytes": summary.peak_memory_bytes,
            "size_bytes": self.size_bytes,
            "outliers": [str(outlier) for outlier in self.outliers],
        }


def read_run(path: Path) -> Run:
    """One profile, without outliers: those need the rest of the store."""
    return _run_from(path, read_meta(path))


def _read_run_through(cache: ListingCache, path: Path) -> Run:
    try:
        status = path.stat()
    except OSError:
        return read_run(path)
    run = None
    if meta := cache.get(path, status):
        # Only the file itself can show that a profile is damaged.
        with suppress(schema.ProfileFileError):
            run = _run_from(path, meta)
    if not (meta and run):
        meta = read_meta(path)
        run = _run_from(path, meta)
    cache.keep(path, status, meta)
    return run


def _run_from(path: Path, meta: dict[str, Any]) -> Run:
    try:
        info = info_from_meta(meta)
        _check_types(info)
        started = datetime.fromtimestamp(info.started_at, UTC)
        summary = kept_summary(meta, info) or keep_summary(path)
        status = path.stat()
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, OSError) as error:
        raise schema.ProfileFileError(
            f"{path} is damaged or cannot be read ({error!r}). Copy it again or record a new one."
        ) from error
    if info.end_reason:
        state = COMPLETE if info.complete else INCOMPLETE
    else:
        state = RECORDING if time.time() - status.st_mtime < _SILENCE_SECONDS else UNFINISHED
    return Run(path, info, started, state, status.st_size, summary)


def read_history(store: Store) -> tuple[list[Run], list[schema.ProfileFileError]]:
    """The readable profiles, newest first, and what is wrong with the others."""
    runs, errors = [], []
    cache = ListingCache(store.folder)
    for path in store.paths():
        try:
            runs.append(_read_run_through(cache, path))
        except schema.ProfileFileError as error:
            errors.append(error)
    cache.save()
    runs.sort(key=lambda run: run.started)
    earlier: defaultdict[tuple[str, str], list[Summary]] = defaultdict(list)
    for place, run in enumerate(runs):
        # A run that was cut short is neither a yardstick nor news.
        if run.state == COMPLETE:
            series = earlier[run.series]
            if outliers := find_outliers(run.summary, series):
                runs[place] = replace(run, outliers=tuple(outliers))
            series.append(run.summary)
    return runs[::-1], errors


def _check_types(info: ProfileInfo) -> None:
    texts = (info.url, info.label, info.commit or "", info.end_reason)
    is_sound = isinstance(info.duration_us, int | float) and isinstance(info.options, dict)
    if not (is_sound and all(isinstance(text, str) for text in texts)):
        raise ValueError("its description has a value of the wrong type")
