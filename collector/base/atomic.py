"""Writes a file completely or not at all."""

from __future__ import annotations

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from collector.errors import CollectorError

# Shells report death by a signal as this plus its number.
_SIGNAL_EXIT_BASE = 128
_BATCH_BYTES = 16 << 20
# The most that `writev` takes on Linux and macOS.
_BATCH_PIECES = 1024


@contextmanager
def replacing(path: Path, *, keep_partial: bool = False) -> Iterator[Path]:
    """Gives a draft to write. If the block ends well and has made it, it takes the place of `path`.

    `keep_partial` is for a file that is of use even when unfinished. Its draft takes the place of `path`
    however the block ends, and is named like `path`, so that what a killed process wrote can be found.
    """
    target, tag = Path(os.path.realpath(path)), secrets.token_hex(4)
    if keep_partial:
        draft = target.with_name(f"{target.stem}.{tag}{target.suffix}")
        try:
            yield draft
        finally:
            _move_into_place(draft, target)
    else:
        draft = target.with_name(f".wasmscope-{tag}.partial")
        try:
            yield draft
            _move_into_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def _move_into_place(draft: Path, target: Path) -> None:
    if draft.exists():
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def write_atomically(path: Path, pieces: Iterable[bytes]) -> int:
    """Whatever goes wrong, `path` stays as it was and no draft is left. Returns the size in bytes."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, not replaced.
            return _write(path, "wb", pieces)
        with _termination_as_exception(), replacing(path) as draft:
            return _write(draft, "xb", pieces)
    except OSError as error:
        raise CollectorError(
            f"Cannot write {path}: {error.strerror}. Check that its folder exists, is writable and has space."
        ) from error


def _write(path: Path, mode: str, pieces: Iterable[bytes]) -> int:
    # One batch is written while the next is made.
    with path.open(mode, buffering=0) as file, ThreadPoolExecutor(1) as writer:
        size, writing = 0, writer.submit(_write_batch, file.fileno(), [])
        for batch in _batches(pieces):
            size += writing.result()
            writing = writer.submit(_write_batch, file.fileno(), batch)
        return size + writing.result()


def _write_batch(descriptor: int, batch: list[bytes]) -> int:
    """Without joining the pieces where the system allows, which saves copying gigabytes."""
    size = sum(map(len, batch))
    written = os.writev(descriptor, batch) if size and hasattr(os, "writev") else 0
    rest = memoryview(b"".join(batch))[written:] if written < size else b""
    while rest:
        rest = rest[os.write(descriptor, rest) :]
    return size


def _batches(pieces: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Large, because the writing thread waits milliseconds for the GIL before each."""
    waiting: list[bytes] = []
    size = 0
    for piece in pieces:
        waiting.append(piece)
        size += len(piece)
        if size >= _BATCH_BYTES or len(waiting) == _BATCH_PIECES:
            yield waiting
            waiting, size = [], 0
    yield waiting


@contextmanager
def _termination_as_exception() -> Iterator[None]:
    """By default SIGTERM, which is how a CI job is cancelled, skips every `finally`."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(_SIGNAL_EXIT_BASE + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def check_writable(path: Path, remedy: str) -> None:
    """Better to fail now than after the app has run."""
    probe = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not an ordinary file")
        path.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise CollectorError(f"Cannot write {path}: {error.strerror}. {remedy}") from error
