"""Finds the functions in `.debug_info`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from collector.symbols.dwarf.forms import (
    ADDRESS_INDEX_FORMS,
    BLOCK_FORMS,
    LEB_FORMS,
    STRING_INDEX_FORMS,
    UNIT_REFERENCE_FORMS,
    Encoding,
    Form,
    Sections,
    read_fixed,
    read_string_form,
    read_unit_start,
)
from collector.wasm.reader import Reader

_SUBPROGRAM = 0x2E
# DWARF 5 unit types, and the bytes that each adds to the header. Type units are skipped.
_UNIT_HEADER_EXTRA = {0x01: 0, 0x03: 0, 0x04: 8}
_MOST_REFERENCES = 8
_MOST_ATTRIBUTES = 200
_SHORT_LENGTH_FORMS = frozenset(form for form, width in BLOCK_FORMS.items() if width <= 1)
_encoding = cache(Encoding)


class Attribute(IntEnum):
    NAME = 0x03
    STMT_LIST = 0x10
    LOW_PC = 0x11
    HIGH_PC = 0x12
    COMP_DIR = 0x1B
    ABSTRACT_ORIGIN = 0x31
    DECL_FILE = 0x3A
    DECL_LINE = 0x3B
    SPECIFICATION = 0x47
    LINKAGE_NAME = 0x6E
    STR_OFFSETS_BASE = 0x72
    ADDR_BASE = 0x73
    MIPS_LINKAGE_NAME = 0x2007


class Value(NamedTuple):
    unit: Unit
    form: int
    number: int


Entry = dict[int, Value]


class _Abbreviation(NamedTuple):
    # (attribute, form, implicit constant)
    attributes: list[tuple[int, int, int]]
    is_function: bool
    # How to step over an entry: (fixed bytes, then a form of variable width), and the fixed bytes left.
    steps: list[tuple[int, int]]
    tail: int


class Unit:
    def __init__(
        self,
        sections: Sections,
        start: int,
        contents: Reader,
        encoding: Encoding,
        abbreviations: dict[int, _Abbreviation],
    ) -> None:
        self.sections = sections
        self.start = start
        self.encoding = encoding
        self._contents = contents
        self._abbreviations = abbreviations
        self.root = {} if contents.at_end else self.entry_at(contents.position)

    def entry_at(self, position: int) -> Entry:
        return self._read_entry(self._reader_at(position))

    def functions(self) -> Iterator[tuple[int, Entry]]:
        """Each function that has code, with its address. It steps over all entries, so it is kept tight."""
        reader = self._reader_at(self._contents.position)
        data, position, end = reader.data, reader.position, reader.end
        skippable = {code: each for code, each in self._abbreviations.items() if not each.is_function}
        sizes = [0] * 256
        sizes[0] = 1
        for code, each in skippable.items():
            if code < 0x80 and not each.steps:
                sizes[code] = 1 + each.tail
        while position < end:
            code = data[position]
            if size := sizes[code]:
                position += size
            elif code < 0x80 and code in skippable:
                _, _, steps, tail = skippable[code]
                position += 1
                for fixed, form in steps:
                    position += fixed
                    if position < end and data[position] < 0x80 and form in _SHORT_LENGTH_FORMS:
                        position += 1 + data[position]
                    elif position < end and data[position] < 0x80 and form in LEB_FORMS:
                        position += 1
                    else:
                        reader.position = position
                        self.encoding.read(reader, form)
                        position = reader.position
                position += tail
            else:
                reader.position = position
                abbreviation = self._abbreviations.get(reader.unsigned())
                reader.position = position
                entry = self._read_entry(reader)
                position = reader.position
                if abbreviation and abbreviation.is_function:
                    yield self.address(entry[Attribute.LOW_PC]), entry
        if position > end:
            reader.fail("a DWARF entry is cut short", end)

    def address(self, value: Value) -> int:
        if value.form not in ADDRESS_INDEX_FORMS:
            return value.number
        return self._table_item(".debug_addr", Attribute.ADDR_BASE, value.number, self.encoding.address_size)

    def string(self, value: Value | None) -> str | None:
        if value is None:
            return None
        if value.form not in STRING_INDEX_FORMS:
            return read_string_form(self.sections, value.form, value.number)
        width = self.encoding.offset_size
        offset = self._table_item(".debug_str_offsets", Attribute.STR_OFFSETS_BASE, value.number, width)
        return read_string_form(self.sections, Form.STRP, offset)

    def _table_item(self, section: str, base: Attribute, index: int, width: int) -> int:
        start = self.root[base].number if base in self.root else 0
        return read_fixed(self.sections.reader(section, start + index * width), width)

    def _reader_at(self, position: int) -> Reader:
        return Reader(self._contents.data, self._contents.file, position, self._contents.end)

    def _read_entry(self, reader: Reader) -> Entry:
        position = reader.position
        code = reader.unsigned()
        if code not in self._abbreviations:
            if code:
                reader.fail(f"a DWARF entry has the unknown abbreviation {code}", position)
            return {}
        read = self.encoding.read
        return {
            attribute: Value(self, form, constant if form == Form.IMPLICIT_CONST else read(reader, form))
            for attribute, form, constant in self._abbreviations[code].attributes
        }


class DebugInfo:
    def __init__(self, sections: Sections) -> None:
        self.units: list[Unit] = []
        reader = sections.reader(".debug_info")
        self._start = reader.position
        tables: dict[tuple[int, Encoding], dict[int, _Abbreviation]] = {}
        while not reader.at_end:
            start = reader.position
            contents, version, offset_size = read_unit_start(reader)
            if version == 5:
                extra, address_size = _UNIT_HEADER_EXTRA.get(contents.byte()), contents.byte()
                if extra is None:
                    continue
                table = read_fixed(contents, offset_size)
                contents.skip(extra)
            else:
                table, address_size = read_fixed(contents, offset_size), contents.byte()
            if address_size not in (4, 8):
                contents.fail(f"a DWARF unit has addresses of {address_size} bytes", start)
            encoding = _encoding(version, address_size, offset_size)
            if (table, encoding) not in tables:
                tables[table, encoding] = _read_abbreviations(
                    sections.reader(".debug_abbrev", table), encoding
                )
            self.units.append(Unit(sections, start, contents, encoding, tables[table, encoding]))
        self._unit_starts = [unit.start for unit in self.units]

    def completed(self, entry: Entry) -> Entry:
        """With what it inherits from its declaration, or from the inline function that it is a copy of."""
        merged = dict(entry)
        for _ in range(_MOST_REFERENCES):
            link = entry.get(Attribute.ABSTRACT_ORIGIN) or entry.get(Attribute.SPECIFICATION)
            if link and link.form in UNIT_REFERENCE_FORMS:
                entry = link.unit.entry_at(link.unit.start + link.number)
            elif link and link.form == Form.REF_ADDR:
                position = self._start + link.number
                entry = self.units[bisect_right(self._unit_starts, position) - 1].entry_at(position)
            else:
                break
            merged = entry | merged
        return merged


def _read_abbreviations(reader: Reader, encoding: Encoding) -> dict[int, _Abbreviation]:
    """Layout: code, tag, has-children byte, then (attribute, form) pairs up to (0, 0). Code 0 ends it."""
    table = {}
    widths = encoding.widths
    while not reader.at_end and (code := reader.unsigned()):
        tag = reader.unsigned()
        reader.byte()
        attributes, steps, fixed = [], [], 0
        has_code = False
        while True:
            attribute, form = reader.unsigned(), reader.unsigned()
            if not attribute and not form:
                break
            attributes.append((attribute, form, reader.signed(70) if form == Form.IMPLICIT_CONST else 0))
            if len(attributes) > _MOST_ATTRIBUTES:
                reader.fail("a DWARF abbreviation has no end")
            has_code |= attribute == Attribute.LOW_PC
            if form in widths:
                fixed += widths[form]
            else:
                steps.append((fixed, form))
                fixed = 0
        table[code] = _Abbreviation(attributes, has_code and tag == _SUBPROGRAM, steps, fixed)
    return table
