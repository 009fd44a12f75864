"""What profiling costs a Pyodide app, beside cProfile and Chromium's sampling profiler."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Page

from benchmarks.figures import Figure
from benchmarks.harness import PYODIDE_APP, best_of, chromium, collector_serve, fib_calls, hosted, open_page

READY = "window.workloads"
ROUNDS = 15
FIB = 24


def run() -> Iterator[Figure]:
    with (
        chromium() as browser,
        hosted(PYODIDE_APP) as url,
        hosted(PYODIDE_APP, isolate=False) as plain_url,
        collector_serve() as everything,
        collector_serve("--include", "workloads.seconds") as filtering,
    ):
        # cProfile and the sampler leave the code that they saw slower, so each gets its own page.
        bare, under_cprofile, sampled = (open_page(browser, url, READY) for _ in range(3))
        profiled = open_page(browser, url, READY, everything)
        real_clock = open_page(browser, plain_url, READY, everything)
        filtered = open_page(browser, url, READY, filtering)
        for name, size in (("fib", FIB), ("mixed", 1)):
            best = best_of(
                ROUNDS,
                {
                    "bare": partial(_seconds, bare, name, size),
                    "cProfile": partial(_seconds, under_cprofile, name, size, cprofile=True),
                    "Chromium's sampler": partial(_sampled_seconds, sampled, name, size),
                    "wasmscope": partial(_seconds, profiled, name, size),
                    "wasmscope, real clock": partial(_seconds, real_clock, name, size),
                    "filtered out": partial(_seconds, filtered, name, size),
                },
            )
            yield from _figures(name, best.pop("bare"), best)


def _figures(workload: str, bare: float, best: dict[str, float]) -> Iterator[Figure]:
    title = f"fib({FIB})" if workload == "fib" else "Mixed standard library"
    targets = {"filtered out": 1.05, **({"wasmscope": 1.4} if workload == "mixed" else {})}
    yield Figure(f"{title}, unprofiled", bare * 1000, "ms")
    for name, seconds in best.items():
        yield Figure(f"{title}, {name}", seconds / bare, "x", at_most=targets.get(name))
    if workload == "fib":
        added = {name: (best[name] - bare) / fib_calls(FIB) * 1e9 for name in ("cProfile", "wasmscope")}
        for name, nanoseconds in added.items():
            yield Figure(f"Added per call, {name}", nanoseconds, "ns")
        yield Figure(
            "Added per call, as a share of cProfile's",
            added["wasmscope"] / added["cProfile"],
            "",
            at_most=0.2,
        )


def _seconds(page: Page, name: str, size: int, *, cprofile: bool = False) -> float:
    seconds: float = page.evaluate("args => workloads.seconds(...args)", [name, size, cprofile])
    # Lets this page's collector finish storing before the next contender starts.
    page.wait_for_timeout(130)
    return seconds


def _sampled_seconds(page: Page, name: str, size: int) -> float:
    session = page.context.new_cdp_session(page)
    session.send("Profiler.enable")
    session.send("Profiler.start")
    seconds = _seconds(page, name, size)
    session.send("Profiler.stop")
    session.detach()
    return seconds
