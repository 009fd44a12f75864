"""One unit's table in `.debug_line`: its file names, and the program that maps addresses to lines."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from collector.symbols.dwarf.forms import (
    Encoding,
    Sections,
    read_fixed,
    read_string_form,
    read_text,
    read_unit_start,
)
from collector.wasm.reader import Reader

_PATH, _DIRECTORY_INDEX = 1, 2
_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE = range(5)
_CONST_ADD_PC, _FIXED_ADVANCE_PC = 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_SET_ADDRESS_BYTES = re.compile(rb"\x00(?=[\x05\x09]\x02(....))", re.DOTALL)
_ABSOLUTE = re.compile(r"/|\\\\|[A-Za-z]:[\\/]|\w+://")
# The linker moves the rows of the code that it discards to address 0, or to the top of the address space.
_FIRST_CODE_ADDRESS = 2
_DISCARDED_ADDRESS = 0xFFFFFFF0


class Row(NamedTuple):
    address: int
    file: int
    # 0 where the code has no line.
    line: int


class LineTable:
    def __init__(self, sections: Sections, offset: int, directory: str) -> None:
        self._sections = sections
        reader, version, offset_size = read_unit_start(sections.reader(".debug_line", offset))
        address_size = reader.take(2)[0] if version == 5 else 4
        header_size = read_fixed(reader, offset_size)
        header = Reader(reader.data, reader.file, reader.skip(header_size, "a line table"), reader.position)
        self._program = reader
        self._step = header.byte()
        header.skip(2 if version >= 4 else 1)
        self._line_base = int.from_bytes(header.take(1), signed=True)
        self._line_range, self._opcode_base = header.byte(), header.byte()
        if not self._line_range or not self._opcode_base:
            header.fail("a line table has a range of 0", header.position - 2)
        self._operand_counts = header.take(self._opcode_base - 1)
        if version == 5:
            encoding = Encoding(version, address_size, offset_size)
            self._directories = [path for path, _ in self._read_paths(header, encoding)]
            self._files = self._read_paths(header, encoding)
        else:
            self._directories = ["", *iter(lambda: read_text(header), "")]
            self._files = [("", 0)]
            while name := read_text(header):
                self._files.append((name, header.unsigned()))
                header.unsigned(64)
                header.unsigned(64)
        self._directory = directory

    def file(self, number: int) -> str | None:
        if not 0 <= number < len(self._files) or not self._files[number][0]:
            return None
        path, directory = self._files[number]
        parents = self._directories[directory : directory + 1]
        if directory or not any(parents):
            parents.append(self._directory)
        for parent in parents:
            if parent and not _ABSOLUTE.match(path):
                path = f"{parent}/{path}"
        return path if "://" in path else posixpath.normpath(path)

    def address_hints(self) -> list[int]:
        """The addresses that the program sets, and a few that only look so. Far quicker than running it."""
        program = self._program
        found = _SET_ADDRESS_BYTES.findall(program.data, program.position, program.end)
        return [int.from_bytes(address, "little") for address in found]

    @cached_property
    def rows(self) -> list[Row]:
        """By address."""
        reader = Reader(self._program.data, self._program.file, self._program.position, self._program.end)
        rows: list[Row] = []
        sequence: list[Row] = []
        address, file, line = 0, 1, 1
        while not reader.at_end:
            opcode = reader.byte()
            if opcode >= self._opcode_base:
                advance, line_step = divmod(opcode - self._opcode_base, self._line_range)
                address += advance * self._step
                line += self._line_base + line_step
                sequence.append(Row(address, file, line))
            elif opcode == _EXTENDED:
                operands = reader.sized("a line table operation")
                operation = operands.byte()
                if operation == _SET_ADDRESS:
                    address = read_fixed(operands, min(operands.end - operands.position, 8))
                elif operation == _END_SEQUENCE:
                    if sequence and _FIRST_CODE_ADDRESS <= sequence[0].address < _DISCARDED_ADDRESS:
                        rows += [row for row in sequence if row.address < address]
                    sequence, address, file, line = [], 0, 1, 1
            elif opcode == _COPY:
                sequence.append(Row(address, file, line))
            elif opcode == _ADVANCE_PC:
                address += reader.unsigned(64) * self._step
            elif opcode == _ADVANCE_LINE:
                line += reader.signed(64)
            elif opcode == _SET_FILE:
                file = reader.unsigned()
            elif opcode == _CONST_ADD_PC:
                address += (255 - self._opcode_base) // self._line_range * self._step
            elif opcode == _FIXED_ADVANCE_PC:
                address += read_fixed(reader, 2)
            else:
                for _ in range(self._operand_counts[opcode - 1]):
                    reader.unsigned(64)
        return sorted(rows, key=lambda row: row.address)

    def _read_paths(self, header: Reader, encoding: Encoding) -> list[tuple[str, int]]:
        """DWARF 5: a list of (content, form) pairs, then the entries that each hold those."""
        layout = [(header.unsigned(), header.unsigned()) for _ in range(header.byte())]
        paths = []
        for _ in range(header.count()):
            values = {content: (form, encoding.read(header, form)) for content, form in layout}
            path = read_string_form(self._sections, *values[_PATH]) if _PATH in values else None
            paths.append((path or "", values.get(_DIRECTORY_INDEX, (0, 0))[1]))
        return paths
