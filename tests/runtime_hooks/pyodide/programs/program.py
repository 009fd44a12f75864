"""Every way of entering and leaving a function. Each tallies itself."""

import asyncio
import contextlib
import functools
import gc
import re

import js
from pyodide.ffi import can_run_sync, create_proxy, run_sync
from tally import note

note()
WAIT_SECONDS = 0.6
resumes = {}


def resumed(name):
    resumes[name] = resumes.get(name, 0) + 1


def fib(n):
    note()
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def is_even(n):
    note()
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    note()
    return n != 0 and is_even(n - 1)


def leaf(*_arguments):
    note()
    return ""


def raises(depth):
    note()
    try:
        if depth:
            raises(depth - 1)
        raise ValueError(depth)
    finally:
        leaf()


def bottomless():
    global depth_reached
    depth_reached += 1
    bottomless()


def exceptions():
    global depth_reached
    note()
    for depth in range(5):
        with contextlib.suppress(ValueError):
            raises(depth)
        leaf()
    depth_reached = 0
    with contextlib.suppress(RecursionError):
        bottomless()
    leaf()


def counting(limit):
    note()
    for number in range(limit):
        try:
            yield number
        except KeyError:
            leaf()
        finally:
            resumed("counting")


def delegating():
    note()
    yield from counting(3)


def generators():
    note()
    assert list(counting(4)) == [0, 1, 2, 3]
    assert list(delegating()) == [0, 1, 2]
    closed, thrown, killed, dropped, cyclic = (counting(9) for _ in range(5))
    for generator in (closed, thrown, killed, dropped, cyclic):
        next(generator)
    closed.close()
    thrown.throw(KeyError())
    with contextlib.suppress(ValueError):
        killed.throw(ValueError())
    cycle = [cyclic]
    cycle.append(cycle)
    del generator, thrown, dropped, cyclic, cycle
    gc.collect()
    counting(9).close()
    leaf()


class Größe:
    note()

    def __init__(self, value):
        note()
        self.value = value

    def __lt__(self, other):
        note()
        return self.value < other.value

    @property
    def 大きさ(self):
        note()
        return self.value


def callbacks():
    note()
    sizes = sorted(Größe(value * 7 % 11) for value in range(11))
    assert [size.大きさ for size in sizes] == list(range(11))
    functools.reduce(leaf, range(20))
    re.sub("a", leaf, "banana")
    proxy = create_proxy(leaf)
    js.Array.of(1, 2, 3, 4).forEach(proxy)
    proxy.destroy()


def short_lived():
    """Each code object is freed before the next is made, so addresses repeat."""
    note()
    for number in range(300):
        scope = {"__name__": "program", "note": note}
        exec(f"note()\ndef made_{number % 7}(): note()\nmade_{number % 7}()", scope)
        scope.clear()


async def step():
    note()
    await asyncio.sleep(0)
    resumed("step")
    leaf()


async def task(steps):
    note()
    for _ in range(steps):
        await step()


async def waits():
    note()
    await asyncio.sleep(WAIT_SECONDS)
    leaf()


def blocks(seconds):
    note()
    run_sync(asyncio.sleep(seconds))
    leaf()


async def blocking_first():
    note()
    blocks(WAIT_SECONDS)
    leaf()


async def blocking_second():
    note()
    for _ in range(3):
        blocks(WAIT_SECONDS / 3)


def synchronous():
    note()
    fib(15)
    is_even(41)
    exceptions()
    generators()
    callbacks()
    short_lived()


async def main():
    note()
    synchronous()
    # WebKit has no JSPI.
    blocking = (blocking_first(), blocking_second()) if can_run_sync() else ()
    await asyncio.gather(task(3), task(5), waits(), *blocking)
