"""How far a profile's shares of time are from those that the same page has with no profiler.

`python -m benchmarks.bench_truth wasm develop` runs one page, and prints each phase.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from benchmarks.checks import check
from benchmarks.figures import Figure
from benchmarks.harness import WARM_UP
from benchmarks.truth.sites import SETS, SITES, Site, served
from benchmarks.truth.turns import Outcome, largest_error, one_pass, shares, shown, two_passes

ROUNDS = 21
QUICK_ROUNDS = 11


def run() -> Iterator[Figure]:
    for site in SITES.values():
        with served(site, "judge") as (browser, url):
            yield from _figures(site, one_pass(browser, url, ROUNDS, peers=True))
            yield _two_pass_figure(site, two_passes(browser, url, ROUNDS))


def _two_pass_figure(site: Site, outcome: Outcome) -> Figure:
    error = largest_error(shown(outcome.report, outcome.functions), outcome.true)
    return Figure(f"{site.title}, largest error with two passes", error, "points", at_most=2)


def _figures(site: Site, outcome: Outcome) -> Iterator[Figure]:
    title, true, report = site.title, outcome.true, outcome.report
    corrected, raw = (shown(report, outcome.functions, key) for key in ("total_ms", "raw_total_ms"))
    probe_ms = report["profile"]["probe_ms"]
    check("the profile holds the probes' measured cost", probe_ms)
    error = largest_error(corrected, true)
    yield Figure(f"{title}, largest error in a share", error, "points", at_most=site.most_error)
    yield Figure(f"{title}, the same from raw times", largest_error(raw, true), "points")
    slowdown = sum(outcome.profiled.values()) / sum(true.values())
    yield Figure(f"{title}, slowdown", slowdown, "x", at_most=site.most_slowdown)
    claimed = probe_ms / outcome.lost_ms
    yield Figure(f"{title}, probe_ms against the time lost", claimed, "x", at_least=0.75, at_most=1.25)
    if not outcome.under_sampler:
        return
    yield Figure(f"{title}, error between two unprofiled pages", largest_error(*outcome.unprofiled), "points")
    sampler = f"{title}, Chromium's sampler"
    yield Figure(f"{sampler}, slowdown", sum(outcome.under_sampler.values()) / sum(true.values()), "x")
    yield Figure(f"{sampler}, phases that it can name", len(outcome.samples), f"of {len(true)}")
    if len(outcome.samples) == len(true):
        yield Figure(f"{sampler}, largest error in a share", largest_error(outcome.samples, true), "points")


def _print_phases(outcome: Outcome, rounds: int) -> None:
    corrected, raw = (shown(outcome.report, outcome.functions, key) for key in ("total_ms", "raw_total_ms"))
    times = {"true": outcome.true, "profiled": outcome.profiled, "raw": raw, "shown": corrected}
    columns = {
        f"{title} ms": {phase: total / rounds for phase, total in totals.items()}
        for title, totals in times.items()
    }
    columns |= {f"{title} %": shares(times[title]) for title in ("true", "raw", "shown")}
    print(f"{'':<14}" + "".join(f"{title:>13}" for title in columns))
    for phase in outcome.functions:
        print(f"{phase:<14}" + "".join(f"{column[phase]:>13.1f}" for column in columns.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Other options go to `collector serve`.", allow_abbrev=False)
    parser.add_argument("runtime", choices=SITES)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--rounds", type=int, default=QUICK_ROUNDS)
    parser.add_argument("--warm-up", type=int, default=WARM_UP, help="rounds before those that are measured")
    parser.add_argument(
        "--peers", action="store_true", help="add Chromium's sampler, and a page for the noise"
    )
    parser.add_argument("--passes", type=int, choices=(1, 2), default=1)
    arguments, options = parser.parse_known_args()
    if arguments.passes == 2 and (options or arguments.peers):
        parser.error("--passes 2 goes only with --rounds and --warm-up")
    site = SITES[arguments.runtime]
    with served(site, arguments.set) as (browser, url):
        if arguments.passes == 2:
            outcome = two_passes(browser, url, arguments.rounds, warm_up=arguments.warm_up)
            figures = [_two_pass_figure(site, outcome)]
        else:
            outcome = one_pass(
                browser, url, arguments.rounds, options, peers=arguments.peers, warm_up=arguments.warm_up
            )
            figures = list(_figures(site, outcome))
    _print_phases(outcome, arguments.rounds)
    print(*figures, sep="\n")


if __name__ == "__main__":
    main()
