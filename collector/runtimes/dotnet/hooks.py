"""Finds the functions of Mono's interpreter that the shim stands in for, which make probes cheaper.

A runtime in which they are not found is profiled all the same. runtime_hooks/adapters/dotnet/hooks.ts says
what is done with each.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from collector.runtimes.dotnet.dataflow import Call, Dispatch
from collector.runtimes.dotnet.locator import ProfilerLayout
from collector.runtimes.dotnet.search import Code, UnrecognisedRuntimeError, only
from collector.runtimes.patch import Edit, hook_edits
from collector.wasm.instructions import MemoryOperand
from collector.wasm.module import WasmModule, constant_value

INLINING_MESSAGE = b"Inline start method"
_TRANSLATING_MESSAGE = b"Method %s, optimized"
_I32 = b"\x7f"
# raiser(frame->imethod->method, NULL), where the frame and the raiser are the function's two arguments.
_RAISING = [
    ("local.get", 0),
    ("i32.load", 4),
    ("i32.load", 0),
    ("i32.const", 0),
    ("local.get", 1),
]


@dataclass(frozen=True)
class Hooks:
    edits: list[Edit]
    # If `raise` is hooked: its second argument, for the enter and for the leave event.
    raisers: Mapping[str, int] | None
    # Why the inliner is not hooked.
    inliner_unrecognised: str | None


def locate_hooks(module: WasmModule, layout: ProfilerLayout) -> Hooks:
    code = Code(module)
    functions: dict[str, int] = {}
    raisers = reason = None
    try:
        functions |= _inliner(code, layout)
    except UnrecognisedRuntimeError as error:
        reason = str(error)
    # Only from .NET 10 on is there such a function.
    with suppress(UnrecognisedRuntimeError):
        raising = only((each for each in layout.dispatchers if _raises(module, each)), "the raising function")
        raisers = {event: _raiser_slot(code, layout, event) for event in ("enter", "leave")}
        functions["raise"] = raising
    return Hooks(hook_edits(module, functions), raisers, reason)


def _inliner(code: Code, layout: ProfilerLayout) -> dict[str, int]:
    """interp_inline_method, generate_code and mono_interp_get_imethod."""
    module = code.module
    inline = code.user_of(INLINING_MESSAGE, "the inliner")
    callees = {step.function for step in code.steps(inline) if isinstance(step, Call)}
    # It is too long to be worth decoding.
    translate = only(callees & set(code.mentioning(code.address_of(_TRANSLATING_MESSAGE))), "the translator")
    askers = (each for each in code.mentioning(layout.asker) if _takes(module, each, 1))
    prepare = only(
        (each for each in askers if Call(layout.asker) in code.steps(each)), "the code that prepares a method"
    )
    if not (_takes(module, inline, 4) and _takes(module, translate, 5)):
        raise UnrecognisedRuntimeError("the inliner takes other arguments than expected")
    return {"inline": inline, "translate": translate, "prepare": prepare}


def _takes(module: WasmModule, function: int, words: int, results: int = 1) -> bool:
    signature = module.signature(function)
    return (signature.params, signature.results) == ((_I32,) * words, (_I32,) * results)


def _raises(module: WasmModule, function: int) -> bool:
    if function < len(module.imported_functions) or not _takes(module, function, 2, results=0):
        return False
    earlier: list[tuple[object, ...]] = []
    for name, operands, _, _ in module.instructions(function):
        if name == "call_indirect":
            return earlier[-len(_RAISING) :] == _RAISING
        earlier.append(
            (name, *(each.offset if isinstance(each, MemoryOperand) else each for each in operands))
        )
    return False


def _raiser_slot(code: Code, layout: ProfilerLayout, event: str) -> int:
    dispatch = Dispatch(layout.head, layout.events[event].callback, 3)
    raiser = only((each for each in layout.dispatchers if dispatch in code.steps(each)), "the raiser")
    slots = (
        base + element.functions.index(raiser)
        for element in code.module.elements
        if raiser in element.functions and (base := constant_value(element.offset)) is not None
    )
    return only(slots, "the raiser's place in the table")
