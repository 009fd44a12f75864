"""Runs the user's command as if nothing stood between it and the shell."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

from collector.errors import CollectorError, UsageError

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_FROM_KEYS = ("SIGINT", "SIGQUIT")
_STOP_WAIT_SECONDS = 10


class CommandFailed(CollectorError):
    """`status` is negative for a signal. The command has given its own reasons, so the text may be empty."""

    def __init__(self, status: int, text: str = "") -> None:
        super().__init__(text)
        self.status = status


@contextmanager
def running(words: Sequence[str], environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Meanwhile, the signals that this process gets are the command's."""
    # On Windows, this finds `npx.cmd`.
    program = shutil.which(words[0])
    if not program:
        raise UsageError(f"There is no program {words[0]!r}. Check its spelling, and that it is on PATH.")
    try:
        process = subprocess.Popen([program, *words[1:]], env=environment, close_fds=False)
    except OSError as error:
        raise CollectorError(
            f"Cannot run {program}: {error.strerror}. Check that it runs by itself."
        ) from error

    def pass_on(number: int, _frame: object) -> None:
        if not (signal.Signals(number).name in _FROM_KEYS and _shares_keyboard()):
            process.send_signal(number)

    numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
    earlier = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        yield process
    finally:
        _stop(process)
        for number, handler in earlier.items():
            signal.signal(number, handler)


def exit_as(status: int) -> NoReturn:
    """By the same signal, if one ended the command: a shell stops its script only then."""
    if status < 0 and signal.Signals(-status).name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


def _shares_keyboard() -> bool:
    """Then the terminal has sent Ctrl-C to the command too, and a second one often means `quit at once`."""
    if sys.platform == "win32":
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_WAIT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
