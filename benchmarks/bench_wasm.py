"""What probing a wasm module costs: as it runs, and as it loads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    ROOT,
    WARM_UP,
    Report,
    RunningCollector,
    all_calls,
    calls_of,
    chromium,
    collector_serve,
    hosted,
    medians,
    npm_package,
    open_page,
    peak_resident_bytes,
    sampled,
    timed,
)
from benchmarks.truth.sites import SITES, served

READY = "'querySeconds' in window"
QUERY = "querySeconds()"
# Automerge's phase of the truth benchmark: it fills a list, saves it and loads it again.
EDIT = """import("./develop.js").then(({ runRust }) => {
  const began = performance.now();
  window.items = runRust();
  return (performance.now() - began) / 1000;
})"""
ITEMS = 1500
INSERT = "automerge_insert"
ROUNDS = 21
LOADS = 5
# sql.js calls each of these once for each database, statement or value that the query returns.
CALLS_PER_QUERY = {"sqlite3_open": 1, "sqlite3_close_v2": 1, "sqlite3_column_type": 100 * 3 + 1}
IS_PROBED = "WebAssembly.Module.customSections(compiled, 'wasmscope').length > 0"
# A page offers a module by its hash, and sends the bytes only if the collector lacks them.
WAS_SENT = """performance.getEntriesByType("resource").map(({ name }) => new URL(name))
  .some((url) => url.pathname.endsWith("/modules") && !url.searchParams.has("hash"))"""


def run() -> Iterator[Figure]:
    mounts = {
        "": ROOT / "benchmarks/wasm_app",
        "sql/": ROOT / "node_modules/sql.js/dist",
        "pyodide/": ROOT / "node_modules/pyodide",
        "duckdb/": npm_package("@duckdb/duckdb-wasm", "1.32.0") / "dist",
    }
    with chromium() as browser, hosted(mounts) as url:
        yield from _running(browser, url)
    yield from _running_rust()
    with chromium() as browser, hosted(mounts) as url:
        cold, cached, _ = _loading(browser, url, "pyodide/pyodide.asm.wasm")
        yield Figure("Extra load time, Pyodide's core", cold, "s", at_most=1)
        yield Figure("Extra load time, Pyodide's core, cached", cached, "s", at_most=0.3)
        cold, cached, peak = _loading(browser, url, "duckdb/duckdb-eh.wasm")
        yield Figure("Extra load time, DuckDB", cold, "s", at_most=4)
        yield Figure("Extra load time, DuckDB, cached", cached, "s")
        yield Figure("Memory of the collector, at its peak", peak / MB, "MB", at_most=600)


def _running(browser: Browser, url: str) -> Iterator[Figure]:
    with collector_serve() as training, collector_serve() as everything, collector_serve("--paused") as idle:
        trainer = open_page(browser, url, READY, training)
        trainer.evaluate("train()")
        training.finish(trainer)
        trainer.context.close()
        (other_work,) = training.store.glob("*.wprof")
        with collector_serve("--mute-hot", str(other_work)) as muting:
            probed, muted = (open_page(browser, url, READY, collector) for collector in (everything, muting))
            paused = open_page(browser, url, READY, idle)
            typical = medians(
                ROUNDS,
                {
                    "bare": partial(timed, open_page(browser, url, READY), QUERY),
                    "sampler": partial(sampled, open_page(browser, url, READY), QUERY),
                    "probed": partial(timed, probed, QUERY),
                    "muted": partial(timed, muted, QUERY),
                    "paused": partial(timed, paused, QUERY),
                },
            )
            paused.evaluate(f"wasmscope.start(), {QUERY}")
            (after_pause,) = idle.finish(paused)
            (whole,), (rest,) = everything.finish(probed), muting.finish(muted)
    _check_counts(whole, rest)
    for name, count in CALLS_PER_QUERY.items():
        check_equal(f"Calls of {name} after a pause", calls_of(after_pause, name), count)
    calls = all_calls(whole) / (WARM_UP + ROUNDS)
    for context in browser.contexts:
        context.close()
    yield Figure("sql.js, unprofiled", typical["bare"] * 1000, "ms")
    yield Figure("sql.js, Chromium's sampler", typical["sampler"] / typical["bare"], "x")
    yield Figure("sql.js, every function probed", typical["probed"] / typical["bare"], "x", at_most=1.5)
    yield Figure("sql.js, --mute-hot from other work", typical["muted"] / typical["bare"], "x", at_most=1.3)
    yield Figure("sql.js, while paused", typical["paused"] / typical["bare"], "x")
    yield Figure("Share of the calls that it muted", 100 * (1 - all_calls(rest) / all_calls(whole)), "%")
    yield Figure("Added per call", (typical["probed"] - typical["bare"]) / calls * 1e9, "ns")


def _running_rust() -> Iterator[Figure]:
    with served(SITES["wasm"], "develop") as (browser, url), collector_serve() as collector:
        bare, sampler, probed = (
            open_page(browser, url, "window.truth", each) for each in (None, None, collector)
        )
        typical = medians(
            ROUNDS,
            {
                "bare": partial(timed, bare, EDIT),
                "sampler": partial(sampled, sampler, EDIT),
                "probed": partial(timed, probed, EDIT),
            },
        )
        check_equal("Items in the list that was loaded", probed.evaluate("items"), ITEMS)
        (report,) = collector.finish(probed)
    check_equal(f"Calls of {INSERT}", calls_of(report, INSERT), (WARM_UP + ROUNDS) * ITEMS)
    added_ns = (typical["probed"] - typical["bare"]) / (all_calls(report) / (WARM_UP + ROUNDS)) * 1e9
    yield Figure("Automerge, unprofiled", typical["bare"] * 1000, "ms")
    yield Figure("Automerge, Chromium's sampler", typical["sampler"] / typical["bare"], "x")
    yield Figure("Automerge, every function probed", typical["probed"] / typical["bare"], "x", at_most=1.6)
    yield Figure("Automerge, added per call", added_ns, "ns")


def _check_counts(whole: Report, rest: Report) -> None:
    for name, calls in CALLS_PER_QUERY.items():
        check_equal(f"Calls of {name}", calls_of(whole, name), (WARM_UP + ROUNDS) * calls)
    muted = set(rest["profile"]["muted"])
    check("--mute-hot muted functions that the query calls", any(calls_of(whole, name) for name in muted))
    for name in {function["name"] for function in whole["functions"]}:
        expected = 0 if name in muted else calls_of(whole, name)
        check_equal(f"Calls of {name} under --mute-hot", calls_of(rest, name), expected)


def _loading(browser: Browser, url: str, module: str) -> tuple[float, float, int]:
    """Extra seconds to compile and instantiate it, with a new collector and with one that has seen it.

    The third figure is the collector's peak memory.
    """
    bare: list[float] = []
    cold: list[float] = []
    cached: list[float] = []
    peaks = []

    def load(collector: RunningCollector | None, readings: list[float]) -> None:
        page = open_page(browser, f"{url}/load.html", "'loadSeconds' in window", collector)
        readings.append(timed(page, f"loadSeconds('{module}')"))
        check_equal(f"Whether {module} was probed", page.evaluate(IS_PROBED), collector is not None)
        check_equal(f"Whether {module} was new to a collector", page.evaluate(WAS_SENT), readings is cold)
        page.context.close()

    for _ in range(LOADS):
        with collector_serve("--native") as collector:
            load(None, bare)
            peaks.append(peak_resident_bytes([collector.process], partial(load, collector, cold)))
            load(collector, cached)
    return min(cold) - min(bare), min(cached) - min(bare), max(peaks)
