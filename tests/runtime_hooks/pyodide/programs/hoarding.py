"""Holds memory in several ways. A comment names each line that a test looks for."""

import bz2
import gc
import json
import tracemalloc

import js
from pyodide.ffi import create_proxy

KEPT = []


def small():
    KEPT.append([(n, str(n)) for n in range(150_000)])  # small objects


def large():
    for _ in range(5):
        KEPT.append(bytearray(1 << 20))  # large blocks


def growing():
    KEPT.append(text := bytearray())
    for _ in range(3000):
        text += b"x" * 1000  # reallocated


def raw():
    KEPT.append(bz2.BZ2Compressor(9))  # from the raw domain


def scratch():
    for _ in range(5):
        [str(n) * 20 for n in range(50_000)]  # freed


def work():
    for step in (small, large, growing, raw, scratch):
        step()
    gc.collect()


def traced_bytes():
    tracemalloc.start()
    work()
    lines = (
        tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, __file__)]).statistics("lineno")
    )
    tracemalloc.stop()
    return json.dumps({each.traceback[0].lineno: each.size for each in lines})


def on_click(_event):
    js.addEventListener("resize", create_proxy(lambda _event: None))  # never destroyed
    create_proxy(print).destroy()  # destroyed
    js.Array.of(0).map(lambda *_: 0)  # borrowed
