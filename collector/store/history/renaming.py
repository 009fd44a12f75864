"""Renames a run without making it look active."""

import os
from contextlib import suppress
from pathlib import Path

from collector.store.history.listing_cache import forget_listing
from collector.store.history.runs import UNFINISHED, read_run
from collector.store.labels import set_label


def rename_run(path: Path, label: str) -> None:
    """Only its file's age tells a run that never ended from one that is being recorded, so that is kept."""
    is_abandoned, before = read_run(path).state == UNFINISHED, path.stat()
    set_label(path, label)
    if is_abandoned:
        forget_listing(path.parent)
        with suppress(OSError):
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
