"""What profiling costs a Pyodide app, beside cProfile and Chromium's sampling profiler."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from benchmarks.figures import Figure
from benchmarks.harness import (
    PYODIDE_APP,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    medians,
    open_page,
    sampled,
    timed,
)

READY = "window.workloads"
ROUNDS = 21
FIB = 24


def run() -> Iterator[Figure]:
    with (
        chromium() as browser,
        hosted(PYODIDE_APP) as url,
        hosted(PYODIDE_APP, isolate=False) as plain_url,
        collector_serve() as everything,
        collector_serve("--include", "workloads.seconds") as filtering,
        collector_serve("--marks") as marking,
    ):
        # cProfile and the sampler leave the code that they saw slower, so each gets its own page.
        bare, under_cprofile, under_sampler = (open_page(browser, url, READY) for _ in range(3))
        profiled = open_page(browser, url, READY, everything)
        real_clock = open_page(browser, plain_url, READY, everything)
        filtered = open_page(browser, url, READY, filtering)
        marked = open_page(browser, url, READY, marking)
        for name, size in (("fib", FIB), ("mixed", 1)):
            work = f"workloads.seconds('{name}', {size}, false)"
            typical = medians(
                ROUNDS,
                {
                    "bare": partial(timed, bare, work),
                    "cProfile": partial(timed, under_cprofile, work.replace("false", "true")),
                    "Chromium's sampler": partial(sampled, under_sampler, work),
                    "wasmscope": partial(timed, profiled, work),
                    "wasmscope, real clock": partial(timed, real_clock, work),
                    "filtered out": partial(timed, filtered, work),
                    "--marks": partial(timed, marked, work),
                },
            )
            yield from _figures(name, typical.pop("bare"), typical)


def _figures(workload: str, bare: float, typical: dict[str, float]) -> Iterator[Figure]:
    title = f"fib({FIB})" if workload == "fib" else "Mixed standard library"
    targets = {"filtered out": 1.05, **({"wasmscope": 1.4} if workload == "mixed" else {})}
    yield Figure(f"{title}, unprofiled", bare * 1000, "ms")
    marked = typical.pop("--marks")
    for name, seconds in typical.items():
        yield Figure(f"{title}, {name}", seconds / bare, "x", at_most=targets.get(name))
    yield Figure(f"{title}, --marks against wasmscope alone", marked / typical["wasmscope"], "x", at_most=1.1)
    if workload == "fib":
        added = {name: (typical[name] - bare) / fib_calls(FIB) * 1e9 for name in ("cProfile", "wasmscope")}
        for name, nanoseconds in added.items():
            yield Figure(f"Added per call, {name}", nanoseconds, "ns")
        yield Figure(
            "Added per call, as a share of cProfile's",
            added["wasmscope"] / added["cProfile"],
            "",
            at_most=0.2,
        )
