"""What `--memory` costs a Pyodide app, beside `tracemalloc`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.checks import check
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    PYODIDE_APP,
    Report,
    RunningCollector,
    chromium,
    collector_serve,
    hosted,
    medians,
    open_page,
    peak_resident_bytes,
    renderers,
    timed,
)

READY = "window.workloads"
ROUNDS = 21
HOLDING_ROUNDS = 5
MIX = "workloads.seconds('mixed', 1)"
LIVE_OBJECTS = 10_000_000
# Fewer, since `tracemalloc` keeps a record of each.
TRACED_OBJECTS = 1_000_000


def run() -> Iterator[Figure]:
    with hosted(PYODIDE_APP) as url:
        yield from _running(url)
        yield from _holding(url)


def _running(url: str) -> Iterator[Figure]:
    with chromium() as browser, collector_serve() as without, collector_serve("--memory") as collector:
        page, traced = open_page(browser, url, READY, collector), open_page(browser, url, READY)
        typical = medians(
            ROUNDS,
            {
                "without": partial(timed, open_page(browser, url, READY, without), MIX),
                "memory": partial(timed, page, MIX),
                "tracemalloc": partial(timed, traced, MIX.replace("seconds", "seconds_under_tracemalloc")),
            },
        )
        page.evaluate(f"workloads.hoard({TRACED_OBJECTS})")
        traced_bytes = traced.evaluate(f"workloads.traced_bytes({TRACED_OBJECTS})")
        (report,) = collector.finish(page)
    check("the mix's allocations were recorded", _figure(report, "fractions.Fraction._add", "allocations"))
    yield Figure(
        "--memory against the same without", typical["memory"] / typical["without"], "x", at_most=1.3
    )
    yield Figure(
        "--memory against tracemalloc, 25 frames",
        typical["memory"] / typical["tracemalloc"],
        "x",
        at_most=0.2,
    )
    error = abs(_figure(report, "workloads.hoard", "live_bytes") / traced_bytes - 1)
    yield Figure("Live bytes against tracemalloc's, error", 100 * error, "%", at_most=5)


def _holding(url: str) -> Iterator[Figure]:
    def peak(collector: RunningCollector | None) -> int:
        with chromium() as browser:
            page = open_page(browser, url, READY, collector)
            highest = peak_resident_bytes(
                renderers(browser), lambda: page.evaluate(f"workloads.hoard({LIVE_OBJECTS})")
            )
            if collector:
                counted = _figure(collector.finish(page)[0], "workloads.hoard", "allocations")
                check(f"the objects were recorded: {counted:,}", abs(counted / LIVE_OBJECTS - 1) < 0.05)
            return highest

    def extra_once() -> int:
        with collector_serve("--memory") as collector:
            return peak(collector) - peak(None)

    # An unprofiled page's own peak varies by 15 MB.
    extra = median(extra_once() for _ in range(HOLDING_ROUNDS))
    yield Figure(f"Extra page memory with {LIVE_OBJECTS:,} live objects", extra / MB, "MB", at_most=64)


def _figure(report: Report, name: str, key: str) -> int:
    return sum(function[key] for function in report["functions"] if function["name"] == name)
