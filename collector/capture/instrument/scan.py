"""Finds the instructions that leave a function, wait or grow a memory, and a module's exception encoding.

Decoding tens of megabytes in Python would take a minute. Instead one regular expression, built from
the opcode table, skips each run of instructions that do not matter, and the decoder reads the rest.
"""

import re
from collections import defaultdict
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from collector.wasm import encoding
from collector.wasm.instructions import read_instruction, read_locals
from collector.wasm.module import Body, WasmModule
from collector.wasm.opcodes import PLAIN, PREFIXED, Immediate, Opcode


class Exceptions(StrEnum):
    """How a function catches. An engine refuses a module that mixes the two encodings."""

    LEGACY = "legacy"
    EXNREF = "exnref"
    NONE = "none"


class Scan(NamedTuple):
    """What is in a function's body. Positions are offsets in the file."""

    # How many it declares, apart from its parameters.
    locals: int
    # Its first instruction.
    start: int
    # Each return and tail call.
    exits: list[int]
    # Where each atomic wait starts and ends.
    waits: list[tuple[int, int]]
    # Where each `memory.grow` starts and ends, and its memory.
    grows: list[tuple[int, int, int]]
    # False only if it surely cannot.
    can_throw: bool


_RETURN = 0x0F
_END = 0x0B
_EXITS = frozenset(("return", "return_call", "return_call_indirect", "return_call_ref"))
_WAITS = frozenset(("memory.atomic.wait32", "memory.atomic.wait64"))
_GROW = "memory.grow"
_GROW_CODE = b"\x40"
_ALWAYS_FOUND = _EXITS | _WAITS | {_GROW}
_THROWERS = _EXITS - {"return"} | {"call", "call_indirect", "call_ref", "throw", "rethrow", "throw_ref"}
# A longer body gains too little from having no handler to be scanned twice.
_LONGEST_LEAF = 200
_ENCODINGS = {"try": Exceptions.LEGACY, "try_table": Exceptions.EXNREF, "throw_ref": Exceptions.EXNREF}

_LEB = rb"[\x80-\xff]*+."
# Immediates that are missing here start with a count, so the decoder reads them.
_IMMEDIATES = {
    Immediate.INDEX: _LEB,
    Immediate.I32: _LEB,
    Immediate.I64: _LEB,
    Immediate.HEAP_TYPE: _LEB,
    Immediate.BYTE: b".",
    Immediate.F32: b".{4}",
    Immediate.F64: b".{8}",
    Immediate.V128: b".{16}",
    Immediate.MEMORY: rb"[\x00-\x3f]" + _LEB,
    Immediate.BLOCK_TYPE: rb"[\x63\x64]?+" + _LEB,
}


class Scanner:
    def __init__(self, module: WasmModule) -> None:
        self._module = module
        self._skip = _skipper(_ALWAYS_FOUND.union(_ENCODINGS)).match
        self._is_leaf = _skipper(_THROWERS).fullmatch
        # The first byte of a memory's index, which a linker may pad.
        indices = bytes(each | more for each in range(len(module.all_memories))[:0x80] for more in (0, 0x80))
        self._find_grow = re.compile(b"%b[%b]" % (_GROW_CODE, re.escape(indices))).search if indices else None
        # Known once a function that catches has been scanned.
        self.exceptions: Exceptions | None = None

    def may_grow(self, body: Body) -> bool:
        """Far quicker than a scan, and false of most functions."""
        return bool(self._find_grow and self._find_grow(self._module.data, *body))

    def scan(self, body: Body) -> Scan:
        """Raises `MalformedModuleError` if the body cannot be decoded."""
        data, end = self._module.data, body.end
        reader = self._module.reader(body)
        local_count = sum(count for count, _ in read_locals(reader))
        start = position = reader.position
        exits, waits, grows = [], [], []
        while True:
            run = self._skip(data, position, end)
            position = run.end() if run else position
            if position == end:
                break
            if data[position] == _RETURN:
                exits.append(position)
                position += 1
                continue
            reader.position = position
            name, operands, _, _ = read_instruction(reader)
            if name in _EXITS:
                exits.append(position)
            elif name in _WAITS:
                waits.append((position, reader.position))
            elif name == _GROW:
                grows.append((position, reader.position, operands[0]))
            elif name in _ENCODINGS and not self.exceptions:
                self.exceptions = _ENCODINGS[name]
                self._skip = _skipper(_ALWAYS_FOUND).match
            position = reader.position
        if start == end or data[end - 1] != _END:
            reader.fail("a function body has no end", end)
        is_leaf = end - start <= _LONGEST_LEAF and self._is_leaf(data, start, end)
        return Scan(local_count, start, exits, waits, grows, can_throw=not is_leaf)


@cache
def _skipper(stop_at: frozenset[str]) -> re.Pattern[bytes]:
    choices = _choices(PLAIN, stop_at)
    for prefix, opcodes in PREFIXED.items():
        choices.append(
            b"%b(?:%b)" % (re.escape(bytes((prefix,))), b"|".join(_choices(opcodes, stop_at, True)))
        )
    return re.compile(b"(?:%b)*+" % b"|".join(choices), re.DOTALL)


def _choices(opcodes: dict[int, Opcode], stop_at: frozenset[str], prefixed: bool = False) -> list[bytes]:
    """One alternative for each shape of immediates, the commonest shapes first."""
    shapes: dict[bytes, bytes] = defaultdict(bytes)
    for code, opcode in opcodes.items():
        if opcode.name not in stop_at and all(each in _IMMEDIATES for each in opcode.immediates):
            encoded = encoding.unsigned(code) if prefixed else bytes((code,))
            rest = re.escape(encoded[1:]) + b"".join(_IMMEDIATES[each] for each in opcode.immediates)
            shapes[rest] += re.escape(encoded[:1])
    common = [_LEB, b"", _IMMEDIATES[Immediate.MEMORY]]
    order = sorted(shapes, key=lambda rest: common.index(rest) if rest in common else len(common))
    return [b"[%b]%b" % (shapes[rest], rest) for rest in order]
