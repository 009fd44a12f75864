"""wasmscope's own profile, which is copied as it is."""

import shutil
from pathlib import Path
from typing import IO

from collector.capture.importers.importer import Importer

_SQLITE_MAGIC = b"SQLite format 3\0"


def _copy(file: IO[bytes], path: Path) -> None:
    with path.open("wb") as copy:
        shutil.copyfileobj(file, copy)


# It takes any SQLite file, so that the store can say what is wrong with one that is no profile.
IMPORTER = Importer("a wasmscope profile (.wprof)", lambda head: head.startswith(_SQLITE_MAGIC), _copy)
