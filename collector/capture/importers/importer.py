"""What an importer is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

HEAD_BYTES = 4096


class UnusableError(Exception):
    """The file is whole, but cannot be imported. The message follows its name, and ends with the remedy."""


@dataclass(frozen=True)
class Importer:
    # What messages call such a file, as in "a wasmscope profile".
    title: str
    # Judges by the file's first HEAD_BYTES.
    recognises: Callable[[bytes], bool]
    # Reads the file and writes a profile at the path. Raises ValueError, with the cause, if the file is bad.
    write: Callable[[IO[bytes], Path], None]
    # For one that reads all of its file into memory.
    max_megabytes: int | None = None
