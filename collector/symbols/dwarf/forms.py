"""The DWARF sections of a module, and the encodings (forms) of attribute values."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from collector.wasm.module import WasmModule
from collector.wasm.reader import Reader


class Form(IntEnum):
    ADDR = 0x01
    STRING = 0x08
    DATA1 = 0x0B
    SDATA = 0x0D
    STRP = 0x0E
    REF_ADDR = 0x10
    INDIRECT = 0x16
    LINE_STRP = 0x1F
    IMPLICIT_CONST = 0x21


# data, flag, ref, strx and addrx of a fixed width; flag_present and implicit_const have none.
_WIDTHS = {
    **dict.fromkeys((0x19, 0x21), 0),
    **dict.fromkeys((0x0B, 0x0C, 0x11, 0x25, 0x29), 1),
    **dict.fromkeys((0x05, 0x12, 0x26, 0x2A), 2),
    **dict.fromkeys((0x27, 0x2B), 3),
    **dict.fromkeys((0x06, 0x13, 0x1C, 0x28, 0x2C), 4),
    **dict.fromkeys((0x07, 0x14, 0x20, 0x24), 8),
    0x1E: 16,
}
_SECTION_OFFSETS = (0x0E, 0x10, 0x17, 0x1D, 0x1F, 0x1F20, 0x1F21)
LEB_FORMS = frozenset((0x0D, 0x0F, 0x15, 0x1A, 0x1B, 0x22, 0x23, 0x1F01, 0x1F02))
# Blocks, by the width of their length; 0 where that is a LEB128.
BLOCK_FORMS = {0x0A: 1, 0x03: 2, 0x04: 4, 0x09: 0, 0x18: 0}
STRING_INDEX_FORMS = frozenset((0x1A, 0x25, 0x26, 0x27, 0x28))
ADDRESS_INDEX_FORMS = frozenset((0x1B, 0x29, 0x2A, 0x2B, 0x2C, 0x1F01))
UNIT_REFERENCE_FORMS = frozenset((0x11, 0x12, 0x13, 0x14, 0x15))
_LONG_LENGTH = 0xFFFFFFFF


class Sections:
    def __init__(self, module: WasmModule) -> None:
        self.module = module
        self._by_name = {each.name: each for each in module.sections if each.name.startswith(".debug_")}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def reader(self, name: str, offset: int = 0) -> Reader:
        section = self._by_name.get(name)
        if section is None:
            Reader(self.module.data, self.module.file).fail(
                f"the DWARF needs a {name} section, but the file ends", len(self.module.data)
            )
        reader = self.module.reader(section)
        if offset > section.end - section.start:
            reader.fail(f"the DWARF points past the end of {name}", section.end)
        reader.position += offset
        return reader


@dataclass(frozen=True)
class Encoding:
    version: int
    address_size: int
    offset_size: int

    @cached_property
    def widths(self) -> dict[int, int]:
        widths = _WIDTHS | dict.fromkeys(_SECTION_OFFSETS, self.offset_size) | {Form.ADDR: self.address_size}
        return widths | ({Form.REF_ADDR: self.address_size} if self.version == 2 else {})

    def read(self, reader: Reader, form: int) -> int:
        """The number that the form holds. For a string or a block, its position."""
        if form == Form.INDIRECT:
            form = reader.unsigned()
        if (width := self.widths.get(form)) is not None:
            return read_fixed(reader, width)
        if form in LEB_FORMS:
            return reader.signed(70) if form == Form.SDATA else reader.unsigned(70)
        if form == Form.STRING:
            position = reader.position
            read_text(reader)
            return position
        if form not in BLOCK_FORMS:
            reader.fail(f"the DWARF has the unknown form 0x{form:x}")
        return reader.skip(read_fixed(reader, BLOCK_FORMS[form]) if BLOCK_FORMS[form] else reader.unsigned())


def read_fixed(reader: Reader, width: int) -> int:
    return int.from_bytes(reader.take(width, "a DWARF value"), "little")


def read_text(reader: Reader) -> str:
    end = reader.data.find(0, reader.position, reader.end)
    if end < 0:
        reader.fail("a DWARF string has no end")
    return reader.take(end + 1 - reader.position)[:-1].decode(errors="replace")


def read_string_form(sections: Sections, form: int, value: int) -> str | None:
    if form == Form.STRING:
        return read_text(Reader(sections.module.data, sections.module.file, value))
    if form in (Form.STRP, Form.LINE_STRP):
        return read_text(sections.reader(".debug_str" if form == Form.STRP else ".debug_line_str", value))
    return None


def read_unit_start(reader: Reader) -> tuple[Reader, int, int]:
    """Every unit opens with its length and version. Returns its contents, version and offset size."""
    length, offset_size = read_fixed(reader, 4), 4
    if length == _LONG_LENGTH:
        length, offset_size = read_fixed(reader, 8), 8
    contents = Reader(reader.data, reader.file, reader.skip(length, "a DWARF unit"), reader.position)
    version = read_fixed(contents, 2)
    if not 2 <= version <= 5:
        contents.fail(f"the DWARF has the unknown version {version}", contents.position - 2)
    return contents, version, offset_size
