"""How fast the collector stores a timeline of every call (`--min-duration 0`)."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray
from websockets.sync.client import connect

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    PYODIDE_APP,
    SAVE_WAIT_SECONDS,
    RunningCollector,
    calls_of,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    open_page,
    peak_resident_bytes,
)
from collector.capture.ingest import wire
from collector.store.reader import open_profile, read_info

SLICES = 800
SPANS_PER_SLICE = 65_536
NODES = 5000
SLICE_US = 10_000
FIB = 34


def run() -> Iterator[Figure]:
    yield from _real_page()
    yield from _synthetic_sender()


def _real_page() -> Iterator[Figure]:
    with (
        chromium() as browser,
        hosted(PYODIDE_APP) as url,
        collector_serve("--min-duration", "0") as collector,
    ):
        page = open_page(browser, url, "window.workloads", collector)
        # Lets the collector store the calls of start-up first.
        page.wait_for_timeout(2000)
        (at_start,) = collector.reports()
        (path,) = collector.store.glob("*.wprof")
        start = time.perf_counter()
        page.evaluate(f"workloads.fib({FIB}), wasmscope.finish()")
        _wait_until_complete(path)
        seconds = time.perf_counter() - start
        (report,) = collector.reports()
        stored = _calls_on_timeline(path, "workloads.fib")
    made = fib_calls(FIB)
    dropped = report["profile"]["dropped_events"] - at_start["profile"]["dropped_events"]
    check_equal("Calls counted", calls_of(report, "workloads.fib"), made)
    check_equal("Calls on the timeline or reported as dropped", stored + dropped, made)
    yield Figure(f"Stored from a page running fib({FIB})", stored / seconds / 1e6, "M calls/s")
    yield Figure("Share of that timeline dropped", 100 * dropped / made, "%")


def _wait_until_complete(path: Path) -> None:
    """A page may finish before its last calls are on disk."""
    deadline = time.monotonic() + SAVE_WAIT_SECONDS
    while not read_info(path).complete:
        check("the profile is complete", time.monotonic() < deadline)
        time.sleep(0.02)


def _calls_on_timeline(path: Path, name: str) -> int:
    profile = open_profile(path)
    is_named = np.array([function.name == name for function in profile.functions])[profile.tree.function]
    return sum(int(is_named[spans.node].sum()) for spans in profile.detail.spans(0))


def _synthetic_sender() -> Iterator[Figure]:
    """The collector's own limit, with no browser: one ready-made slice, sent over and over."""
    with collector_serve("--min-duration", "0") as collector:
        start = time.perf_counter()
        peak = peak_resident_bytes([collector.process], lambda: _send_slices(collector))
        seconds = time.perf_counter() - start
        (path,) = collector.store.glob("*.wprof")
        stored = sum(map(len, open_profile(path).detail.spans(0)))
    check_equal("Calls on the timeline", stored, SLICES * SPANS_PER_SLICE)
    yield Figure(
        "Stored from a synthetic sender, with no browser", stored / seconds / 1e6, "M calls/s", at_least=5
    )
    yield Figure("Collector's memory meanwhile, at its peak", peak / MB, "MB", at_most=300)


def _send_slices(collector: RunningCollector) -> None:
    hello = {
        "type": "hello",
        "version": wire.WIRE_VERSION,
        "recording": "bench",
        "thread": "main",
        "name": "main",
    }
    hello |= {"isPage": True, "url": "", "browser": "", "timeOrigin": 0, "pageOrigin": 0}
    with connect(
        f"{collector.url.replace('http', 'ws')}/page/socket", compression=None, proxy=None
    ) as socket:
        socket.send(wire.encode(hello))
        seq = 0
        for seq, message in enumerate(_messages(), 1):
            socket.send(wire.encode({**message, "seq": seq}))
        while msgpack.unpackb(socket.recv(decode=False)) != {"type": "saved", "seq": seq}:
            pass


def _messages() -> Iterator[dict[str, Any]]:
    yield {"type": "runtime", "name": "python", "clockStep": 5}
    yield {"type": "module", "firstId": 1, "count": NODES, "hash": "bench"}
    ids = np.arange(NODES)
    spans = _random_spans().tobytes()
    for number in range(SLICES):
        yield {
            "type": "slice",
            "start": number * SLICE_US,
            "end": (number + 1) * SLICE_US,
            "firstNode": NODES if number else 0,
            "nodes": b"" if number else np.column_stack([(ids - 1) // 2, ids + 1]).astype("<i4").tobytes(),
            "counters": np.column_stack([ids, *np.full((3, NODES), number + 1)]).astype("<f8").tobytes(),
            "firstSpan": number * SPANS_PER_SLICE,
            "spanCount": SPANS_PER_SLICE,
            "spans": spans,
            "stack": b"",
            "health": dict.fromkeys(("repaired", "tooDeep", "ticking", "stalled", "longestStall"), 0),
        }


def _random_spans() -> NDArray[Any]:
    """Harder to compress than any real program's."""
    random = np.random.default_rng(1)
    spans = np.zeros(SPANS_PER_SLICE, wire.SPAN)
    spans["node"] = random.integers(0, NODES, SPANS_PER_SLICE)
    spans["end"] = np.sort(random.integers(0, SLICE_US, SPANS_PER_SLICE))
    durations = random.integers(0, 200, SPANS_PER_SLICE)
    spans["duration_and_depth"] = durations << wire.DEPTH_BITS | np.log2(spans["node"] + 1).astype(np.int64)
    return spans
