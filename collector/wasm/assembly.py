"""Writes instructions."""

import struct

from collector.wasm import encoding
from collector.wasm.opcodes import PLAIN

NO_VALUES = b"\x40"

_CODES = {opcode.name: bytes((code,)) for code, opcode in PLAIN.items()}
# Alignment is only a hint, so it is left at one byte.
_NAMES_ITS_MEMORY = b"\x40"


def op(name: str, *indices: int) -> bytes:
    return _CODES[name] + b"".join(map(encoding.unsigned, indices))


def i32(value: int) -> bytes:
    return _CODES["i32.const"] + encoding.signed(value)


def i64(value: int) -> bytes:
    return _CODES["i64.const"] + encoding.signed(value)


def f64(value: float) -> bytes:
    return _CODES["f64.const"] + struct.pack("<d", value)


def access(name: str, memory: int, offset: int) -> bytes:
    """A load or a store."""
    return _CODES[name] + _NAMES_ITS_MEMORY + encoding.unsigned(memory) + encoding.unsigned(offset)


END = op("end")
