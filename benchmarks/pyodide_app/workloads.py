"""Runs inside Pyodide."""

import ast
import cProfile
import difflib
import inspect
import json
import sys
import textwrap
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from types import FrameType
from typing import Any

SOURCE = inspect.getsource(textwrap)
TREE = ast.parse(SOURCE)
LINES = SOURCE.splitlines()[:260]
EDITED = [line.replace("text", "words") if number % 9 == 0 else line for number, line in enumerate(LINES)]
RECORDS = [{"id": number, "tags": ["a", "b"], "price": number / 7} for number in range(400)]


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def mixed(rounds: int) -> None:
    for _ in range(rounds):
        ast.unparse(TREE)
        list(difflib.ndiff(LINES, EDITED))
        # `iterencode` is the encoder written in Python.
        json.loads("".join(json.JSONEncoder(indent=2).iterencode(RECORDS)))
        sum((Fraction(1, number) * Fraction(number % 7, 3) for number in range(1, 1500)), Fraction())


WORKLOADS: dict[str, Callable[[int], object]] = {"fib": fib, "mixed": mixed}


def seconds(name: str, size: int) -> float:
    start = time.perf_counter()
    WORKLOADS[name](size)
    return time.perf_counter() - start


# The last run of each workload under cProfile.
_profilers: dict[str, cProfile.Profile] = {}


def seconds_under_cprofile(name: str, size: int, builtins: bool) -> float:
    profiler = _profilers[name] = cProfile.Profile()
    # Python 3.14's `enable` overrides the constructor's `builtins`, and so does a `with` block.
    profiler.enable(builtins=builtins)
    try:
        return seconds(name, size)
    finally:
        profiler.disable()


def cprofile_counts(name: str) -> str:
    """As JSON: how often each function started or resumed in that run, by its qualified name."""
    counts: Counter[str] = Counter()
    for entry in _profilers[name].getstats():
        counts[entry.code if isinstance(entry.code, str) else entry.code.co_qualname] += entry.callcount
    return json.dumps(counts)


def seconds_under_settrace(name: str, size: int) -> float:
    """With a tracer that only counts each line's hits."""
    hits: Counter[tuple[object, int]] = Counter()

    def trace(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            hits[frame.f_code, frame.f_lineno] += 1
        return trace

    sys.settrace(trace)
    try:
        return seconds(name, size)
    finally:
        sys.settrace(None)


def seconds_under_tracemalloc(name: str, size: int) -> float:
    tracemalloc.start(25)
    try:
        return seconds(name, size)
    finally:
        tracemalloc.stop()


KEPT: list[object] = []


def hoard(count: int) -> None:
    KEPT.append([number + 0.5 for number in range(count)])


def traced_bytes(count: int) -> int:
    tracemalloc.start()
    hoard(count)
    return tracemalloc.get_traced_memory()[0]
