"""Decodes instructions one by one: about a megabyte a second, so for chosen functions only."""

import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from collector.wasm.opcodes import PLAIN, PREFIXED, Immediate
from collector.wasm.reader import Reader
from collector.wasm.types import ONE_BYTE_TYPES, REF, REF_NULL, ValueType, read_value_type

EMPTY_BLOCK = 0x40


class Instruction(NamedTuple):
    # As in the text format: "i32.const", "call". Most SIMD and atomic instructions go by number.
    name: str
    # In encoding order. An index or a constant is a number; a memory operand is a `MemoryOperand`.
    operands: tuple[Any, ...]
    # File offsets of its first byte and of the byte after its last.
    start: int
    end: int


class MemoryOperand(NamedTuple):
    offset: int
    alignment: int
    memory: int


class Catch(NamedTuple):
    # 0 catch, 1 catch_ref, 2 catch_all, 3 catch_all_ref.
    kind: int
    tag: int | None
    label: int


def read_instruction(reader: Reader) -> Instruction:
    start = reader.position
    code = reader.byte()
    opcode = PREFIXED[code].get(reader.unsigned()) if code in PREFIXED else PLAIN.get(code)
    if opcode is None:
        reader.fail(f"unknown instruction 0x{reader.data[start : reader.position].hex()}", start)
    operands = tuple([_READERS[immediate](reader) for immediate in opcode.immediates])
    return Instruction(opcode.name, operands, start, reader.position)


def read_instructions(reader: Reader) -> Iterator[Instruction]:
    while not reader.at_end:
        yield read_instruction(reader)


def read_constant_expression(reader: Reader) -> tuple[Instruction, ...]:
    """Reads the closing `end` too, and leaves it out."""
    instructions = []
    while (instruction := read_instruction(reader)).name != "end":
        instructions.append(instruction)
    return tuple(instructions)


def read_locals(reader: Reader) -> list[tuple[int, ValueType]]:
    """The declarations that open a function body, as (how many, type)."""
    return [(reader.unsigned(), read_value_type(reader)) for _ in range(reader.count())]


def _read_memory_operand(reader: Reader) -> MemoryOperand:
    alignment = reader.unsigned()
    memory = reader.unsigned() if alignment & 0x40 else 0
    return MemoryOperand(reader.unsigned(64), alignment & ~0x40, memory)


def _read_block_type(reader: Reader) -> ValueType | int | None:
    """None for no values, the type of a single result, or the index of a function type."""
    code = reader.peek()
    if code == EMPTY_BLOCK:
        reader.byte()
        return None
    if code in ONE_BYTE_TYPES or code in (REF, REF_NULL):
        return read_value_type(reader)
    return reader.signed(33)


def _read_catch(reader: Reader) -> Catch:
    kind = reader.byte()
    if kind > 3:
        reader.fail(f"unknown kind of catch clause {kind}", reader.position - 1)
    return Catch(kind, reader.unsigned() if kind < 2 else None, reader.unsigned())


_READERS: dict[Immediate, Callable[[Reader], object]] = {
    Immediate.INDEX: Reader.unsigned,
    Immediate.INDICES: lambda reader: reader.vector(Reader.unsigned),
    Immediate.BYTE: Reader.byte,
    Immediate.I32: Reader.signed,
    Immediate.I64: lambda reader: reader.signed(64),
    Immediate.F32: lambda reader: struct.unpack("<f", reader.take(4))[0],
    Immediate.F64: lambda reader: struct.unpack("<d", reader.take(8))[0],
    Immediate.V128: lambda reader: reader.take(16),
    Immediate.MEMORY: _read_memory_operand,
    Immediate.BLOCK_TYPE: _read_block_type,
    Immediate.HEAP_TYPE: lambda reader: reader.signed(33),
    Immediate.VALUE_TYPES: lambda reader: reader.vector(read_value_type),
    Immediate.CATCHES: lambda reader: reader.vector(_read_catch),
}
