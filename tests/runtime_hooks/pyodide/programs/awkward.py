"""Makes many calls in each state where a rehearsal could do harm, and prints what it noticed."""

import asyncio
import builtins
import json
import signal
import sys
import time

import js
import pyodide_js
from pyodide.ffi import run_sync

# Longer than the pause between two rehearsals.
SECONDS = 0.5
# For each handler, however long a slow machine takes over them.
LEAST_INTERRUPTS = 6
calls = 0
seen = {"files": set(), "patched": [], "caught": 0, "wrong_exception": 0}


def leaf():
    global calls
    calls += 1


def work(step=leaf, seconds=SECONDS):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        for _ in "x" * 1000:
            step()


def near_the_recursion_limit(spare):
    """Works with `spare` frames left."""
    try:
        left = near_the_recursion_limit(spare) + 1
    except RecursionError:
        left = 0
    if left == spare + 2:
        work(seconds=SECONDS / 8)
    return left


def catcher():
    while True:
        try:
            yield
        except KeyError as error:
            seen["wrong_exception"] += sys.exception() is not error or error.__context__ is not None


def with_an_exception_in_flight():
    generator = catcher()
    next(generator)
    work(lambda: generator.throw(KeyError()))


def with_tracers():
    def trace(frame, *_):
        seen["files"].add(frame.f_code.co_filename)

    for install in (sys.settrace, sys.setprofile):
        install(trace)
        work()
        install(None)
    monitoring = sys.monitoring
    tool, started = monitoring.COVERAGE_ID, monitoring.events.PY_START
    monitoring.use_tool_id(tool, "coverage")
    monitoring.register_callback(tool, started, lambda code, _: seen["files"].add(code.co_filename))
    monitoring.set_events(tool, started)
    work()
    monitoring.set_events(tool, 0)


def with_the_library_patched():
    names = {builtins: "range int len any map globals isinstance", sys: "call_tracing gettrace getprofile"}
    originals = [(module, name, getattr(module, name)) for module in names for name in names[module].split()]
    for module, name, _ in originals:
        setattr(module, name, lambda *_, name=name: seen["patched"].append(name))
    work()
    for original in originals:
        setattr(*original)


def with_interrupts():
    class Stop(Exception):
        pass

    def handle(_number, frame):
        seen["files"].add(frame.f_code.co_filename)
        raise Stop

    # It holds SIGINT at every 50th look, which is several times in a rehearsal.
    buffer = js.eval("""({ looks: 0, sent: 0, set 0(_) {},
        get 0() { return ++this.looks % 50 ? 0 : (this.sent++, 2) } })""")
    for handler in (handle, signal.default_int_handler):
        signal.signal(signal.SIGINT, handler)
        until, enough = time.perf_counter() + SECONDS, seen["caught"] + LEAST_INTERRUPTS
        pyodide_js.setInterruptBuffer(buffer)
        while time.perf_counter() < until or seen["caught"] < enough:
            try:
                while True:
                    call_a_new_function()
            except (Stop, KeyboardInterrupt):
                seen["caught"] += 1
        pyodide_js.setInterruptBuffer(None)
    seen["sent"] = buffer.sent


def interrupted():
    pass


def call_a_new_function():
    """So that interrupts also arrive while the profiler names one."""
    type(interrupted)(interrupted.__code__.replace(co_name="new"), globals())()
    for _ in "x" * 100:
        interrupted()


def on_a_stack_that_was_suspended():
    run_sync(asyncio.sleep(0.2))
    work()


async def main():
    # The first rehearsals are the most frequent.
    for spare in range(8):
        near_the_recursion_limit(spare)
    with_interrupts()
    with_an_exception_in_flight()
    with_the_library_patched()
    with_tracers()
    on_a_stack_that_was_suspended()
    return json.dumps({**seen, "files": sorted(seen["files"]), "calls": calls})
