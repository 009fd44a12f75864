"""A small made-up app whose every figure is known: three clicks, a library, a worker and a slow start."""

from collector.model.profile import Function
from collector.model.timeline import Event
from tests.support.synthetic import Call, write_profile

CLICK = "click button#go"
CLICKS_AT_MS = (3000, 4000, 5000)
SOURCE = "def cell():\n    return {}\n\n\ndef draw():\n    cell()\n"


def call(function, start_ms, end_ms, *children):
    return Call(function, round(start_ms * 1000), round(end_ms * 1000), list(children))


def event(kind, name, start_ms, end_ms, **detail):
    return Event(0, kind, name, start_ms * 1000, (end_ms - start_ms) * 1000, detail)


def library(name):
    return Function(name, "python", "json", "/lib/python3/json.py", 1, library=True)


def write_shop(path, *, slow_ms=100, body="1", save_first=False, **info):
    """`app.cell` takes 8 ms under `app.draw`, and `slow_ms` more in the second click."""
    cell = Function("app.cell", "python", "app", "app.py", 1, source=f"app-{body}")

    def click(at, slow):
        scan = call(library("json.scan"), at + 4, at + 26)
        parts = [
            call("app.load", at, at + 30, call(library("json.loads"), at + 2, at + 28, scan)),
            call("app.draw", at + 30, at + 50 + slow, call(cell, at + 32, at + 40 + slow)),
            call("app.save", at + 50 + slow, at + 60 + slow, call(cell, at + 52 + slow, at + 55 + slow)),
        ]
        # The order decides the functions' numbers.
        return call("app.main", at, at + 60 + slow, *(parts[::-1] if save_first else parts))

    runs = list(zip(CLICKS_AT_MS, (0, slow_ms, 0), strict=True))
    events = [
        event("resource", "runtime.wasm", 0, 300, bytes=2_000_000),
        # The gap before it is longer than a second.
        event("resource", "packages.zip", 1800, 2200),
        event("import", "app", 2200, 2400),
        *(event("interaction", CLICK, at, at + 60 + slow) for at, slow in runs),
    ]
    threads = {
        "main": [call("app.boot", 300, 310), *(click(*run) for run in runs)],
        "worker": [call("jobs.index", 6000, 6020)],
    }
    return write_profile(path, threads, events=events, sources={cell.source: SOURCE.format(body)}, **info)
