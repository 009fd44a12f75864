"""Whether memory stays flat over a ten-minute recording."""

from collections.abc import Iterator
from statistics import median

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    PYODIDE_APP,
    all_calls,
    calls_of,
    chromium,
    collector_serve,
    hosted,
    open_page,
    renderers,
    resident_bytes,
)

MINUTES = 10
READINGS_PER_MINUTE = 12
WORK = """() => {
  window.rounds = 0;
  window.timer = setInterval(() => {
    wasmscope.section("round", () => workloads.mixed(1));
    rounds++;
  }, 250);
}"""
# The mix multiplies a fraction for each number in `range(1, 1500)`.
PRODUCTS_PER_ROUND = 1499


def run() -> Iterator[Figure]:
    with chromium() as browser, hosted(PYODIDE_APP) as url, collector_serve() as collector:
        page = open_page(browser, url, "window.workloads", collector)
        groups = {"page": renderers(browser), "collector": [collector.process]}
        page.evaluate(WORK)
        readings = []
        for _ in range(MINUTES * READINGS_PER_MINUTE):
            page.wait_for_timeout(60_000 / READINGS_PER_MINUTE)
            readings.append({name: resident_bytes(group) for name, group in groups.items()})
        rounds = page.evaluate("clearInterval(timer), rounds")
        (report,) = collector.finish(page)
        size = sum(path.stat().st_size for path in collector.store.glob("*.wprof"))
    check("the page ran at least a round a second", rounds >= MINUTES * 60)
    check_equal("Sections", len(report["sections"]), rounds)
    check_equal("Products", calls_of(report, "fractions.Fraction._mul"), rounds * PRODUCTS_PER_ROUND)
    # The first minute is warm-up: compilation, and the heaps finding their size.
    second_minute, last_minute = (
        readings[READINGS_PER_MINUTE : 2 * READINGS_PER_MINUTE],
        readings[-READINGS_PER_MINUTE:],
    )
    yield Figure("Calls recorded", all_calls(report) / 1e6, "million")
    yield Figure("Size of the profile", size / MB, "MB")
    for name in groups:
        early, late = (median(reading[name] for reading in minute) for minute in (second_minute, last_minute))
        yield Figure(f"Memory of the {name}, tenth minute against second", late / early, "x", at_most=1.05)
