"""Value types and the type section. A value type is kept as the bytes that encode it."""

from typing import NamedTuple

from collector.wasm.reader import Reader

ValueType = bytes

I32 = b"\x7f"
I64 = b"\x7e"
F32 = b"\x7d"
F64 = b"\x7c"
V128 = b"\x7b"
FUNCREF = b"\x70"
EXTERNREF = b"\x6f"
EXNREF = b"\x69"

REF_NULL = 0x63
REF = 0x64
FUNCTION_TYPE = 0x60
_STRUCT_TYPE = 0x5F
_ARRAY_TYPE = 0x5E
_SUBTYPES = (0x50, 0x4F)
_RECURSION_GROUP = 0x4E
_PACKED_TYPES = (0x78, 0x77)
# The numeric types, then the shorthands for nullable references to abstract heap types.
ONE_BYTE_TYPES = frozenset((*range(0x7B, 0x80), *range(0x69, 0x75)))
_MAX_VALUES = 1000
_PAGE_BITS = 16


class FunctionType(NamedTuple):
    params: tuple[ValueType, ...]
    results: tuple[ValueType, ...]


class Limits(NamedTuple):
    minimum: int
    maximum: int | None
    shared: bool
    is_64_bit: bool
    # Of a memory.
    page_bytes: int = 1 << _PAGE_BITS


class TableType(NamedTuple):
    element: ValueType
    limits: Limits


class GlobalType(NamedTuple):
    value: ValueType
    mutable: bool


def read_value_type(reader: Reader) -> ValueType:
    start = reader.position
    code = reader.byte()
    if code in (REF_NULL, REF):
        reader.signed(33)
    elif code not in ONE_BYTE_TYPES:
        reader.fail(f"unknown value type 0x{code:02x}", start)
    return reader.data[start : reader.position]


def read_limits(reader: Reader) -> Limits:
    # Flag bits: 1 has a maximum, 2 shared, 4 64-bit, 8 a page size follows.
    flags = reader.byte()
    if flags > 0x0F:
        reader.fail(f"unknown limits flags 0x{flags:02x}", reader.position - 1)
    minimum = reader.unsigned(64)
    maximum = reader.unsigned(64) if flags & 1 else None
    page_bits = min(reader.unsigned(), _PAGE_BITS) if flags & 8 else _PAGE_BITS
    return Limits(minimum, maximum, bool(flags & 2), bool(flags & 4), 1 << page_bits)


def read_table_type(reader: Reader) -> TableType:
    return TableType(read_value_type(reader), read_limits(reader))


def read_global_type(reader: Reader) -> GlobalType:
    return GlobalType(read_value_type(reader), bool(reader.byte() & 1))


def read_type_group(reader: Reader) -> list[FunctionType | None]:
    """One entry of the type section. Each type in it takes an index; structs and arrays are None."""
    if reader.peek() != _RECURSION_GROUP:
        return [_read_subtype(reader)]
    reader.byte()
    return reader.vector(_read_subtype)


def _read_subtype(reader: Reader) -> FunctionType | None:
    form = reader.byte()
    if form in _SUBTYPES:
        reader.vector(Reader.unsigned)
        form = reader.byte()
    if form == FUNCTION_TYPE:
        params = reader.vector(read_value_type, _MAX_VALUES)
        return FunctionType(tuple(params), tuple(reader.vector(read_value_type, _MAX_VALUES)))
    if form == _STRUCT_TYPE:
        reader.vector(_skip_field)
    elif form == _ARRAY_TYPE:
        _skip_field(reader)
    else:
        reader.fail(f"unknown type form 0x{form:02x}", reader.position - 1)
    return None


def _skip_field(reader: Reader) -> None:
    if reader.peek() in _PACKED_TYPES:
        reader.byte()
    else:
        read_value_type(reader)
    reader.byte()
