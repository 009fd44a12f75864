"""What probing a wasm module costs: as it runs, and as it loads."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    ROOT,
    RunningCollector,
    chromium,
    collector_serve,
    hosted,
    medians,
    open_page,
    peak_resident_bytes,
    sampled,
    timed,
)

READY = "'querySeconds' in window"
QUERY = "querySeconds()"
ROUNDS = 21
LOADS = 5


def run() -> Iterator[Figure]:
    mounts = {
        "": ROOT / "benchmarks/wasm_app",
        "sql/": ROOT / "node_modules/sql.js/dist",
        "pyodide/": ROOT / "node_modules/pyodide",
        "duckdb/": _download_duckdb(),
    }
    with chromium() as browser, hosted(mounts) as url:
        yield from _running(browser, url)
        cold, cached, _ = _loading(browser, url, "pyodide/pyodide.asm.wasm")
        yield Figure("Extra load time, Pyodide's core", cold, "s", at_most=1)
        yield Figure("Extra load time, Pyodide's core, cached", cached, "s", at_most=0.3)
        cold, cached, peak = _loading(browser, url, "duckdb/duckdb-eh.wasm")
        yield Figure("Extra load time, DuckDB", cold, "s", at_most=4)
        yield Figure("Extra load time, DuckDB, cached", cached, "s")
        yield Figure("Memory of the collector, at its peak", peak / MB, "MB", at_most=600)


def _running(browser: Browser, url: str) -> Iterator[Figure]:
    with collector_serve() as everything:
        probed = open_page(browser, url, READY, everything)
        timed(probed, QUERY)
        probed.wait_for_timeout(1000)
        (first_profile,) = everything.store.glob("*.wprof")
        calls = sum(function["calls"] for function in everything.reports()[0]["functions"])
        with collector_serve("--mute-hot", str(first_profile)) as muting:
            typical = medians(
                ROUNDS,
                {
                    "bare": partial(timed, open_page(browser, url, READY), QUERY),
                    "sampler": partial(sampled, open_page(browser, url, READY), QUERY),
                    "probed": partial(timed, probed, QUERY),
                    "muted": partial(timed, open_page(browser, url, READY, muting), QUERY),
                },
            )
    for context in browser.contexts:
        context.close()
    yield Figure("sql.js, unprofiled", typical["bare"] * 1000, "ms")
    yield Figure("sql.js, Chromium's sampler", typical["sampler"] / typical["bare"], "x")
    yield Figure("sql.js, every function probed", typical["probed"] / typical["bare"], "x", at_most=3)
    yield Figure("sql.js, --mute-hot", typical["muted"] / typical["bare"], "x", at_most=1.3)
    yield Figure("Added per call", (typical["probed"] - typical["bare"]) / calls * 1e9, "ns")


def _loading(browser: Browser, url: str, module: str) -> tuple[float, float, int]:
    """Extra seconds with a new collector, and with one that has seen the module; and its peak memory."""
    bare: list[float] = []
    cold: list[float] = []
    cached: list[float] = []
    peaks = []

    def load(collector: RunningCollector | None, readings: list[float]) -> None:
        page = open_page(browser, f"{url}/load.html", "'compileSeconds' in window", collector)
        readings.append(timed(page, f"compileSeconds('{module}')"))
        page.context.close()

    for _ in range(LOADS):
        with collector_serve("--native") as collector:
            load(None, bare)
            peaks.append(peak_resident_bytes([collector.process], partial(load, collector, cold)))
            load(collector, cached)
    return min(cold) - min(bare), min(cached) - min(bare), max(peaks)


def _download_duckdb() -> Path:
    folder = ROOT / ".cache/bench-duckdb"
    folder.mkdir(parents=True, exist_ok=True)
    install = [
        "npm",
        "install",
        "--silent",
        "--ignore-scripts",
        "--prefix",
        folder,
        "@duckdb/duckdb-wasm@1.32.0",
    ]
    subprocess.run(list(map(str, install)), check=True)
    return folder / "node_modules/@duckdb/duckdb-wasm/dist"
