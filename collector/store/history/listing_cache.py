"""Spares a listing of a large store from opening every profile. The cache may be deleted at any time."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from collector.base.atomic import write_atomically
from collector.errors import CollectorError

FILE_NAME = ".listing-cache.json"
# A smaller store is read quickly enough, and stays a plain folder of profiles.
LEAST_PROFILES = 100
# File times can be this coarse, so a fresher file may change again and keep its time.
SETTLING_NS = 2_000_000_000
_KEYS_LISTED = ("info", "label", "summary")

Meta = dict[str, Any]


class ListingCache:
    """The meta tables of a folder's profiles, each valid until its file changes in any way."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._loaded = self._load()
        self._wanted: dict[str, Meta] = {}

    def get(self, path: Path, status: os.stat_result) -> Meta | None:
        meta = self._loaded.get(_key(path, status))
        return meta if isinstance(meta, dict) else None

    def keep(self, path: Path, status: os.stat_result, meta: Meta) -> None:
        """`status` is from before `meta` was read. Entries that are not kept again are dropped."""
        if time.time_ns() - status.st_ctime_ns >= SETTLING_NS:
            self._wanted[_key(path, status)] = {key: meta[key] for key in _KEYS_LISTED if key in meta}

    def save(self) -> None:
        wanted = self._wanted if len(self._wanted) >= LEAST_PROFILES else {}
        if wanted == self._loaded:
            return
        # First, so that a link in its place is not written through.
        forget_listing(self._path.parent)
        if wanted and not os.path.lexists(self._path):
            with suppress(CollectorError):
                write_atomically(self._path, [json.dumps(wanted).encode()])

    def _load(self) -> dict[str, Any]:
        try:
            loaded = json.loads(self._path.read_bytes()) if self._path.is_file() else {}
        except (OSError, ValueError, RecursionError):
            return {}
        return loaded if isinstance(loaded, dict) else {}


def forget_listing(folder: Path) -> None:
    with suppress(OSError):
        (folder / FILE_NAME).unlink()


def _key(path: Path, status: os.stat_result) -> str:
    return f"{path.name} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
