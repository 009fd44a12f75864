"""Open profiles, with what was lately worked out about them."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from collector.model.profile import Profile
from collector.present.views.timelines import Timelines
from collector.store.reader import open_profile
from collector.store.schema import ProfileFileError

T = TypeVar("T")

_RESULTS_KEPT = 32
_PROFILES_KEPT = 4
# File times are coarse, so a file this fresh may change again and keep its time.
_SETTLING_NS = 20_000_000


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: Any = None


class Snapshot:
    """One state of a profile. Safe to share between request threads."""

    def __init__(self, profile: Profile, version: str = "", earlier: Snapshot | None = None) -> None:
        self.profile = profile
        self.version = version
        self._results: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._lock = threading.Lock()
        self.timelines: Timelines = Timelines(profile, earlier.timelines if earlier else None)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Requests that need the same result wait for the first of them."""
        with self._lock:
            slot = self._results.setdefault(key, _Slot())
            self._results.move_to_end(key)
            if len(self._results) > _RESULTS_KEPT:
                self._results.popitem(last=False)
        with slot.lock:
            if slot.value is None:
                slot.value = compute()
            return cast("T", slot.value)


class Snapshots:
    def __init__(self) -> None:
        self._open: OrderedDict[Path, Snapshot] = OrderedDict()
        self._lock = threading.Lock()

    def current(self, path: Path) -> Snapshot:
        """The profile as it is now."""
        with self._lock:
            try:
                stat = path.stat()
            except OSError as error:
                raise ProfileFileError(f"{path} cannot be read: {error.strerror}.") from error
            # Renaming a profile keeps its time of modification.
            changed_ns = max(stat.st_mtime_ns, stat.st_ctime_ns)
            version = f"{stat.st_mtime_ns:x}-{stat.st_ctime_ns:x}-{stat.st_size:x}"
            snapshot = self._open.get(path)
            if snapshot is None or snapshot.version != version:
                settled = abs(time.time_ns() - changed_ns) > _SETTLING_NS
                profile = open_profile(path)
                grew = snapshot and _continues(snapshot.profile, profile)
                snapshot = Snapshot(
                    profile, version if settled else f"{version}+", snapshot if grew else None
                )
            self._open[path] = snapshot
            self._open.move_to_end(path)
            if len(self._open) > _PROFILES_KEPT:
                self._open.popitem(last=False)
            return snapshot

    def last_seen(self, path: Path) -> Snapshot:
        """The state that the page last heard of, so that its views agree while a recording grows."""
        found = self._open.get(path)
        return found if found and not found.profile.info.complete else self.current(path)


def _continues(earlier: Profile, later: Profile) -> bool:
    same = (earlier.info.id, earlier.info.started_at) == (later.info.id, later.info.started_at)
    return same and not earlier.info.complete and len(earlier.tree) <= len(later.tree)
