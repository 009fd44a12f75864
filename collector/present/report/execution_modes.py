"""The view of a .NET app that was compiled ahead of time: what still runs in the interpreter."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from collector.analysis.execution_modes import (
    Crossing,
    crossings,
    fallbacks,
    has_compiled_methods,
    mode_totals,
)
from collector.model.profile import COMPILED, INTERPRETED
from collector.model.tree import NO_PARENT
from collector.present.report.blocks import Block, Line, Name, Note, Part, Space, Styled, Table, counted
from collector.present.report.figures import function_name, left_out, marked_time
from collector.present.report.json import in_milliseconds
from collector.present.report.request import Request

_ROWS = 15
_NOT_COMPILED = "No method of this profile is of a .NET app that was compiled ahead of time."
_NO_TRANSITIONS = 'No transitions were recorded. With a filter, add `--include "wasm:*"`.'
_HOW_TO_READ = (
    "Calls include resumes. A transition's time is that of crossing alone. It also holds the preparing "
    "of a method for the interpreter, and any callee that a filter excludes."
)


def execution_modes(request: Request) -> Iterator[Block]:
    tree, functions = request.tree, request.profile.functions
    if not has_compiled_methods(functions):
        yield Line(_NOT_COMPILED)
        return
    whole, limit = max(int(tree.self_us.sum()), 1), request.layout.rows(_ROWS)

    def cells(own: int, raw: int, calls: int) -> list[Part]:
        return [marked_time(own, raw), f"{own / whole:.1%}", f"{calls:,}"]

    modes = mode_totals(tree, functions)
    yield Table(
        ["own", "share", "calls", "code"],
        [(cells(one.self_us, one.raw_self_us, one.calls), Line(Name(one.name, "bold"))) for one in modes],
    )
    if found := fallbacks(tree, functions):
        yield Space()
        yield Table(
            ["own", "share", "calls", "total", "methods that fell back to the interpreter"],
            [
                (
                    [
                        *cells(one.self_us, one.raw_self_us, one.calls),
                        marked_time(one.total_us, one.raw_total_us),
                    ],
                    Line(function_name(functions[one.function])),
                )
                for one in found[:limit]
            ],
        )
        yield from left_out(len(found[limit:]) if limit else 0, "method")
    yield Space()
    if not (crossed := crossings(tree, functions)):
        yield Note(_NO_TRANSITIONS)
        return
    yield Table(
        ["own", "share", "calls", "transitions, by caller"],
        [
            (cells(one.self_us, one.raw_self_us, one.calls), _crossing(request, one))
            for one in crossed[:limit]
        ],
    )
    yield from left_out(len(crossed[limit:]) if limit else 0, "caller")
    yield Note(_HOW_TO_READ)


def _crossing(request: Request, crossing: Crossing) -> Line:
    functions = request.profile.functions
    caller = "(the runtime)" if crossing.caller == NO_PARENT else function_name(functions[crossing.caller])
    parts: list[Part] = [Name(crossing.direction, "cyan"), " ", caller]
    if crossing.commonest_callee != NO_PARENT:
        parts += [Styled("  most often to ", "dim"), Name(functions[crossing.commonest_callee].name, "dim")]
    return Line(*parts)


def mode_findings(request: Request) -> Iterator[Line]:
    if not has_compiled_methods(request.profile.functions):
        return
    whole = max(int(request.tree.self_us.sum()), 1)
    modes = {one.name: one for one in mode_totals(request.tree, request.profile.functions)}
    shares = ", ".join(f"{modes.pop(name).self_us / whole:.0%} {name}" for name in (COMPILED, INTERPRETED))
    if modes:
        calls, own = (sum(getattr(one, key) for one in modes.values()) for key in ("calls", "self_us"))
        shares += f", {own / whole:.0%} in {counted(calls, 'transition')}"
    yield Line(Styled("Ahead of time: ", "bold"), f"{shares}. See `--view aot`")


def execution_modes_data(request: Request) -> dict[str, Any]:
    tree, functions = request.tree, request.profile.functions
    if not has_compiled_methods(functions):
        return {"modes": [], "transitions": []}

    def name(number: int) -> str | None:
        return None if number == NO_PARENT else functions[number].name

    return {
        "modes": [in_milliseconds(asdict(one)) for one in mode_totals(tree, functions)],
        "transitions": [
            in_milliseconds(
                {**asdict(one), "caller": name(one.caller), "commonest_callee": name(one.commonest_callee)}
            )
            for one in crossings(tree, functions)
        ],
    }
