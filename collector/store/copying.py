"""Copies a profile through SQLite, which gives a whole copy even while it is being written."""

import sqlite3
from contextlib import closing
from pathlib import Path

from collector.base.atomic import replacing
from collector.errors import CollectorError
from collector.store import schema


def copy_profile(path: Path, output: Path) -> None:
    try:
        with replacing(output) as draft:
            draft.touch()
            with schema.connect(path) as source, closing(sqlite3.connect(draft)) as target:
                source.backup(target)
    except OSError as error:
        raise CollectorError(
            f"Cannot write {output}: {error.strerror}. Choose another path with -o."
        ) from error


def profile_bytes(path: Path) -> bytes:
    with schema.connect(path) as connection:
        return connection.serialize()
