"""Protocol buffer fields as bytes. The protobuf library cannot stream, nor encode a column at a time."""

import struct
from functools import cache

import numpy as np
from numpy.typing import NDArray

from collector.model.tree import Ints

# A field is the varint `number << 3 | type`, then its value. A varint holds 7 bits per byte, lowest
# first, with the top bit set on all bytes but the last.
VARINT, _FIXED_64, SIZED = 0, 1, 2
_MORE = 0x80

Value = int | float | str | bytes


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    encoded = bytearray()
    while value >= _MORE:
        encoded.append(value & 0x7F | _MORE)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


@cache
def tag(number: int, wire_type: int) -> bytes:
    return varint(number << 3 | wire_type)


def field(number: int, value: Value) -> bytes:
    """Bytes are a nested message or a packed list."""
    if isinstance(value, int):
        return tag(number, VARINT) + varint(value)
    if isinstance(value, float):
        return tag(number, _FIXED_64) + struct.pack("<d", value)
    payload = value.encode(errors="replace") if isinstance(value, str) else value
    return tag(number, SIZED) + varint(len(payload)) + payload


def message(**fields: tuple[int, Value]) -> bytes:
    """Each keyword is a field's name in the schema, given its number and its value."""
    return b"".join([field(number, value) for number, value in fields.values()])


def varint_rows(values: Ints) -> NDArray[np.uint8]:
    """A row per non-negative value. Shorter varints are padded with zero bits, which readers accept."""
    width = len(varint(int(values.max(initial=0))))
    rows = np.empty((len(values), width), np.uint8)
    for place in range(width):
        rows[:, place] = (values >> 7 * place).astype(np.uint8) | _MORE
    rows[:, -1] &= 0x7F
    return rows
