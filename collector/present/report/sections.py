"""The view of sections and interactions."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from collector.analysis.sections import SectionRuns, section_ranges, section_runs
from collector.base.units import format_duration
from collector.present.report.blocks import Block, Line, Name, Note, Space, Table
from collector.present.report.figures import left_out
from collector.present.report.json import in_milliseconds
from collector.present.report.request import Request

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
    limit = request.layout.rows()
    rows = [
        (
            [
                f"{one.runs:,}",
                *map(format_duration, (one.total_us, one.median_us, one.p95_us, one.worst_us)),
                f"{one.worst_occurrence}",
            ],
            Line(Name(one.name, "bold")),
        )
        for one in summaries[:limit]
    ]
    yield Table(["runs", "total", "median", "p95", "worst", "worst run", "section"], rows)
    yield from left_out(len(summaries) - len(rows), "section")
    if request.section is not None:
        runs = sorted(enumerate(section_ranges(request.profile, request.section), 1), key=_by_length)
        yield Space()
        yield Table(
            ["time", "at", "run"],
            [
                ([format_duration(end - start), format_duration(start)], Line(f"{number}"))
                for number, (start, end) in runs[:limit]
            ],
        )
        yield from left_out(len(runs[limit:]) if limit else 0, "run")
    yield Note("To see the worst: ", options_for(summaries[0]))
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


def _chosen(request: Request) -> list[SectionRuns]:
    return [summary for summary in section_runs(request.profile) if request.section in (None, summary.name)]


def _by_length(run: tuple[int, tuple[int, int]]) -> int:
    _, (start, end) = run
    return start - end
