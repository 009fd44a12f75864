"""More than 100 million Python calls in one blocking task."""

from collections.abc import Iterator

from playwright.sync_api import Browser

from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    PYODIDE_APP,
    RunningCollector,
    calls_of,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    open_page,
    peak_resident_bytes,
    renderers,
)

FIB = 38


def run() -> Iterator[Figure]:
    with hosted(PYODIDE_APP) as url, collector_serve() as collector:
        with chromium() as browser:
            bare = _peak_bytes(browser, url, None)
        with chromium() as browser:
            profiled = _peak_bytes(browser, url, collector)
        (report,) = collector.reports()
        size = sum(path.stat().st_size for path in collector.store.iterdir())
    yield Figure("Calls in one task", fib_calls(FIB) / 1e6, "million", at_least=100)
    yield Figure("Calls miscounted", abs(calls_of(report, "workloads.fib") - fib_calls(FIB)), "", at_most=0)
    yield Figure("Extra memory in the page, at its peak", (profiled - bare) / MB, "MB", at_most=64)
    yield Figure("Size of the profile", size / MB, "MB", at_most=20)


def _peak_bytes(browser: Browser, url: str, collector: RunningCollector | None) -> int:
    page = open_page(browser, url, "window.workloads", collector)
    peak = peak_resident_bytes(renderers(browser), lambda: page.evaluate(f"workloads.fib({FIB})"))
    page.wait_for_timeout(1000)
    return peak
