"""Blazor's components. The Razor compiler gives each a method that is called once for each render."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.groups import NO_GROUP, group_totals
from collector.model.profile import DOTNET, Function
from collector.model.tree import CallTree, sum_by

_RENDER = re.compile(r"(.+)\.BuildRenderTree(\(.*\))?")
# Its method is empty, and runs for any component that has no markup or calls its base.
_BASE = "Microsoft.AspNetCore.Components.ComponentBase"


@dataclass(frozen=True)
class Component:
    name: str
    # The id of its BuildRenderTree.
    function: int
    renders: int
    # In BuildRenderTree and in its lambdas, which hold the content that it passes to other components.
    render_us: int
    # In any of its methods, event handlers included.
    total_us: int
    raw_render_us: int
    raw_total_us: int


def has_components(functions: Sequence[Function]) -> bool:
    return any(map(_rendered_by, functions))


def component_totals(tree: CallTree, functions: Sequence[Function]) -> list[Component]:
    """Those that ran, the most time first. A type is known as a component if it rendered at any time."""
    renderers: dict[str, list[int]] = {}
    for number, function in enumerate(functions):
        if name := _rendered_by(function):
            renderers.setdefault(name, []).append(number)
    if not renderers:
        return []
    places = {name: place for place, name in enumerate(renderers)}
    owner, rendering = np.full((2, len(functions)), NO_GROUP)
    for number, function in enumerate(functions):
        if function.runtime == DOTNET and (name := _owner(function.name, places)):
            owner[number] = places[name]
            if function.name.startswith(f"{name}.BuildRenderTree"):
                rendering[number] = places[name]
    calls = sum_by(tree.function, tree.calls, len(functions))
    any_calls = sum_by(owner + 1, calls, len(places) + 1)[1:]
    (in_any, raw_in_any), (in_render, raw_in_render) = (
        group_totals(tree, group, len(places)) for group in (owner, rendering)
    )
    times = (in_render, in_any, raw_in_render, raw_in_any)
    found = [
        Component(name, ids[0], int(calls[ids].sum()), *(int(column[at]) for column in times))
        for at, (name, ids) in enumerate(renderers.items())
        if any_calls[at] or in_any[at]
    ]
    return sorted(found, key=lambda component: (-component.total_us, -component.renders))


def _rendered_by(function: Function) -> str:
    """The component's name, or ""."""
    match = function.runtime == DOTNET and _RENDER.fullmatch(function.name)
    return match[1] if match and match[1] != _BASE else ""


def _owner(name: str, components: dict[str, int]) -> str:
    """The innermost component whose name begins this one, or ""."""
    while name and name not in components:
        name = name.rpartition(".")[0]
    return name
