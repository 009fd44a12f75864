"""Many pages, many calls, and no calls at all."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser

from benchmarks.checks import check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    PYODIDE_APP,
    WARM_UP,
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
ROUNDS = 5
REPEATS = (5, 50)
REPEATED_FIB = 25
REPEAT = """([count, n]) => {
  const start = performance.now();
  for (let done = 0; done < count; done++) workloads.fib(n);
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
        typical = medians(
            ROUNDS, {str(count): partial(page.evaluate, REPEAT, [count, REPEATED_FIB]) for count in REPEATS}
        )

        page.wait_for_timeout(5000)
        groups = {"page": renderers(browser), "collector": [collector.process]}

        def cpu_seconds() -> dict[str, float]:
            return {name: sum(sum(one.cpu_times()[:2]) for one in group) for name, group in groups.items()}

        before = cpu_seconds()
        time.sleep(IDLE_SECONDS)
        after = cpu_seconds()

        # One more run shows that the idle page was still being profiled.
        page.evaluate(REPEAT, [1, REPEATED_FIB])
        (report,) = collector.finish(page)
    runs = (WARM_UP + ROUNDS) * sum(REPEATS) + 1
    check_equal("Calls of fib", calls_of(report, "workloads.fib"), runs * fib_calls(REPEATED_FIB))
    few, many = typical.values()
    yield Figure("Ten times the calls takes", many / few, "x", at_most=11)
    for name in groups:
        share = 100 * (after[name] - before[name]) / IDLE_SECONDS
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
        counted = [calls_of(report, "workloads.fib") for report in collector.finish(*pages)]
    yield Figure(
        f"Of {PAGES} pages at once, those counted exactly", counted.count(fib_calls(FIB)), "", at_least=PAGES
    )
