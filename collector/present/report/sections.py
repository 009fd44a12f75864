"""The view of sections and interactions."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from collector.analysis.doubt import is_rough
from collector.analysis.lines import Places
from collector.analysis.metrics import TIME
from collector.analysis.sections import SectionRuns, section_ranges, section_runs
from collector.base.units import format_duration
from collector.model.timeline import TimeRange
from collector.present.report.blocks import Block, Line, Name, Note, Space, Table
from collector.present.report.figures import left_out
from collector.present.report.json import in_milliseconds
from collector.present.report.memory_findings import repeat_findings
from collector.present.report.places import PlaceNames
from collector.present.report.request import Request
from collector.present.trust import memory_note

_NONE = (
    "There are no sections. Each click or key press makes one, and so does wasmscope.section() in the app."
)
_ELAPSED = (
    "These are elapsed times, which include waiting and the profiler's own. Under 20 runs, p95 is the worst."
)


def sections(request: Request) -> Iterator[Block]:
    if not (summaries := _chosen(request)):
        yield Line(_NONE)
        return
    limit, metric = request.layout.rows(), request.layout.metric
    worst = summaries[0]
    amounts: dict[str, tuple[int, bool]] = {}
    if metric != TIME:
        amounts = {one.name: _amount(request, section_ranges(request.profile, one.name)) for one in summaries}
        summaries = sorted(summaries, key=lambda one: -amounts[one.name][0])
    heading = [metric.own_heading] * bool(amounts)
    rows = [
        (
            [
                *([metric.format(*amounts[one.name])] if amounts else []),
                f"{one.runs:,}",
                *map(format_duration, (one.total_us, one.median_us, one.p95_us, one.worst_us)),
                f"{one.worst_occurrence}",
            ],
            Line(Name(one.name, "bold")),
        )
        for one in summaries[:limit]
    ]
    yield Table([*heading, "runs", "total", "median", "p95", "worst", "worst run", "section"], rows)
    yield from left_out(len(summaries) - len(rows), "section")
    if request.section is not None:
        runs = sorted(enumerate(section_ranges(request.profile, request.section), 1), key=_by_length)
        yield Space()
        yield Table(
            [*heading, "time", "at", "run"],
            [
                (
                    [
                        *([metric.format(*_amount(request, [(start, end)]))] if amounts else []),
                        format_duration(end - start),
                        format_duration(start),
                    ],
                    Line(f"{number}"),
                )
                for number, (start, end) in runs[:limit]
            ],
        )
        yield from left_out(len(runs[limit:]) if limit else 0, "run")
    if metric.is_memory:
        if left := list(repeat_findings(PlaceNames(Places(request.profile)), request.section)):
            yield Space()
            yield from left
        yield Note(memory_note(metric, is_narrowed=True))
    yield Note("To see the worst: ", options_for(worst))
    yield Note(_ELAPSED)


def sections_data(request: Request) -> dict[str, Any]:
    records = [asdict(summary) for summary in _chosen(request)]
    for record in records:
        record["worst_start_us"] = record.pop("worst_range")[0]
    return {"section_runs": list(map(in_milliseconds, records))}


def options_for(summary: SectionRuns) -> Name:
    """The options that show its worst run."""
    run = f" --occurrence {summary.worst_occurrence}" if summary.runs > 1 else ""
    return Name(f"--section {shlex.quote(summary.name)}{run}")


def _amount(request: Request, ranges: list[TimeRange]) -> tuple[int, bool]:
    """Of the metric, and whether that is an estimate."""
    tree = request.layout.metric.weighed(request.profile.detail.tree_during(ranges))
    amount = int(tree.self_us.sum())
    return amount, bool(is_rough(amount, tree.raw.self_us.sum()))


def _chosen(request: Request) -> list[SectionRuns]:
    return [summary for summary in section_runs(request.profile) if request.section in (None, summary.name)]


def _by_length(run: tuple[int, tuple[int, int]]) -> int:
    _, (start, end) = run
    return start - end
