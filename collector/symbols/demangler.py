"""Calls LLVM's demangler, without letting a symbol exhaust time or memory.

Each back reference in a symbol can double its expansion, so 300 bytes can stand for gigabytes, and native
code cannot be interrupted. Symbols with many go to a child process, which runs this file and can be killed.
"""

import atexit
import re
import subprocess
import sys
import threading

import pycxxfilt

_BACK_REFERENCE = re.compile(r"[ST][0-9A-Z]{0,3}_|B[0-9A-Za-z]{0,3}_")
_MOST_HARMLESS_REFERENCES = 12
_LONGEST_NAME = 1 << 16
_PATIENCE_SECONDS = 2
_MOST_KILLS = 3
_READY = b"ready\n"


def demangle(symbol: str) -> str | None:
    """None if it is not a valid C++ or Rust v0 symbol, or stands for something absurdly long."""
    if len(_BACK_REFERENCE.findall(symbol)) <= _MOST_HARMLESS_REFERENCES:
        return _demangle_here(symbol)
    return _child.demangle(symbol) if symbol.isprintable() else None


def _demangle_here(symbol: str) -> str | None:
    try:
        name = pycxxfilt.demangle(symbol)
    except ValueError:
        return None
    return name if name and len(name) <= _LONGEST_NAME and "\n" not in name else None


class _Child:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._failures = 0
        atexit.register(self._stop)

    def demangle(self, symbol: str) -> str | None:
        with self._lock:
            if self._failures >= _MOST_KILLS:
                return None
            try:
                answer = self._ask(symbol.encode() + b"\n")
            except OSError:
                answer = b""
            if not answer.endswith(b"\n"):
                self._failures += 1
                self._stop()
                return None
            return answer[:-1].decode() or None

    def _ask(self, line: bytes) -> bytes:
        if self._process is None:
            pipe, command = subprocess.PIPE, [sys.executable, "-P", __file__]
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            # Starting up does not count against the first symbol's time.
            if not self._process.stdout or self._process.stdout.readline() != _READY:
                return b""
        assert self._process.stdin and self._process.stdout
        timer = threading.Timer(_PATIENCE_SECONDS, self._process.kill)
        timer.start()
        try:
            self._process.stdin.write(line)
            self._process.stdin.flush()
            return self._process.stdout.readline()
        finally:
            timer.cancel()

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()


def _serve() -> None:
    output = sys.stdout.buffer
    output.write(_READY)
    output.flush()
    for line in sys.stdin.buffer:
        output.write((_demangle_here(line[:-1].decode()) or "").encode() + b"\n")
        output.flush()


_child = _Child()

if __name__ == "__main__":
    _serve()
