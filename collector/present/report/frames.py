"""The view of animation frames, and what the first screen says of them."""

from collections.abc import Iterator
from typing import Any

from collector.analysis.frames import AgainstUsual, Frames, frames_of
from collector.analysis.sections import run_number
from collector.base.units import format_duration
from collector.errors import UsageError
from collector.model.event_kinds import FRAME
from collector.present.report.blocks import (
    Block,
    Detail,
    Line,
    Name,
    Note,
    Part,
    Space,
    Styled,
    Table,
    counted,
    joined,
)
from collector.present.report.figures import calls_text, function_name, marked_time
from collector.present.report.json import in_milliseconds
from collector.present.report.request import Request

# Each costs a pass over the tree.
FRAMES_EXPLAINED = 20
NO_CAUSE = "no recorded function: it ran code that is filtered out or not sampled, or it waited"
ELAPSED = (
    "A frame's time is that of its requestAnimationFrame callbacks, with the probes' cost and without "
    "layout or painting. A usual frame is the mean of those nearest the median."
)
_NONE = "There are no frames. Each requestAnimationFrame makes one, if --events includes browser."
_CAUSES_NAMED = 3
_NUMBERS_NAMED = 5
_PATH_ENDS = 3
_PATHS = 15
# The share of a frame from which its probes are worth saying.
_NOTABLE_PROBES = 0.1
_ANIMATED = 0.25


def frames(request: Request) -> Iterator[Block]:
    if request.section not in (None, FRAME):
        raise UsageError(f"The frames view is of the section {FRAME!r}. Leave out --section, or name that.")
    if not (found := frames_of(request.profile)):
        yield Line(_NONE)
        return
    yield _headline(found)
    slow = found.over_budget[: request.layout.rows(FRAMES_EXPLAINED)] if request.occurrence is None else []
    if slow:
        yield Space()
        yield Table(
            ["frame", "time", "probes", "at", "its extra time is in"], [_slow_row(found, n) for n in slow]
        )
        if left := len(found.over_budget) - len(slow):
            yield Note(f"Left out: {counted(left, 'more frame')} over budget. `--top 0` shows all.")
    picked = found.against_usual(run_number(found.runs, request.occurrence or "slowest"))
    yield Space()
    yield Line(
        Styled(f"Frame {picked.number:,}", "bold"),
        f" took {format_duration(picked.frame.duration_us)}",
        f", and a usual one {format_duration(picked.usual_us)}",
    )
    yield _paths(request, picked)
    yield Note("To see another: ", Name(f"--view frames --section {FRAME} --occurrence N"))
    yield Note(ELAPSED)


def frames_data(request: Request) -> dict[str, Any]:
    if not (found := frames_of(request.profile)):
        return {"frames": None}
    functions, slowest = request.profile.functions, []
    for one in map(found.against_usual, found.over_budget[: request.layout.rows(FRAMES_EXPLAINED)]):
        cause = [functions[number].name for number in one.tree.function[one.cause].tolist()]
        slowest.append(in_milliseconds({**slow_frame_figures(one), "cause": cause}))
    return {"frames": in_milliseconds({**frame_figures(found), "slowest": slowest})}


def frame_figures(found: Frames) -> dict[str, Any]:
    return {
        "count": len(found.runs),
        "median_us": found.summary.median_us,
        "p95_us": found.summary.p95_us,
        "worst_us": found.summary.worst_us,
        "budget_us": found.budget_us,
        "over_budget": len(found.over_budget),
    }


def slow_frame_figures(one: AgainstUsual) -> dict[str, int]:
    return {
        "occurrence": one.number,
        "start_us": one.frame.start_us,
        "duration_us": one.frame.duration_us,
        "probe_us": one.probe_us,
    }


def frame_findings(found: Frames | None, *see: Part) -> Iterator[Line]:
    """Nothing, unless a frame went over its budget, in an app that does much of its work in frames."""
    if not found or not found.over_budget:
        return
    if found.summary.total_us < _ANIMATED * found.profile.tree.self_us.sum():
        return
    yield _headline(found, *see)
    by_cause: dict[tuple[int, ...], list[AgainstUsual]] = {}
    for one in map(found.against_usual, found.over_budget[:FRAMES_EXPLAINED]):
        # Whether a sampler catches the last callee of a path is chance.
        cause = tuple(one.tree.function[one.cause].tolist())
        alike = (known for known in by_cause if _is_alike(cause, known))
        by_cause.setdefault(next(alike, cause), []).append(one)
    for group in list(by_cause.values())[:_CAUSES_NAMED]:
        worst, numbers = group[0], sorted(one.number for one in group[:_NUMBERS_NAMED])
        listed = ", ".join(map(str, numbers)) + " and others" * (len(group) > len(numbers))
        took = f"Frames {listed} took up to" if len(group) > 1 else f"Frame {listed} took"
        is_probed = worst.probe_us > _NOTABLE_PROBES * worst.frame.duration_us
        probes = f" ({format_duration(worst.probe_us)} of it probes)" * is_probed
        yield Detail(f"{took} {format_duration(worst.frame.duration_us)}{probes}, in ", *_cause(found, worst))


def _is_alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 1 and shorter == longer[:-1]


def _headline(found: Frames, *see: Part) -> Line:
    summary, budget = found.summary, format_duration(found.budget_us)
    return Line(
        Styled("Frames: ", "bold"),
        f"{len(found.over_budget):,} of {summary.runs:,} over the budget of {budget}",
        f"; median {format_duration(summary.median_us)}, p95 {format_duration(summary.p95_us)}",
        *see,
    )


def _cause(found: Frames, one: AgainstUsual) -> list[Part]:
    def step(node: int) -> list[Part]:
        calls = int(one.tree.calls[node])
        return [function_name(found.profile.functions[one.tree.function[node]]), f" ×{calls:,}" * (calls > 1)]

    steps = list(map(step, one.cause))
    if len(steps) > _PATH_ENDS + 2:
        steps[1:-_PATH_ENDS] = [["…"]]
    return joined(steps, " › ") or [NO_CAUSE]


def _slow_row(found: Frames, number: int) -> tuple[list[Part], Line]:
    one = found.against_usual(number)
    times = map(format_duration, (one.frame.duration_us, one.probe_us, one.frame.start_us))
    return [f"{number}", *times], Line(*_cause(found, one))


def _paths(request: Request, one: AgainstUsual) -> Table:
    rows: list[tuple[list[Part], Line]] = []
    for node in one.paths(request.layout.rows(_PATHS)).tolist():
        trees = (one.tree, one.usual)
        times = [marked_time(tree.total_us[node], tree.raw.total_us[node]) for tree in trees]
        function = request.profile.functions[one.tree.function[node]]
        calls = [calls_text(int(tree.calls[node]), function.sampled) for tree in trees]
        rows.append(([*times, *calls], Line("  " * int(one.tree.depth[node]), function_name(function))))
    return Table(["total", "usual", "calls", "usual", "function"], rows, is_tree=True)
