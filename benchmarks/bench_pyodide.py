"""What profiling costs a Pyodide app, beside cProfile and Chromium's sampling profiler."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Page

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    PYODIDE_APP,
    WARM_UP,
    Report,
    calls_of,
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
SIZES = {"fib": FIB, "mixed": 1}
# A function from each part of the mix, as wasmscope and cProfile name it.
MIX_FUNCTIONS = {
    "ast.NodeVisitor.visit": "NodeVisitor.visit",
    "difflib.SequenceMatcher.find_longest_match": "SequenceMatcher.find_longest_match",
    "json.encoder._make_iterencode.<locals>._iterencode_dict": "_make_iterencode.<locals>._iterencode_dict",
    "fractions.Fraction._add": "Fraction._add",
}
MIX_BUILTIN = {"math.gcd": "<built-in method math.gcd>"}


def run() -> Iterator[Figure]:
    with (
        chromium() as browser,
        hosted(PYODIDE_APP) as url,
        hosted(PYODIDE_APP, isolate=False) as plain_url,
        collector_serve() as everything,
        collector_serve("--builtins") as with_builtins,
        collector_serve() as unisolated,
        collector_serve("--include", "workloads.seconds") as filtering,
        collector_serve("--marks") as marking,
    ):
        # cProfile and the sampler leave the code that they saw slower, so each gets its own page.
        bare, sampler, cprofile, cprofile_builtins = (open_page(browser, url, READY) for _ in range(4))
        profiled = open_page(browser, url, READY, everything)
        builtins = open_page(browser, url, READY, with_builtins)
        real_clock = open_page(browser, plain_url, READY, unisolated)
        filtered = open_page(browser, url, READY, filtering)
        marked = open_page(browser, url, READY, marking)
        figures: list[Figure] = []
        for name, size in SIZES.items():
            work = f"workloads.seconds('{name}', {size})"
            under_cprofile = f"workloads.seconds_under_cprofile('{name}', {size}, %s)"
            typical = medians(
                ROUNDS,
                {
                    "bare": partial(timed, bare, work),
                    "Chromium's sampler": partial(sampled, sampler, work),
                    "cProfile": partial(timed, cprofile, under_cprofile % "false"),
                    "wasmscope": partial(timed, profiled, work),
                    "cProfile, with built-ins": partial(timed, cprofile_builtins, under_cprofile % "true"),
                    "wasmscope, with built-ins": partial(timed, builtins, work),
                    "wasmscope, real clock": partial(timed, real_clock, work),
                    "filtered out": partial(timed, filtered, work),
                    "--marks": partial(timed, marked, work),
                },
            )
            figures += _figures(name, typical.pop("bare"), typical)

        for collector, page, clock, reference, has_builtins in (
            (everything, profiled, "shared", cprofile, False),
            (with_builtins, builtins, "shared", cprofile_builtins, True),
            (unisolated, real_clock, "performance", cprofile, False),
            (marking, marked, "shared", cprofile, False),
        ):
            (report,) = collector.finish(page)
            check_equal("The clock", report["profile"]["clock"], clock)
            _check_counts(report, reference, has_builtins)
        check(
            "--marks made entries",
            marked.evaluate("performance.getEntriesByName('workloads.seconds').length"),
        )
        (report,) = filtering.finish(filtered)
        check_equal(
            "Calls that passed the filter",
            {function["name"]: function["calls"] for function in report["functions"]},
            {"workloads.seconds": len(SIZES) * (WARM_UP + ROUNDS)},
        )
    yield from figures


def _check_counts(report: Report, cprofile: Page, has_builtins: bool) -> None:
    """wasmscope and cProfile must have counted the same work, for their times to be compared."""
    turns = WARM_UP + ROUNDS
    fib, mix = (json.loads(cprofile.evaluate(f"workloads.cprofile_counts('{name}')")) for name in SIZES)
    check_equal("Calls of fib under cProfile", fib["fib"], fib_calls(FIB))
    check_equal("Calls of fib", calls_of(report, "workloads.fib"), turns * fib_calls(FIB))
    entries = {function["name"]: function["calls"] + function["resumes"] for function in report["functions"]}
    for name, in_cprofile in (MIX_FUNCTIONS | MIX_BUILTIN).items():
        is_recorded = has_builtins or name not in MIX_BUILTIN
        check_equal(f"Whether cProfile recorded {name}", in_cprofile in mix, is_recorded)
        check_equal(f"Calls and resumes of {name}", entries.get(name, 0), turns * mix.get(in_cprofile, 0))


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
