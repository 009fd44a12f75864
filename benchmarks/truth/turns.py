"""Runs one page with no profiler, with wasmscope and with Chromium's sampler, in turns."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from benchmarks.checks import check, check_equal
from benchmarks.harness import (
    WARM_UP,
    Report,
    all_calls,
    calls_of,
    collector_serve,
    open_page,
    report_on,
    sampling,
)
from collector.automation import Recording, record_passes
from collector.store.reader import read_info

READY = "window.truth"
RUN = "truth.run()"
# Every set has phases of tiny calls, which alone make more than this in a run.
_LEAST_CALLS = 100_000
# Before every page's turn, so that each starts alike, and none while a collector is still storing.
_REST_MS = 130

# For each phase, milliseconds or samples.
Times = dict[str, float]


@dataclass
class Stopwatch:
    """Adds up what one page's own timer says."""

    page: Page
    times: Times = field(default_factory=dict)

    def run(self) -> None:
        self.page.wait_for_timeout(_REST_MS)
        for phase, milliseconds in self.page.evaluate(RUN).items():
            self.times[phase] = self.times.get(phase, 0) + milliseconds


@dataclass(frozen=True)
class Outcome:
    """Times are sums over the measured turns."""

    functions: dict[str, str]
    # One for each unprofiled page.
    unprofiled: list[Times]
    profiled: Times
    report: Report
    under_sampler: Times
    samples: Times

    @property
    def true(self) -> Times:
        pages = self.unprofiled
        return {phase: sum(times[phase] for times in pages) / len(pages) for phase in self.functions}

    @property
    def lost_ms(self) -> float:
        return sum(self.profiled.values()) - sum(self.true.values())


def one_pass(
    browser: Browser,
    url: str,
    rounds: int,
    options: Sequence[str] = (),
    *,
    peers: bool,
    warm_up: int = WARM_UP,
) -> Outcome:
    """The peers are a second unprofiled page, which shows the noise, and Chromium's sampler."""
    with collector_serve("--paused", *options) as collector:
        unprofiled = [Stopwatch(open_page(browser, url, READY)) for _ in range(1 + peers)]
        profiled = Stopwatch(open_page(browser, url, READY, collector))
        sampler = Stopwatch(open_page(browser, url, READY)) if peers else None
        functions = profiled.page.evaluate("truth.functions")
        samples = _take_turns(warm_up, rounds, unprofiled, profiled, sampler)
        (report,) = collector.finish(profiled.page)
    for context in browser.contexts:
        context.close()
    check_recorded(report, functions, rounds)
    true = [stopwatch.times for stopwatch in unprofiled]
    return Outcome(functions, true, profiled.times, report, sampler.times if sampler else {}, samples)


def two_passes(browser: Browser, url: str, rounds: int, *, warm_up: int = WARM_UP) -> Outcome:
    """The profiled times are those of the second pass. An unprofiled page takes turns with each pass."""
    page = browser.new_context().new_page()
    passes: list[tuple[Stopwatch, Stopwatch]] = []

    def steps(_recording: Recording) -> None:
        page.goto(url)
        page.wait_for_function(READY, timeout=300_000, polling=100)
        # A new one each time, so that the engine has had as long to optimise it as the profiled page.
        unprofiled, profiled = Stopwatch(open_page(browser, url, READY)), Stopwatch(page)
        _take_turns(warm_up, rounds, [unprofiled], profiled)
        passes.append((unprofiled, profiled))

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "passes.wprof")
        record_passes(page, steps, paused=True, output=output)
        check_equal("Passes in the profile", read_info(output).options.get("passes"), 2)
        report = report_on(output)
    functions = page.evaluate("truth.functions")
    for context in browser.contexts:
        context.close()
    check_recorded(report, functions, rounds)
    return Outcome(
        functions, [unprofiled.times for unprofiled, _ in passes], passes[1][1].times, report, {}, {}
    )


def _take_turns(
    warm_up: int,
    rounds: int,
    unprofiled: list[Stopwatch],
    profiled: Stopwatch,
    sampler: Stopwatch | None = None,
) -> Times:
    """Warms each page up, and starts the recording. Gives the sampler's samples."""
    for stopwatch in [*unprofiled, profiled, *([sampler] if sampler else [])] * warm_up:
        stopwatch.page.evaluate(RUN)
    profiled.page.evaluate("wasmscope.start()")
    samples: Counter[str] = Counter()
    for _ in range(rounds):
        for stopwatch in (*unprofiled, profiled):
            stopwatch.run()
        if sampler:
            with sampling(sampler.page) as profile:
                sampler.run()
            samples += _samples_by_phase(profile, sampler.page.evaluate("truth.functions"))
    return dict(samples)


def check_recorded(report: Report, functions: Mapping[str, str], rounds: int) -> None:
    for name in functions.values():
        check_equal(f"Calls of {name}", calls_of(report, name), rounds)
    check("the calls inside the phases were recorded", all_calls(report) > rounds * _LEAST_CALLS)


def shown(report: Report, functions: Mapping[str, str], key: str = "total_ms") -> Times:
    return {
        phase: sum(function[key] for function in report["functions"] if function["name"] == name)
        for phase, name in functions.items()
    }


def shares(times: Times) -> Times:
    return {phase: 100 * time / sum(times.values()) for phase, time in times.items()}


def largest_error(times: Times, true: Times) -> float:
    """In points."""
    return max(abs(shares(times)[phase] - share) for phase, share in shares(true).items())


def _samples_by_phase(profile: dict[str, Any], functions: Mapping[str, str]) -> Counter[str]:
    """Empty where an interpreter runs the phases, since the sampler sees only the interpreter."""
    phase_of = {name: phase for phase, name in functions.items()}
    nodes = {node["id"]: node for node in profile["nodes"]}
    hits = Counter(profile["samples"])
    samples: Counter[str] = Counter()
    pending: list[tuple[dict[str, Any], str | None]] = [(profile["nodes"][0], None)]
    for node, above in pending:
        phase = above or phase_of.get(node["callFrame"]["functionName"].removeprefix("$"))
        if phase:
            samples[phase] += hits[node["id"]]
        pending += [(nodes[child], phase) for child in node.get("children", ())]
    return samples
