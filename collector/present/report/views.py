"""Every view of `collector report`. A new one is a function that yields blocks, and an entry here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from collector.analysis.bottom_up import bottom_up
from collector.analysis.lines import has_lines
from collector.analysis.metrics import ALLOCATED, LIVE, TIME
from collector.analysis.sections import run_label
from collector.base.units import format_duration
from collector.model.profile import SAMPLED
from collector.model.tree import CallTree
from collector.present.report import frames, lines, modules, sections, startup, trees
from collector.present.report.blocks import (
    Block,
    Line,
    Name,
    Note,
    Part,
    Space,
    Styled,
    Title,
    counted,
    joined,
)
from collector.present.report.execution_modes import execution_modes, execution_modes_data
from collector.present.report.findings import findings
from collector.present.report.json import lines_data, report_data
from collector.present.report.request import Request
from collector.present.trust import ESTIMATES, memory_note, reading_notices
from collector.symbols.coverage import name_coverage

_SECTIONS_LISTED = 8
_MAX_INVERTED_NODES = 1_000_000
_NO_CALLS = "No calls were recorded. Check the filters, and that the app ran while recording."
_RAW_TIMES = "These times are raw: they include the probes' cost. Without --raw they are corrected."
# The options that narrow or rank calls.
CALL_OPTIONS = ("section", "occurrence", "focus", "metric", "raw")


@dataclass(frozen=True)
class View:
    name: str
    blocks: Callable[[Request], Iterator[Block]]
    # The keys that it adds to the JSON report.
    data: Callable[[Request], dict[str, Any]] = lambda _request: {}
    # Of CALL_OPTIONS, those that it heeds.
    takes: tuple[str, ...] = CALL_OPTIONS
    # Otherwise it is of events, and has something to show even if nothing was called.
    is_of_calls: bool = True
    # The JSON's nodes, if they are not those of the call tree. They then have no thread.
    nodes: Callable[[CallTree], CallTree] | None = None


def _answer_then_tree(request: Request) -> Iterator[Block]:
    if not request.layout.everything:
        yield from findings(request)
    yield from trees.top_down(request)


VIEWS = {
    view.name: view
    for view in (
        View("tree", _answer_then_tree),
        View("bottom-up", trees.callers, nodes=lambda tree: bottom_up(tree, max_nodes=_MAX_INVERTED_NODES)),
        View("flat", trees.flat),
        View("lines", lines.lines),
        View("modules", modules.modules, modules.modules_data),
        View("aot", execution_modes, execution_modes_data, ("section", "occurrence", "focus", "raw")),
        View("startup", startup.startup, startup.startup_data, (), is_of_calls=False),
        View("sections", sections.sections, sections.sections_data, ("section", "metric"), is_of_calls=False),
        View("frames", frames.frames, frames.frames_data, ("section", "occurrence"), is_of_calls=False),
    )
}


def report_blocks(request: Request) -> Iterator[Block]:
    view = VIEWS[request.layout.view]
    request = request.without_start() if view.is_of_calls else request
    yield from _heading(request)
    yield Space()
    if not view.is_of_calls:
        yield from view.blocks(request)
    elif not len(request.tree):
        yield Line(_NO_CALLS)
    else:
        yield from view.blocks(request)
        yield Note(_how_to_read(request))


def _how_to_read(request: Request) -> str:
    profile, metric = request.profile, request.layout.metric
    if metric.is_memory:
        return memory_note(metric, is_narrowed=request.section is not None)
    first, *more = (notice.message for notice in reading_notices(profile))
    times = " ".join([_RAW_TIMES if request.layout.raw and profile.overhead else first, *more])
    return f"{times} {ESTIMATES}" if ALLOCATED.is_in(profile) else times


def report_document(request: Request) -> dict[str, Any]:
    view, tree = VIEWS[request.layout.view], request.tree
    nodes = view.nodes(tree) if view.nodes else tree
    data = report_data(request.profile, tree, nodes, threads=not view.nodes)
    of_lines = lines_data(request.places, tree) if has_lines(request.profile) else []
    data["profile"]["unprofiled_ms"] = int(request.unprofiled_us.sum()) / 1000
    return {**data, "lines": of_lines, **view.data(request)}


def _heading(request: Request) -> Iterator[Line]:
    profile, tree, section = request.profile, request.tree, request.section
    info = profile.info
    names = filter(None, [info.label, str(info.options.get("target") or info.url), section])
    run = run_label(request.occurrence)
    yield Title(*joined(([Name(name, "bold")] for name in names), " · "), run, "  ", Name(info.id, "dim"))
    is_whole = section is None and request.focus is None
    facts: list[Part] = [
        f"{counted(int(tree.calls.sum()), 'call')} · " * (info.clock != SAMPLED),
        f"{format_duration(tree.self_us.sum())} running",
        f" of {format_duration(info.duration_us)} recorded" * is_whole,
        " · sampled" if info.clock == SAMPLED else f" · {info.clock} clock",
    ]
    if profile.modules:
        facts.append(f" · {name_coverage(profile).named_share:.0%} of the time named")
    if not info.complete:
        facts += [Styled(" · incomplete (", "bold yellow"), Name(info.end_reason or "not ended"), ")"]
    yield Line(*facts)
    if request.start is not None:
        shown = [TIME, *[LIVE] * LIVE.is_in(profile)]
        time, *live = (one.format(int(request.start.counts[one.counter].sum())) for one in shown)
        amounts = " and ".join([time, *(f"{amount} live" for amount in live)])
        yield Line(f"Left out: Pyodide's own start, {amounts}. See `--all` or `--view startup`", style="dim")
    if request.focus:
        outside = format_duration(request.focus.left_out_us)
        yield Line("Focus: ", Name(request.focus.pattern), f", which leaves out {outside}")
    if section is None and (others := list(dict.fromkeys(event.name for event in profile.sections))):
        more = f", and {len(others) - _SECTIONS_LISTED} more" * (len(others) > _SECTIONS_LISTED)
        listed = joined([Name(repr(name))] for name in others[:_SECTIONS_LISTED])
        yield Line("Sections: ", *listed, more, style="dim")
