"""The first screen of a report: a few lines that say why the app is slow."""

from collections.abc import Iterator
from itertools import dropwhile

import numpy as np

from collector.analysis.components import component_totals
from collector.analysis.doubt import is_rough
from collector.analysis.frames import frames_of
from collector.analysis.libraries import app_mask
from collector.analysis.lines import Places, has_lines
from collector.analysis.metrics import ALLOCATED, LIVE, TIME
from collector.analysis.sections import section_runs
from collector.analysis.startup import COMPILE, DOWNLOAD, IMPORTS, OTHER, Load, Startup, startup_of
from collector.base.units import format_duration
from collector.model.event_kinds import event_kind
from collector.model.tree import NO_PARENT, sum_by
from collector.present.report.blocks import (
    Block,
    Detail,
    Line,
    Name,
    Part,
    Space,
    Styled,
    Table,
    counted,
    joined,
)
from collector.present.report.execution_modes import mode_findings
from collector.present.report.figures import Columns, FunctionRows, function_name, marked_time
from collector.present.report.frames import frame_findings
from collector.present.report.line_findings import line_findings
from collector.present.report.memory_findings import has_memory, memory_findings, repeat_findings
from collector.present.report.outline import fold_recursion
from collector.present.report.places import PlaceNames
from collector.present.report.request import Request
from collector.present.report.sections import options_for
from collector.present.report.startup import phase_title, probing_note
from collector.present.report.trees import ranked_functions
from collector.symbols.coverage import name_coverage

# A tree of up to so many call paths is its own summary.
_SMALL_TREE = 12
_FUNCTIONS_LISTED = 5
_LOADS_NAMED = 3
_FRAMES_SHOWN = 5
# The share of its whole from which a phase, a callee or a library call is worth naming.
_NOTABLE = 0.25


def findings(request: Request) -> Iterator[Block]:
    is_whole = request.section is None and request.focus is None
    is_large = len(request.tree) > _SMALL_TREE
    is_of_time = not request.layout.metric.is_memory
    lines = list(_slowest_section(request)) if is_whole and is_large and is_of_time else []
    if is_whole and is_of_time:
        lines += frame_findings(frames_of(request.profile), ". See `--view frames`")
    if is_large and not lines:
        lines += _hot_path(request, Line)
    if request.layout.metric == TIME and has_lines(request.profile):
        lines += line_findings(
            request.place_figures(TIME), PlaceNames(request.places), ". See `--view lines`"
        )
    # What --memory was asked for comes first. A memory's growth alone does not.
    memory = list(_memory(request))
    lines = memory + lines if request.profile.info.options.get("memory") else lines + memory
    if is_whole and is_of_time and request.start is None:
        lines += _start(request)
    lines += _components(request)
    if is_of_time:
        lines += mode_findings(request)
    if is_large and name_coverage(request.profile).named_share < 1 - _NOTABLE:
        lines.append(
            Line(Styled("Names: ", "bold"), "many are missing. The warning below says how to get them.")
        )
    if lines:
        yield from lines
        yield Space()
    if is_large:
        yield _hottest(request)
        yield Space()


def _memory(request: Request) -> Iterator[Line]:
    if not has_memory(request.profile):
        return
    if request.occurrence is None:
        whole = request.places if request.section is None else Places(request.profile, nodes=request.nodes)
        yield from repeat_findings(PlaceNames(whole), request.section)
    metric = LIVE if LIVE.is_in(request.profile) else ALLOCATED
    view = "lines" if request.places.is_line.any() else "flat"
    yield from memory_findings(PlaceNames(request.places), f". See `--view {view} --metric {metric.name}`")


def _slowest_section(request: Request) -> Iterator[Line]:
    for worst in [one for one in section_runs(request.profile) if not event_kind(one.kind).is_steady][:1]:
        run = Request.of(request.profile, request.layout, worst.name, worst.worst_occurrence)
        others = f"; the median of {worst.runs:,} runs is {format_duration(worst.median_us)}" * (
            worst.runs > 1
        )
        running = marked_time(run.tree.self_us.sum(), run.tree.raw.self_us.sum())
        yield Line(
            Styled(f"Slowest {worst.kind}: ", "bold"),
            Name(worst.name, "bold"),
            f" took {format_duration(worst.worst_us)}, with {running} in recorded code{others}. See ",
            options_for(worst),
        )
        yield from _hot_path(run, Detail)


