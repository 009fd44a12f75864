"""What profiling costs a .NET app that was compiled ahead of time."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.checks import check, check_equal
from benchmarks.docxodus.site import CONVERT, PACKAGE, READY, VERSION, write_site
from benchmarks.figures import Figure
from benchmarks.harness import (
    WARM_UP,
    all_calls,
    calls_of,
    chromium,
    collector_serve,
    hosted,
    medians,
    npm_package,
    open_page,
    timed,
)

CHAPTERS = 10
ROUNDS = 15
CONVERSION = "{ const began = performance.now(); app.convert(); (performance.now() - began) / 1000 }"
FOLDED = "(folded call paths)"


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        site = write_site(Path(folder), npm_package(PACKAGE, VERSION), CHAPTERS)
        with hosted({"": site}) as url, chromium() as browser, collector_serve() as collector:
            pages, ready_at = {}, {}
            for name, by in (("bare", None), ("profiled", collector)):
                pages[name] = open_page(browser, url, READY, by)
                ready_at[name] = pages[name].evaluate("app.readyAt / 1000")
            outputs = [page.evaluate("app.convert()") for page in pages.values()]
            check("the document is converted", f"Chapter {CHAPTERS}" in outputs[0])
            check("the output is the same when profiled", outputs[0] == outputs[1])
            typical = medians(
                ROUNDS, {name: partial(timed, page, CONVERSION) for name, page in pages.items()}
            )
            (report,) = collector.finish(pages["profiled"])
    conversions = 1 + WARM_UP + ROUNDS
    check_equal("Conversions", calls_of(report, CONVERT), conversions)
    check("compiled methods were recorded", any(one["compiled"] for one in report["functions"]))
    check("no call paths were lost", all(one["name"] != FOLDED for one in report["functions"]))
    yield Figure("docxodus, a conversion, unprofiled", typical["bare"] * 1000, "ms")
    yield Figure("docxodus, a conversion, no filter", typical["profiled"] / typical["bare"], "x", at_most=2)
    yield Figure("docxodus, recorded calls in a conversion", all_calls(report) / conversions / 1e6, "million")
    yield Figure("docxodus, call paths", len(report["nodes"]) / 1000, "thousand")
    yield Figure("docxodus, extra start-up time", ready_at["profiled"] - ready_at["bare"], "s")
