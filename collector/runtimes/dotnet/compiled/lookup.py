"""Finds the array in which an image's `get_method(index)` looks up code, by running that function.

An optimiser gives it many shapes, and may merge those of all images into one.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.wasm.instructions import Instruction
from collector.wasm.module import WasmModule

_MAX_INSTRUCTIONS = 200
_MAX_CALLS = 4
_UNKNOWN = "the function that finds a method's code has an unknown form"
_COMPARISONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
# No number here is negative, so signed and unsigned agree.
_BINARY: dict[str, Callable[[int, int], int]] = {
    "i32.add": operator.add,
    "i32.sub": operator.sub,
    "i32.shl": lambda value, bits: value << (bits & 31),
    "i32.eq": operator.eq,
    "i32.ne": operator.ne,
    **{f"i32.{name}_{sign}": test for name, test in _COMPARISONS.items() for sign in "su"},
}


class Array(NamedTuple):
    address: int
    length: int


class _Load(NamedTuple):
    address: int


def find_array(module: WasmModule, get_method: int, most: int) -> Array:
    """It has at most `most` entries, each a word."""

    @cache
    def code(function: int) -> list[Instruction]:
        steps = list(islice(module.instructions(function), _MAX_INSTRUCTIONS + 1))
        if len(steps) > _MAX_INSTRUCTIONS:
            raise UnrecognisedRuntimeError(_UNKNOWN)
        return steps

    def loaded(index: int) -> int | None:
        try:
            result = _run(module, code, get_method, [index], _MAX_CALLS)
        except (IndexError, KeyError) as error:
            raise UnrecognisedRuntimeError(_UNKNOWN) from error
        if result and not isinstance(result, _Load):
            raise UnrecognisedRuntimeError(_UNKNOWN)
        return result.address if isinstance(result, _Load) else None

    first, low, high = loaded(0), 1, most
    if first is None:
        raise UnrecognisedRuntimeError(_UNKNOWN)
    while low < high:
        middle = (low + high) // 2
        address = loaded(middle)
        if address not in (None, first + 4 * middle):
            raise UnrecognisedRuntimeError(_UNKNOWN)
        low, high = (low, middle) if address is None else (middle + 1, high)
    return Array(first, low)


def _run(
    module: WasmModule,
    code: Callable[[int], list[Instruction]],
    function: int,
    arguments: Sequence[int],
    calls_left: int,
) -> int | _Load:
    """Up to its result or its first load. With no loops, a branch only skips to the end of a block."""
    variables, stack = dict(enumerate(arguments)), list[int]()
    # How many ends are still to be skipped.
    skipping = 0
    for name, operands, _, _ in code(function):
        if skipping:
            skipping += (name in ("block", "if")) - (name == "end")
            if name == "else":
                raise UnrecognisedRuntimeError(_UNKNOWN)
        elif name in _BINARY:
            stack[-2:] = [int(_BINARY[name](stack[-2], stack[-1]))]
        elif name == "i32.const":
            stack.append(operands[0])
        elif name == "local.get":
            stack.append(variables.get(operands[0], 0))
        elif name in ("local.set", "local.tee"):
            variables[operands[0]] = stack.pop() if name == "local.set" else stack[-1]
        elif name == "if":
            skipping = int(not stack.pop())
        elif name == "br" or (name == "br_if" and stack.pop()):
            skipping = operands[0] + 1
        elif name == "br_table":
            labels = [*operands[0], operands[1]]
            skipping = labels[min(stack.pop(), len(labels) - 1)] + 1
        elif name == "i32.load":
            return _Load(stack[-1] + operands[0].offset)
        elif name == "call" and calls_left:
            first = len(stack) - len(module.signature(operands[0]).params)
            return _run(module, code, operands[0], stack[first:], calls_left - 1)
        elif name == "return":
            break
        elif name not in ("block", "end", "br_if"):
            raise UnrecognisedRuntimeError(_UNKNOWN)
    return stack[-1]