def _hot_path(request: Request, kind: type[Line]) -> Iterator[Line]:
    """Down from the heaviest root, while one callee has much of it. Counts show where calls multiply."""
    tree, functions = fold_recursion(request.app_only), request.profile.functions
    is_app = app_mask(functions)[tree.function]
    weight = tree.total_us * tree.at_or_above(is_app)
    path: list[int] = []
    node = NO_PARENT
    while len(callees := np.flatnonzero((tree.parent == node) & (weight > 0))):
        node = int(callees[weight[callees].argmax()])
        if path and weight[node] < _NOTABLE * weight[path[0]]:
            break
        path.append(node)
    if not (frames := [node for node in path if is_app[node]]):
        return
    # The JavaScript that leads to counted calls would crowd them out.
    frames = list(dropwhile(lambda node: functions[tree.function[node]].sampled, frames)) or frames

    def frame(node: int) -> list[Part]:
        calls = int(tree.calls[node])
        return [function_name(functions[tree.function[node]]), f" ×{calls:,}" * (calls > 1)]

    shown = list(map(frame, frames))
    if len(shown) > _FRAMES_SHOWN:
        shown[1 : 1 - _FRAMES_SHOWN] = [["…"]]
    total, raw = (int(form.total_us[frames[-1]]) for form in (tree, tree.raw))
    amount = request.layout.metric.format(total, is_rough(total, raw))
    yield kind(Styled("Hot path: ", "bold"), *joined(shown, " › "), f" ({amount} in the last)")


def _start(request: Request) -> Iterator[Line]:
    start = startup_of(request.profile)
    if start is None or start.duration_us < _NOTABLE * request.tree.self_us.sum() or not start.duration_us:
        return
    phases = sorted((phase for phase in start.phases_us.items() if phase[1]), key=lambda phase: -phase[1])
    shares = ", ".join(f"{phase_title(phase)} {format_duration(time)}" for phase, time in phases)
    summary = f"{format_duration(start.duration_us)}: {shares}.{probing_note(start)}"
    yield Line(Styled("Start-up: ", "bold"), f"{summary} See `--view startup`")
    for phase, time in phases:
        if time >= _NOTABLE * start.duration_us and (causes := _causes(start, phase)):
            yield Detail(*causes)


def _causes(start: Startup, phase: str) -> list[Part]:
    if phase == OTHER and start.gaps:
        gap = start.gaps[0]
        return [f"Longest gap: {format_duration(gap.duration_us)}, before ", Name(gap.before)]
    title, loads = {
        IMPORTS: ("imports", [load for load in start.imports if not load.is_nested]),
        DOWNLOAD: (f"of {counted(len(start.downloads), 'download')}", start.downloads),
        COMPILE: ("compilations", start.compiles),
    }.get(phase, ("", []))
    named = joined(
        [Name(load.name, "bold"), f" {format_duration(load.duration_us)}", *_inside(start, load)]
        for load in loads[:_LOADS_NAMED]
    )
    return [f"Slowest {title}: ", *named] if named else []


def _inside(start: Startup, outer: Load) -> list[Part]:
    """The other package that most of an import's time went to."""
    package = outer.name.partition(".")[0]
    for load in start.imports if outer in start.imports else ():
        if 2 * load.duration_us < outer.duration_us:
            break
        other = load.name.partition(".")[0]
        is_within = load.is_nested and 0 <= load.start_us - outer.start_us < outer.duration_us
        if is_within and load.thread == outer.thread and other != package:
            return [" (", Name(other, "bold"), f" {format_duration(load.duration_us)})"]
    return []


def _components(request: Request) -> Iterator[Line]:
    components = component_totals(request.tree, request.profile.functions)
    if rendered := sorted((one for one in components if one.renders), key=lambda one: -one.render_us):
        named = joined(
            [
                Name(one.name),
                f" {marked_time(one.render_us, one.raw_render_us)} in {counted(one.renders, 'render')}",
            ]
            for one in rendered[:_LOADS_NAMED]
        )
        yield Line(Styled("Rendering: ", "bold"), *named, ". See `--view modules`")


def _hottest(request: Request) -> Table:
    totals, ranked = ranked_functions(request)
    functions, columns = request.profile.functions, Columns(request, by_own=True)
    rows = FunctionRows(columns, totals)
    ranked = ranked[~request.library[ranked]] if request.charges else ranked
    # A stand-in that holds only memory has no place among the slow.
    ranked = ranked[(totals.calls + totals.resumes + totals.total_us)[ranked] > 0]
    listed = ranked[: min(_FUNCTIONS_LISTED, request.layout.top or _FUNCTIONS_LISTED)].tolist()
    callees = _library_callees(request, listed) if request.charges else {}
    subject = (
        "the app's hottest functions, with their library calls" if request.charges else "hottest functions"
    )
    return Table(
        columns.headings(subject),
        [rows.row(n, functions[n], "", *callees.get(n, ())) for n in listed],
    )


def _library_callees(request: Request, callers: list[int]) -> dict[int, list[Part]]:
    """For each function, the library function that it calls and is mostly charged for."""
    entered = request.folded
    caller = np.append(entered.function, NO_PARENT)[entered.parent]
    found: dict[int, list[Part]] = {}
    for number in callers:
        nodes = (caller == number) & request.library[entered.function]
        costs = sum_by(entered.function[nodes], entered.self_us[nodes], len(request.library))
        own = entered.self_us[entered.function == number].sum()
        if costs.max() > _NOTABLE * (own + costs.sum()):
            raw = entered.raw.self_us[nodes & (entered.function == costs.argmax())].sum()
            amount = request.layout.metric.format(int(costs.max()), is_rough(costs.max(), raw))
            callee = request.profile.functions[int(costs.argmax())]
            found[number] = [Styled(f"  {amount} in ", "dim"), function_name(callee)]
    return found
