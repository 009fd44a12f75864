"""What `--memory` adds to a recording of a wasm module."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from benchmarks.bench_wasm import QUERY, READY, ROUNDS
from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    ROOT,
    WARM_UP,
    Report,
    all_calls,
    chromium,
    collector_serve,
    hosted,
    medians,
    open_page,
    timed,
)

# The query's table has 40,000 rows of about 15 bytes, and all are in memory.
LEAST_BYTES_PER_QUERY = 600_000


def run() -> Iterator[Figure]:
    mounts = {"": ROOT / "benchmarks/wasm_app", "sql/": ROOT / "node_modules/sql.js/dist"}
    with (
        chromium() as browser,
        hosted(mounts) as url,
        collector_serve() as without,
        collector_serve("--memory") as following,
    ):
        plain, followed = (open_page(browser, url, READY, collector) for collector in (without, following))
        typical = medians(
            ROUNDS, {"plain": partial(timed, plain, QUERY), "memory": partial(timed, followed, QUERY)}
        )
        (calls,), (heap,) = without.finish(plain), following.finish(followed)
    queries = WARM_UP + ROUNDS
    allocated = _total(heap, "allocated_bytes") / queries
    check_equal("Calls with --memory", all_calls(heap), all_calls(calls))
    check("the table's memory was recorded", allocated > LEAST_BYTES_PER_QUERY)
    check("closing each database freed it", _total(heap, "live_bytes") < LEAST_BYTES_PER_QUERY)
    yield Figure("sql.js, recorded without --memory", typical["plain"] * 1000, "ms")
    yield Figure("sql.js, --memory against that", typical["memory"] / typical["plain"], "x", at_most=1.3)
    yield Figure("Allocations in each query", _total(heap, "allocations") / queries, "blocks")
    yield Figure("Allocated in each query", allocated / MB, "MB")


def _total(report: Report, key: str) -> int:
    return sum(function[key] for function in report["functions"])
