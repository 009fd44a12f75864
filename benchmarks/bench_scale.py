"""Many pages, many calls, and no calls at all."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser

from benchmarks.figures import Figure
from benchmarks.harness import (
    PYODIDE_APP,
    calls_of,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    medians,
    open_page,
    renderers,
)

READY = "window.workloads"
PAGES = 8
FIB = 29
IDLE_SECONDS = 15
REPEAT = """count => {
  const start = performance.now();
  for (let done = 0; done < count; done++) workloads.fib(25);
  return performance.now() - start;
}"""


def run() -> Iterator[Figure]:
    with hosted(PYODIDE_APP) as url:
        for measure in (_one_page, _many_pages):
            with chromium() as browser:
                yield from measure(browser, url)


def _one_page(browser: Browser, url: str) -> Iterator[Figure]:
    with collector_serve() as collector:
        page = open_page(browser, url, READY, collector)
        typical = medians(5, {str(count): partial(page.evaluate, REPEAT, count) for count in (5, 50)})
        yield Figure("Ten times the calls takes", typical["50"] / typical["5"], "x", at_most=11)

        page.wait_for_timeout(5000)
        groups = {"page": renderers(browser), "collector": [collector.process]}

        def cpu_seconds() -> dict[str, float]:
            return {name: sum(sum(one.cpu_times()[:2]) for one in group) for name, group in groups.items()}

        before = cpu_seconds()
        time.sleep(IDLE_SECONDS)
        for name, seconds in cpu_seconds().items():
            share = 100 * (seconds - before[name]) / IDLE_SECONDS
            yield Figure(
                f"An idle profiled {name} uses", share, "% of a core", at_most=2 if name == "page" else None
            )


def _many_pages(browser: Browser, url: str) -> Iterator[Figure]:
    with collector_serve() as collector:
        pages = [open_page(browser, url, READY, collector) for _ in range(PAGES)]
        for page in pages:
            page.evaluate(f"void setTimeout(() => {{ window.result = workloads.fib({FIB}); }}, 1000)")
        for page in pages:
            page.wait_for_function("window.result", timeout=300_000)
        pages[0].wait_for_timeout(2000)
        counted = [calls_of(report, "workloads.fib") for report in collector.reports()]
    yield Figure(
        f"Of {PAGES} pages at once, those counted exactly", counted.count(fib_calls(FIB)), "", at_least=PAGES
    )
