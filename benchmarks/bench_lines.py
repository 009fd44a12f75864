"""What timing Python's lines costs, and how true their times are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from playwright.sync_api import Browser, Page

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    PYODIDE_APP,
    WARM_UP,
    Report,
    chromium,
    collector_serve,
    hosted,
    medians,
    open_page,
    timed,
)
from benchmarks.truth.sites import SITES, served
from benchmarks.truth.turns import largest_error

READY = "window.workloads"
ROUNDS = 21
MIX = "workloads.seconds('mixed', 1)"
OWN_CODE = "Object.values(truth.run()).reduce((sum, ms) => sum + ms) / 1000"
STEPS_SOURCE = (PYODIDE_APP[""] / "steps.py").read_text().splitlines()


def run() -> Iterator[Figure]:
    with chromium() as browser, hosted(PYODIDE_APP) as url:
        yield from _on_the_mix(browser, url)
        yield _share_error(browser, url, "single_lines")
        yield _share_error(browser, url, "single_lines", "--lines", "steps")
        yield _share_error(browser, url, "cheap_loops", "--lines", "steps")
    with served(SITES["python"], "judge") as (browser, url):
        yield _by_default(browser, url, "window.truth", OWN_CODE, "the truth benchmark's page")


def _by_default(browser: Browser, url: str, ready: str, work: str, title: str) -> Figure:
    with collector_serve("--no-lines") as without, collector_serve() as default:
        pages = [open_page(browser, url, ready, collector) for collector in (without, default)]
        typical = medians(ROUNDS, {str(at): partial(timed, page, work) for at, page in enumerate(pages)})
        has_lines = [
            bool(each.finish(page)[0].get("lines"))
            for each, page in zip((without, default), pages, strict=True)
        ]
    check_equal("Whether each has lines", has_lines, [False, True])
    _close_pages(browser)
    return Figure(f"Default lines against none, {title}", typical["1"] / typical["0"], "x", at_most=1.1)


def _on_the_mix(browser: Browser, url: str) -> Iterator[Figure]:
    yield _by_default(browser, url, READY, MIX, "the standard-library mix")
    with collector_serve("--lines", "*") as collector:
        lined = open_page(browser, url, READY, collector)
        typical = medians(
            ROUNDS,
            {
                "bare": partial(timed, open_page(browser, url, READY), MIX),
                "lines": partial(timed, lined, MIX),
                "settrace": partial(
                    timed, open_page(browser, url, READY), MIX.replace("seconds", "seconds_under_settrace")
                ),
            },
        )
        (report,) = collector.finish(lined)
    _close_pages(browser)
    lines = _lines_of(report, "fractions.Fraction._add")
    check("the library's lines were counted in full", lines and all(line["complete"] for line in lines))
    check_equal("Hits of its first line", max(line["hits"] for line in lines), (WARM_UP + ROUNDS) * 1499)
    yield Figure(
        "--lines on everything, against no profiler", typical["lines"] / typical["bare"], "x", at_most=3
    )
    yield Figure("sys.settrace, against no profiler", typical["settrace"] / typical["bare"], "x")
    yield Figure(
        "--lines on everything, against sys.settrace",
        typical["lines"] / typical["settrace"],
        "x",
        at_most=0.25,
    )


def _share_error(browser: Browser, url: str, function: str, *options: str) -> Figure:
    """A step is the lines between two that read the clock."""
    true: Counter[str] = Counter()

    def play(page: Page) -> list[float]:
        page.wait_for_timeout(130)
        times: list[float] = page.evaluate(f"steps.{function}().toJs()")
        return times

    with collector_serve("--paused", *options) as collector:
        bare, profiled = open_page(browser, url, READY), open_page(browser, url, READY, collector)
        for page in (bare, profiled) * WARM_UP:
            play(page)
        profiled.evaluate("wasmscope.start()")
        for _ in range(ROUNDS):
            true.update(
                {str(step): 1000 * (end - start) for step, (start, end) in enumerate(pairwise(play(bare)))}
            )
            play(profiled)
        (report,) = collector.finish(profiled)
    _close_pages(browser)
    lines = _lines_of(report, f"steps.{function}")
    readings = [line for line in lines if "clock()" in STEPS_SOURCE[line["line"] - 1]]
    check_equal(
        "Hits of the lines that read the clock",
        [line["hits"] for line in readings],
        [ROUNDS] * (len(true) + 1),
    )
    shown = {
        str(step): sum(line["ms"] for line in lines if start["line"] < line["line"] < end["line"])
        for step, (start, end) in enumerate(pairwise(readings))
    }
    title = f"Largest error in a share of {function}, {'with --lines' if options else 'by default'}"
    return Figure(title, largest_error(shown, dict(true)), "points", at_most=5)


def _lines_of(report: Report, name: str) -> list[Report]:
    ids = {function["id"] for function in report["functions"] if function["name"] == name}
    return sorted(
        (line for line in report["lines"] if line["function"] in ids), key=lambda line: line["line"]
    )


def _close_pages(browser: Browser) -> None:
    for context in browser.contexts:
        context.close()
