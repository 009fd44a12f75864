"""What profiling costs a stock Blazor app."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    ROOT,
    WARM_UP,
    Report,
    RunningCollector,
    calls_of,
    chromium,
    collector_serve,
    fib_calls,
    hosted,
    medians,
    open_page,
    peak_resident_bytes,
    renderers,
    sampled,
    timed,
)
from examples.blazor.site import VERSIONS, assemble, stock_framework

TEST_APP = ROOT / "tests/runtimes/dotnet/app"
STOCK_APP = ROOT / "benchmarks/blazor_app"
RENDERED = "globalThis.renderedAt"
READY = "globalThis.demo?.ready"
ROUNDS = 21
STARTS = 7
FIB = 27
MIXED_ROUNDS = 40
# Each round of `Load.Mixed` makes this many words, with its first lambda.
WORDS_PER_ROUND = 300
MAKE_WORD = "Demo.Load.Mixed.<lambda 1>"
# Runs once, as the page's component is made.
CONSTRUCTOR = "Demo.Counter.Counter"
BUILD_HOST = "Microsoft.AspNetCore.Components.WebAssembly.Hosting.WebAssemblyHostBuilder.Build"
CLICK_SECONDS = 20


def run() -> Iterator[Figure]:
    pages = [TEST_APP / "index.html", TEST_APP / "demo.js"]
    for version in VERSIONS:
        with tempfile.TemporaryDirectory() as folder:
            app = assemble(
                Path(folder, "app"), TEST_APP / "release/Demo.dll", pages, stock_framework(version)
            )
            with hosted({"": app}) as url:
                with chromium() as browser:
                    yield from _running(browser, url, f".NET {version}")
                with chromium() as browser:
                    yield _start_up(browser, url, f".NET {version}")
                    yield _first_render(browser, url, f".NET {version}, the test app")
                yield _long_click(url, f".NET {version}")
        with hosted(_stock_app(version)) as url, chromium() as browser:
            yield _first_render(browser, url, f".NET {version}, the stock app")


def _stock_app(version: int) -> dict[str, Path]:
    framework = stock_framework(version)
    return {"": STOCK_APP, "_framework/": framework, "_content/": framework.with_name("_content")}


def _stopwatch(call: str) -> str:
    return f"{{ const began = performance.now(); demo.host.{call}; (performance.now() - began) / 1000 }}"


def _running(browser: Browser, url: str, title: str) -> Iterator[Figure]:
    with collector_serve() as everything, collector_serve("--include", "Demo.Counter") as filtering:
        bare, under_sampler = open_page(browser, url, READY), open_page(browser, url, READY)
        profiled, filtered = (
            open_page(browser, url, READY, everything),
            open_page(browser, url, READY, filtering),
        )
        figures = []
        for name, call in (("fib", f"Fib({FIB})"), ("LINQ and JSON", f"Mixed({MIXED_ROUNDS})")):
            work = _stopwatch(call)
            typical = medians(
                ROUNDS,
                {
                    "bare": partial(timed, bare, work),
                    "Chromium's sampler": partial(sampled, under_sampler, work),
                    "no filter": partial(timed, profiled, work),
                    "filtered out": partial(timed, filtered, work),
                },
            )
            base = typical.pop("bare")
            limits = {"filtered out": 1.05, "no filter": None if name == "fib" else 4}
            figures.append(Figure(f"{title}, {name}, unprofiled", base * 1000, "ms"))
            for contender, seconds in typical.items():
                limit = limits.get(contender)
                figures.append(Figure(f"{title}, {name}, {contender}", seconds / base, "x", at_most=limit))
            if name == "fib":
                added = (typical["no filter"] - base) / fib_calls(FIB) * 1e9
                figures.append(Figure(f"{title}, added per recorded call", added, "ns", at_most=80))
        (report,) = everything.finish(profiled)
        turns = WARM_UP + ROUNDS
        check_equal("Calls of Fib", calls_of(report, "Demo.Load.Fib"), turns * fib_calls(FIB))
        check_equal("Words made", calls_of(report, MAKE_WORD), turns * MIXED_ROUNDS * WORDS_PER_ROUND)
        _check_filter(filtering.finish(filtered)[0], "Demo.Counter.")
    yield from figures


def _check_filter(report: Report, included: str) -> None:
    check_equal(f"Calls of {CONSTRUCTOR}", calls_of(report, CONSTRUCTOR), 1)
    # A filter on the app's namespace keeps JS interop frames.
    methods = [function["name"] for function in report["functions"] if function["runtime"] == "dotnet"]
    others = [name for name in methods if not name.startswith(included)]
    check_equal("Methods that should be filtered out", others, [])


def _start_up(browser: Browser, url: str, title: str) -> Figure:
    def seconds(is_profiled: bool) -> float:
        # A new collector each time, so that it has to analyse the runtime.
        with collector_serve("--include", "Demo") as collector:
            page = open_page(browser, url, READY, collector if is_profiled else None)
            ready_at: float = page.evaluate("demo.readyAt / 1000")
            if is_profiled:
                page.wait_for_selector("#spin")
                _check_filter(collector.finish(page)[0], "Demo.")
            page.context.close()
        return ready_at

    typical = medians(
        STARTS, {"bare": partial(seconds, False), "profiled": partial(seconds, True)}, warm_up=0
    )
    return Figure(
        f"{title}, extra start-up time with a filter", typical["profiled"] - typical["bare"], "s", at_most=0.5
    )


def _first_render(browser: Browser, url: str, title: str) -> Figure:
    def seconds(collector: RunningCollector | None) -> float:
        page = open_page(browser, url, RENDERED, collector)
        rendered_at: float = page.evaluate(f"{RENDERED} / 1000")
        if collector:
            check_equal(f"Calls of {BUILD_HOST}", calls_of(collector.finish(page)[0], BUILD_HOST), 1)
        page.context.close()
        return rendered_at

    def profiled() -> float:
        with collector_serve() as collector:
            return seconds(collector)

    typical = medians(STARTS, {"bare": partial(seconds, None), "profiled": profiled}, warm_up=0)
    return Figure(f"{title}, start with no filter", typical["profiled"] / typical["bare"], "x", at_most=1.5)


def _long_click(url: str, title: str) -> Figure:
    def peak(collector: RunningCollector | None) -> int:
        with chromium() as browser:
            page = open_page(browser, url, READY, collector)
            page.wait_for_selector("#spin")
            click = f"demo.seconds = {CLICK_SECONDS}, document.querySelector('#spin').click()"
            highest = peak_resident_bytes(renderers(browser), lambda: page.evaluate(click))
            if collector:
                _check_click(*collector.finish(page))
            return highest

    with collector_serve() as collector:
        extra = peak(collector) - peak(None)
    return Figure(f"{title}, extra memory in a {CLICK_SECONDS}-second click", extra / MB, "MB", at_most=64)


def _check_click(report: Report) -> None:
    spin_ms = sum(one["total_ms"] for one in report["functions"] if one["name"] == "Demo.Counter.Spin")
    held_ms = spin_ms + report["profile"]["probe_ms"]
    check(f"the profile holds the whole click: it has {held_ms} ms", held_ms >= 0.99 * CLICK_SECONDS * 1000)
    rounds = calls_of(report, "Demo.Load.Mixed")
    check("the click's work was recorded", rounds)
    check_equal("Words made", calls_of(report, MAKE_WORD), rounds * WORDS_PER_ROUND)
