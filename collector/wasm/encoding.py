"""Writes the primitive values of the binary format."""

from collections.abc import Sequence


def unsigned(value: int) -> bytes:
    if value < 0x80:
        return bytes((value,))
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def signed(value: int) -> bytes:
    encoded = bytearray()
    while not -0x40 <= value < 0x40:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value & 0x7F)
    return bytes(encoded)


def sized(payload: bytes) -> bytes:
    return unsigned(len(payload)) + payload


def name(text: str) -> bytes:
    return sized(text.encode(errors="replace"))


def vector(items: Sequence[bytes]) -> bytes:
    return unsigned(len(items)) + b"".join(items)


def section(section_id: int, payload: bytes) -> bytes:
    return bytes((section_id,)) + sized(payload)


def custom_section(title: str, payload: bytes) -> bytes:
    return section(0, name(title) + payload)
