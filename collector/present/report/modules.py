"""The view by package, assembly or module, and by Blazor component."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from collector.analysis.components import Component, component_totals
from collector.analysis.doubt import ROUGH_OWN, ROUGH_TOTAL, is_rough
from collector.analysis.modules import ModuleTotals, module_totals
from collector.present.report.blocks import Block, Line, Name, Part, Space, Styled, Table
from collector.present.report.figures import Columns, left_out, marked_time
from collector.present.report.json import in_milliseconds
from collector.present.report.request import Request
from collector.runtimes.registry import package_of, runtime_named

_MODULES_SHOWN = 20


def modules(request: Request) -> Iterator[Block]:
    functions, columns = request.profile.functions, Columns(request, by_own=True)
    found = module_totals(request.weighed, functions, package_of)
    has_several_runtimes = len({module.runtime for module in found}) > 1

    def row(module: ModuleTotals) -> tuple[list[Part], Line]:
        rough = ROUGH_OWN * bool(is_rough(module.self_us, module.raw_self_us))
        rough += ROUGH_TOTAL * bool(is_rough(module.total_us, module.raw_total_us))
        runtime: list[Part] = [" (", Name(runtime_named(module.runtime).title), ")"]
        return columns.cells(
            module.total_us, module.self_us, module.calls, rough, sampled=module.sampled
        ), Line(
            Name(module.name, "" if module.library else "bold"),
            *runtime * has_several_runtimes,
            Styled("  hottest: ", "dim"),
            Name(functions[module.hottest].marked_name, "dim"),
        )

    shown = found[: request.layout.rows(_MODULES_SHOWN)]
    yield Table(columns.headings("package, assembly or module"), list(map(row, shown)))
    yield from left_out(len(found) - len(shown), "module")
    if components := component_totals(request.tree, functions):
        listed = components[: request.layout.rows(_MODULES_SHOWN)]
        yield Space()
        yield _component_table(listed)
        yield from left_out(len(components) - len(listed), "component")


def _component_table(components: list[Component]) -> Table:
    return Table(
        ["renders", "rendering", "in all", "Blazor component"],
        [
            (
                [
                    f"{one.renders:,}",
                    marked_time(one.render_us, one.raw_render_us),
                    marked_time(one.total_us, one.raw_total_us),
                ],
                Line(Name(one.name, "bold")),
            )
            for one in components
        ],
    )


def modules_data(request: Request) -> dict[str, Any]:
    functions = request.profile.functions
    return {
        "modules": [
            in_milliseconds({**asdict(module), "hottest": functions[module.hottest].name})
            for module in module_totals(request.tree, functions, package_of)
        ],
        "components": [
            in_milliseconds({key: value for key, value in asdict(component).items() if key != "function"})
            for component in component_totals(request.tree, functions)
        ],
    }
