"""`--mute-hot`: finds the functions of an earlier profile whose probes cost more than they tell."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypedDict

from collector.analysis.totals import function_totals
from collector.capture.filters.rules import Rule, literal
from collector.model import notices
from collector.model.profile import Function, Notice, Profile
from collector.runtimes.registry import RUNTIMES
from collector.symbols.source import Origin

MIN_CALLS = 1000
# Callees included, so a function that only dispatches to real work stays.
MAX_MICROSECONDS_PER_CALL = 1.0
RULE_TEXT = "--mute-hot"


class Muted(TypedDict):
    """JSON, since a profile keeps the list in its options under `muted`."""

    name: str
    runtime: str
    calls: int
    # For a wasm function or import. `named` is false if the name is only its index.
    module_hash: str | None
    index: int | None
    named: bool


def hot_functions(profile: Profile) -> list[Muted]:
    """Most called first. What the profile itself had muted stays muted."""
    totals = function_totals(profile.tree, len(profile.functions))
    # Python and C# functions are muted by name, so those that share one are judged together.
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for number, function in enumerate(profile.functions):
        if function.runtime in RUNTIMES:
            groups[function.runtime, function.name, function.module_hash, function.index].append(number)
    entries = (totals.calls + totals.resumes).tolist()
    time_us = totals.total_us.tolist()
    muted: list[Muted] = list(profile.info.options.get("muted", ()))
    for numbers in groups.values():
        calls = sum(entries[number] for number in numbers)
        if (
            calls >= MIN_CALLS
            and sum(time_us[number] for number in numbers) < calls * MAX_MICROSECONDS_PER_CALL
        ):
            function = profile.functions[numbers[0]]
            muted.append(
                Muted(
                    name=function.name,
                    runtime=function.runtime,
                    calls=calls,
                    module_hash=function.module_hash,
                    index=function.index,
                    named=function.name_source != Origin.NONE.value,
                )
            )
    return sorted(muted, key=lambda function: -function["calls"])


def rules(muted: Sequence[Muted]) -> list[Rule]:
    """To go after the user's rules. A wasm function is muted by index, or by name once it is rebuilt."""
    groups: dict[tuple[str, str | None], list[Muted]] = defaultdict(list)
    for function in muted:
        groups[function["runtime"], function["module_hash"]].append(function)
    hashes = _one_of(sorted({module_hash for _, module_hash in groups if module_hash}))
    found = []
    for (runtime, module_hash), functions in groups.items():
        by_name = {"runtime": _one_of([runtime])}
        if module_hash:
            indices = _one_of([str(function["index"]) for function in functions])
            found.append({"module_hash": _one_of([module_hash]), "index": indices})
            by_name["module_hash"] = f"(?!{hashes})"
        if names := [function["name"] for function in functions if function["named"]]:
            found.append({**by_name, "name": _one_of(names)})
    return [Rule(RULE_TEXT, False, conditions) for conditions in found]


def membership(muted: Sequence[Muted]) -> Callable[[Function], bool]:
    keys = {(each["runtime"], each["name"], each["module_hash"], each["index"]) for each in muted}
    return lambda function: (function.runtime, function.name, function.module_hash, function.index) in keys


def notice(muted: Sequence[Muted]) -> Notice:
    names = [function["name"] for function in muted]
    return notices.muted(names=names, min_calls=MIN_CALLS, max_us_per_call=MAX_MICROSECONDS_PER_CALL)


def _one_of(texts: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(literal, texts))})$"
