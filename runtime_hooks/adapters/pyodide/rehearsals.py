"""Loops of calls, to time with probes and without. Loaded inside Pyodide twice, once for each.

Only what has a name that begins with `_called` gets probes.
"""

from sys import call_tracing, getprofile, gettrace, modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_monitor = modules["_wasmscope"]
_get_events = _monitor.monitoring.get_events
_TOOLS = range(6)
_FRAMES_NEEDED = 4


def play(loop: str, calls: str) -> bool:
    """False if a tracer of the app's would see it. Monitoring is off here, and on in the loop."""
    if gettrace() or getprofile() or [tool for tool in _TOOLS if _get_events(tool)] != [_monitor.tool]:
        return False
    # Near the recursion limit, this raises before any event can fire.
    _descend(_FRAMES_NEEDED)
    call_tracing(globals()[loop], (int(calls),))
    return True


def _descend(frames: int) -> None:
    if frames:
        _descend(frames - 1)


def _called_function(number: int) -> int:
    return number & 255


def functions(calls: int) -> None:
    for number in range(calls):
        _called_function(number)


def _called_generator(count: int) -> "Iterator[int]":
    for number in range(count):
        yield number & 255


def generators(calls: int) -> None:
    for _ in _called_generator(calls):
        pass


def c_functions(calls: int) -> None:
    table = {1: "one"}
    for _ in range(calls // 4):
        len(table)
        table.get(1)
        isinstance(table, dict)
        "one".startswith("o")


def _called_lines(hits: int) -> None:
    total = 0
    for number in range(hits // 4):
        low = number & 15
        if low < 16:
            total = low + (total & 127)


def _called_turns(turns: int) -> list[int]:
    return [number & 15 for number in range(turns)]
