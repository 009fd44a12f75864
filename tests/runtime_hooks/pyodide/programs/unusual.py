"""Python that is easy to misname, misnest or break. Functions that call `note` count their own calls."""

import asyncio
import collections
import contextlib
import dataclasses
import importlib
import json
import runpy
import sys
from pathlib import Path

from tally import note, paths


@dataclasses.dataclass
class Point:
    x: int


@dataclasses.dataclass(order=True)
class Invoice:
    total: int


Pair = collections.namedtuple("Pair", "left right")


def generated():
    for number in range(30):
        Point(number)
    sorted([Invoice(2), Invoice(1)])
    Pair(1, 2)
    for times in (3, 5):
        namespace = {"__name__": "made"}
        exec(f"def rule(): return {times}", namespace)
        for _ in range(times):
            namespace["rule"]()
    for number in range(9):
        eval(f"{number} + 1", {"__name__": "formula"})
    one, other = lambda: 1, lambda: 1
    one(), other(), other()


def cleanup():
    note()


async def inner(goes_on):
    note()
    try:
        await asyncio.sleep(100)
    except asyncio.CancelledError:
        cleanup()
        if not goes_on:
            raise
    await asyncio.sleep(0)
    cleanup()


async def nested(depth, goes_on):
    note()
    try:
        await (nested(depth - 1, goes_on) if depth else asyncio.wait_for(inner(goes_on), 100))
    finally:
        cleanup()


def yielding():
    note()
    while True:
        try:
            yield
        except KeyError:
            cleanup()


def delegating():
    note()
    yield from yielding()


def throwing():
    """A generator that is running, and not delegating, as it throws."""
    note()
    generator = delegating()
    next(generator)
    generator.throw(KeyError())
    cleanup()
    yield


async def thrown_into():
    note()
    for goes_on in (False, True):
        task = asyncio.ensure_future(nested(2, goes_on))
        await asyncio.sleep(0.01)
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task
    list(throwing())


def sources():
    Path("latin.py").write_bytes("# coding: latin-1\r\ndef café(): return 'é'\r\n".encode("latin-1"))
    Path("edited.py").write_text("def early(): return 1\n")
    Path("script.py").write_text("def ran(): return 1\nran()\n")
    importlib.invalidate_caches()
    importlib.import_module("latin").café()
    edited = importlib.import_module("edited")
    Path("edited.py").write_text("\n\ndef late(): return 22\n")
    importlib.reload(edited)
    Path("edited.py").write_text("# gone\n")
    edited.early(), edited.late()
    runpy.run_path("script.py", run_name="script")
    exec(compile("def ran(): return 2\nran()\n", "script.py", "exec"), {"__name__": "impostor"})


async def main():
    note()
    generated()
    await thrown_into()
    sources()
    return json.dumps({"paths": paths})


def in_time():
    pass


def too_late():
    pass


def take_every_tool_id():
    for tool in (4, 3, 5, 0, 1):
        sys.monitoring.use_tool_id(tool, "the app")
        in_time()
    sys.monitoring.use_tool_id(2, "the app")
    too_late()
    return json.dumps(list(map(sys.monitoring.get_tool, range(6))))
