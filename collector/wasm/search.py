"""Finds the functions that hold an instruction. A byte search finds them, and the decoder confirms it.

A `trusted` function is too long to be worth decoding.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from collector.wasm import encoding
from collector.wasm.module import WasmModule

_I32_CONST = b"\x41"
_CALL = b"\x10"


def callers_of(module: WasmModule, function: int, trusted: int | None = None) -> Iterator[int]:
    return _users(module, _CALL, function, trusted)


def users_of(module: WasmModule, constant: int, trusted: int | None = None) -> Iterator[int]:
    return _users(module, _I32_CONST, constant, trusted)


def _users(module: WasmModule, opcode: bytes, operand: int, trusted: int | None) -> Iterator[int]:
    bodies, first = module.bodies, len(module.imported_functions)
    shortest = encoding.signed(operand) if opcode == _I32_CONST else encoding.unsigned(operand)
    # An unoptimised link pads its numbers to five bytes.
    padded = bytes(byte | 0x80 for byte in shortest).ljust(4, b"\x80") + b"\0"
    search = re.compile(b"%b(?:%b|%b)" % tuple(map(re.escape, (opcode, shortest, padded))))
    found: dict[int, set[int]] = {}
    for match in search.finditer(module.data, bodies[0].start, bodies[-1].end) if bodies else ():
        function = first + bisect_right(bodies, match.start(), key=lambda body: body.start) - 1
        found.setdefault(function, set()).add(match.start())
    for function, positions in found.items():
        if function == trusted or any(step.start in positions for step in module.instructions(function)):
            yield function
