"""More than 100 million Python calls in one blocking task."""

from collections.abc import Iterator

from playwright.sync_api import Browser, Page

from benchmarks.checks import check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    PYODIDE_APP,
    calls_of,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    open_page,
    peak_resident_bytes,
    renderers,
)

READY = "window.workloads"
FIB = 38


def run() -> Iterator[Figure]:
    with hosted(PYODIDE_APP) as url, collector_serve() as collector:
        with chromium() as browser:
            bare = _peak_bytes(browser, open_page(browser, url, READY))
        with chromium() as browser:
            page = open_page(browser, url, READY, collector)
            profiled = _peak_bytes(browser, page)
            (report,) = collector.finish(page)
        size = sum(path.stat().st_size for path in collector.store.iterdir())
    calls = calls_of(report, "workloads.fib")
    fib_ids = {function["id"] for function in report["functions"] if function["name"] == "workloads.fib"}
    roots = [node for node in report["nodes"] if node["parent"] is None and node["function"] in fib_ids]
    check_equal("Calls of fib from JavaScript", sum(node["calls"] for node in roots), 1)
    yield Figure("Calls recorded in one task", calls / 1e6, "million", at_least=100)
    yield Figure("Calls miscounted", abs(calls - fib_calls(FIB)), "", at_most=0)
    yield Figure("Extra memory in the page, at its peak", (profiled - bare) / MB, "MB", at_most=64)
    yield Figure("Size of the profile", size / MB, "MB", at_most=20)


def _peak_bytes(browser: Browser, page: Page) -> int:
    return peak_resident_bytes(renderers(browser), lambda: page.evaluate(f"workloads.fib({FIB})"))
