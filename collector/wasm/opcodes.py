"""Every instruction of WebAssembly 3.0, with threads and legacy exceptions: its name and immediates."""

from enum import Enum, auto
from typing import NamedTuple


class Immediate(Enum):
    INDEX = auto()
    INDICES = auto()
    BYTE = auto()
    I32 = auto()
    I64 = auto()
    F32 = auto()
    F64 = auto()
    V128 = auto()
    # Alignment, a memory index if bit 6 of the alignment is set, then the offset.
    MEMORY = auto()
    BLOCK_TYPE = auto()
    HEAP_TYPE = auto()
    VALUE_TYPES = auto()
    CATCHES = auto()


class Opcode(NamedTuple):
    name: str
    immediates: tuple[Immediate, ...]


GC_PREFIX = 0xFB
MISC_PREFIX = 0xFC
SIMD_PREFIX = 0xFD
ATOMIC_PREFIX = 0xFE

_INDEX = Immediate.INDEX


def _named(first: int, names: str, *immediates: Immediate) -> dict[int, Opcode]:
    return {code: Opcode(name, immediates) for code, name in enumerate(names.split(), first)}


def _typed(first: int, types: str, names: str) -> dict[int, Opcode]:
    return _named(first, " ".join(f"{kind}.{name}" for kind in types.split() for name in names.split()))


def _numbered(family: str, first: int, last: int, *immediates: Immediate) -> dict[int, Opcode]:
    """For instructions that nothing here tells apart."""
    return {code: Opcode(f"{family}.0x{code:02x}", immediates) for code in range(first, last + 1)}


PLAIN: dict[int, Opcode] = {
    **_named(0x00, "unreachable nop"),
    **_named(0x02, "block loop if", Immediate.BLOCK_TYPE),
    **_named(0x05, "else"),
    **_named(0x06, "try", Immediate.BLOCK_TYPE),
    **_named(0x07, "catch throw rethrow", _INDEX),
    **_named(0x0A, "throw_ref end"),
    **_named(0x0C, "br br_if", _INDEX),
    **_named(0x0E, "br_table", Immediate.INDICES, _INDEX),
    **_named(0x0F, "return"),
    **_named(0x10, "call", _INDEX),
    **_named(0x11, "call_indirect", _INDEX, _INDEX),
    **_named(0x12, "return_call", _INDEX),
    **_named(0x13, "return_call_indirect", _INDEX, _INDEX),
    **_named(0x14, "call_ref return_call_ref", _INDEX),
    **_named(0x18, "delegate", _INDEX),
    **_named(0x19, "catch_all drop select"),
    **_named(0x1C, "select", Immediate.VALUE_TYPES),
    **_named(0x1F, "try_table", Immediate.BLOCK_TYPE, Immediate.CATCHES),
    **_named(0x20, "local.get local.set local.tee global.get global.set table.get table.set", _INDEX),
    **_named(
        0x28,
        """i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u
        i64.load8_s i64.load8_u i64.load16_s i64.load16_u i64.load32_s i64.load32_u
        i32.store i64.store f32.store f64.store i32.store8 i32.store16 i64.store8 i64.store16 i64.store32""",
        Immediate.MEMORY,
    ),
    **_named(0x3F, "memory.size memory.grow", _INDEX),
    **_named(0x41, "i32.const", Immediate.I32),
    **_named(0x42, "i64.const", Immediate.I64),
    **_named(0x43, "f32.const", Immediate.F32),
    **_named(0x44, "f64.const", Immediate.F64),
    **_typed(0x45, "i32 i64", "eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"),
    **_typed(0x5B, "f32 f64", "eq ne lt gt le ge"),
    **_typed(
        0x67,
        "i32 i64",
        "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr",
    ),
    **_typed(0x8B, "f32 f64", "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign"),
    **_typed(0xA7, "i32", "wrap_i64 trunc_f32_s trunc_f32_u trunc_f64_s trunc_f64_u"),
    **_typed(0xAC, "i64", "extend_i32_s extend_i32_u trunc_f32_s trunc_f32_u trunc_f64_s trunc_f64_u"),
    **_typed(0xB2, "f32", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64"),
    **_typed(0xB7, "f64", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32"),
    **_named(0xBC, "i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64"),
    **_named(0xC0, "i32.extend8_s i32.extend16_s i64.extend8_s i64.extend16_s i64.extend32_s"),
    **_named(0xD0, "ref.null", Immediate.HEAP_TYPE),
    **_named(0xD1, "ref.is_null"),
    **_named(0xD2, "ref.func", _INDEX),
    **_named(0xD3, "ref.eq ref.as_non_null"),
    **_named(0xD5, "br_on_null br_on_non_null", _INDEX),
}

PREFIXED: dict[int, dict[int, Opcode]] = {
    GC_PREFIX: {
        **_named(0, "struct.new struct.new_default", _INDEX),
        **_named(2, "struct.get struct.get_s struct.get_u struct.set", _INDEX, _INDEX),
        **_named(6, "array.new array.new_default", _INDEX),
        **_named(8, "array.new_fixed array.new_data array.new_elem", _INDEX, _INDEX),
        **_named(11, "array.get array.get_s array.get_u array.set", _INDEX),
        **_named(15, "array.len"),
        **_named(16, "array.fill", _INDEX),
        **_named(17, "array.copy array.init_data array.init_elem", _INDEX, _INDEX),
        **_named(20, "ref.test ref.test ref.cast ref.cast", Immediate.HEAP_TYPE),
        **_named(
            24, "br_on_cast br_on_cast_fail", Immediate.BYTE, _INDEX, Immediate.HEAP_TYPE, Immediate.HEAP_TYPE
        ),
        **_named(26, "any.convert_extern extern.convert_any ref.i31 i31.get_s i31.get_u"),
    },
    MISC_PREFIX: {
        **_typed(0, "i32 i64", "trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u"),
        **_named(8, "memory.init", _INDEX, _INDEX),
        **_named(9, "data.drop", _INDEX),
        **_named(10, "memory.copy", _INDEX, _INDEX),
        **_named(11, "memory.fill", _INDEX),
        **_named(12, "table.init", _INDEX, _INDEX),
        **_named(13, "elem.drop", _INDEX),
        **_named(14, "table.copy", _INDEX, _INDEX),
        **_named(15, "table.grow table.size table.fill", _INDEX),
        **_typed(19, "i64", "add128 sub128 mul_wide_s mul_wide_u"),
    },
    SIMD_PREFIX: {
        **_numbered("simd", 0x00, 0x0B, Immediate.MEMORY),
        **_named(0x0C, "v128.const i8x16.shuffle", Immediate.V128),
        **_numbered("simd", 0x0E, 0x14),
        **_numbered("simd", 0x15, 0x22, Immediate.BYTE),
        **_numbered("simd", 0x23, 0x53),
        **_numbered("simd", 0x54, 0x5B, Immediate.MEMORY, Immediate.BYTE),
        **_numbered("simd", 0x5C, 0x5D, Immediate.MEMORY),
        **_numbered("simd", 0x5E, 0x113),
    },
    ATOMIC_PREFIX: {
        **_named(0x00, "memory.atomic.notify memory.atomic.wait32 memory.atomic.wait64", Immediate.MEMORY),
        **_named(0x03, "atomic.fence", Immediate.BYTE),
        **_numbered("atomic", 0x10, 0x4E, Immediate.MEMORY),
    },
}
