"""Steers wasmscope from Python code that runs in Pyodide or MicroPython.

Copy this file into your app. Where the profiler is absent, it does nothing.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

__all__ = ["mark", "section", "start", "stop"]

_GENERATOR = 0x20
_COROUTINE = 0x80


def _host(*arguments: object) -> float:
    profiler = sys.modules.get("_wasmscope")
    return float(profiler.host(*arguments)) if profiler and hasattr(profiler, "host") else 0


def start() -> None:
    """Count calls from here on, after `stop()` or `--paused`."""
    _host("start")


def stop() -> None:
    """Count nothing until `start()`."""
    _host("stop")


def mark(__name: str, **detail: object) -> None:
    """Put a named moment on the timeline. Details are kept as text."""
    _host("mark", __name, *(part for pair in detail.items() for part in pair))


class section:
    """A named stretch of time with a call tree of its own. A context manager and a decorator."""

    def __init__(self, name: str) -> None:
        if callable(name):
            raise TypeError('A section needs a name: write @wasmscope.section("name").')
        self.name = name
        self._open: list[float] = []

    def __enter__(self) -> None:
        self._open.append(_host("open", self.name))

    def __exit__(self, *exception: object) -> None:
        _host("close", self._open.pop())

    def __call__(self, function: "Function") -> "Function":
        def plain(*args: object, **kwargs: object) -> object:
            with section(self.name):
                return function(*args, **kwargs)

        async def coroutine(*args: object, **kwargs: object) -> object:
            with section(self.name):
                return await function(*args, **kwargs)

        def generator(*args: object, **kwargs: object) -> "Generator[object, object, object]":
            with section(self.name):
                return (yield from function(*args, **kwargs))

        if sys.implementation.name == "micropython":
            # Its functions have no flags and take no attributes, and its coroutines are generators.
            bare: Any = generator if "<generator>" in repr(function) else plain
            return bare  # type: ignore[no-any-return]
        from functools import wraps

        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
        wrapper: Any = coroutine if flags & _COROUTINE else generator if flags & _GENERATOR else plain
        decorated: Any = wraps(function)(wrapper)
        return decorated  # type: ignore[no-any-return]
