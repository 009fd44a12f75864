"""Lines of every shape. A comment names each line that a test looks for."""

import contextlib
import difflib
import json
import sys
from collections import Counter
from fractions import Fraction

SPIN_STEPS = 1_000_000


def spin():
    sum(range(SPIN_STEPS))


class Pause:
    def __await__(self):
        yield


def loops(wait):
    total = 0
    for number in range(50):
        if number % 3:
            continue
        total += number
    else:
        total += 1
    while total > 400: total -= 1  # noqa: E701  # fmt: skip
    squares = [wait() or n * n for n in range(3)]  # in a comprehension
    pairs = {
        (one, other)
        for one in range(7)
        for other in range(one)
        if other  # This keeps it on several lines.
    }
    return sum(n for n in squares if n), sorted(pairs, key=lambda pair: -pair[1])


def numbers(wait):
    for number in range(3):
        (yield number) or wait()  # after a yield
    yield from range(2)


async def awaiting(wait):
    await Pause() or wait()  # after an await
    try:
        await Pause()
    finally:
        wait()  # while cancelled


async def outer(wait):
    await awaiting(wait)  # awaits the cancelled


def failing(wait):
    wait()
    raise KeyError


def exceptions(wait):
    for _ in range(2):
        try:
            failing(wait)  # raises
        except KeyError:
            wait()  # handles
        finally:
            with contextlib.suppress(ZeroDivisionError):
                print(1 / 0)


def recursion(depth, wait):
    if not depth:
        return wait()
    return recursion(depth - 1, wait)  # recurses


def library():
    sum(Fraction(1, n) for n in range(1, 30))
    return list(difflib.ndiff(["one two", "three"] * 4, ["one too", "tree"] * 4))


def work(wait):
    loops(wait)
    list(numbers(wait))
    task = outer(wait)
    task.send(None), task.send(None)
    with contextlib.suppress(KeyError):
        task.throw(KeyError())
    exceptions(wait)
    recursion(30, wait)
    library()


def cheap():
    total = 0
    for number in range(400_000):
        total += number
    return total


def cheap_steps():
    """Its one line is hit once, and entered again with each resume."""
    return (number & 15 for number in range(100_000))


def with_line_events():
    """Of two functions whose lines are cheap, and one whose lines are not, those that still raise them."""
    steps = cheap_steps()
    codes = (cheap.__code__, steps.gi_code, work.__code__)
    sum(steps)
    events = sys.monitoring.get_local_events
    return [code.co_name for code in codes if any(events(tool, code) for tool in range(6))]


def traced_hits():
    """By module, function and line."""
    hits = Counter()

    def trace(frame, event, _argument):
        module, name = frame.f_globals["__name__"], frame.f_code.co_qualname
        if event == "line" and module in ("lined", "difflib", "fractions"):
            hits[f"{module}.{name}:{frame.f_lineno}"] += 1
        return trace

    sys.settrace(trace)
    work(int)
    sys.settrace(None)
    return json.dumps(hits)
