"""The tables of an assembly (ECMA-335, II.22 and II.24), up to the last that is read. Rows count from 1."""

import struct
import uuid
from enum import IntEnum
from itertools import accumulate

import numpy as np

from collector.errors import CollectorError

# "BSJB" and version 1.1. A search finds it in a DLL and in its Webcil form alike.
_ROOT = b"BSJB\x01\x00\x01\x00\x00\x00\x00\x00"
_TABLE_COUNT = 64
_GUID_SIZE = 16


class MetadataError(CollectorError):
    """The message says what is wrong, as a clause."""


class Table(IntEnum):
    MODULE = 0x00
    TYPE_REF = 0x01
    TYPE_DEF = 0x02
    METHOD_DEF = 0x06
    MEMBER_REF = 0x0A
    CUSTOM_ATTRIBUTE = 0x0C
    TYPE_SPEC = 0x1B
    ASSEMBLY = 0x20
    NESTED_CLASS = 0x29
    GENERIC_PARAM = 0x2A
    METHOD_SPEC = 0x2B


# A column is a width in bytes, an index into a heap, or an index into one of some tables, given in hex.
_Column = int | str | bytes
_S, _G, _B = _HEAPS = "string", "guid", "blob"
_one_of = bytes.fromhex
_TYPE, _METHOD, _IMPLEMENTATION = _one_of("02 01 1b"), _one_of("06 0a"), _one_of("26 23 27")
_ATTRIBUTED = _one_of("06 04 01 02 08 09 0a 00 0e 17 14 11 1a 1b 20 23 26 27 28 2a 2c 2b")
_COLUMNS: dict[int, tuple[_Column, ...]] = {
    0x00: (2, _S, _G, _G, _G),
    0x01: (_one_of("00 1a 23 01"), _S, _S),
    0x02: (4, _S, _S, _TYPE, _one_of("04"), _one_of("06")),
    0x04: (2, _S, _B),
    0x06: (4, 2, 2, _S, _B, _one_of("08")),
    0x08: (2, 2, _S),
    0x09: (_one_of("02"), _TYPE),
    0x0A: (_one_of("02 01 1a 06 1b"), _S, _B),
    0x0B: (2, _one_of("04 08 17"), _B),
    0x0C: (_ATTRIBUTED, _one_of("3f 3f 06 0a 3f"), _B),
    0x0D: (_one_of("04 08"), _B),
    0x0E: (2, _one_of("02 06 20"), _B),
    0x0F: (2, 4, _one_of("02")),
    0x10: (4, _one_of("04")),
    0x11: (_B,),
    0x12: (_one_of("02"), _one_of("14")),
    0x14: (2, _S, _TYPE),
    0x15: (_one_of("02"), _one_of("17")),
    0x17: (2, _S, _B),
    0x18: (2, _one_of("06"), _one_of("14 17")),
    0x19: (_one_of("02"), _METHOD, _METHOD),
    0x1A: (_S,),
    0x1B: (_B,),
    0x1C: (2, _one_of("04 06"), _S, _one_of("1a")),
    0x1D: (4, _one_of("04")),
    0x20: (4, 2, 2, 2, 2, 4, _B, _S, _S),
    0x23: (2, 2, 2, 2, 4, _B, _S, _S, _B),
    0x26: (4, _S, _B),
    0x27: (4, 4, _S, _S, _IMPLEMENTATION),
    0x28: (4, 4, _S, _IMPLEMENTATION),
    0x29: (_one_of("02"), _one_of("02")),
    0x2A: (2, 2, _one_of("02 06"), _S),
    0x2B: (_METHOD, _B),
}


class Blob:
    """A cursor over a signature, or over the references that Mono's compiler writes in the same way."""

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if start < 0 or self.position > len(self.data):
            raise MetadataError("a signature ends early")
        return self.data[start : self.position]

    def byte(self) -> int:
        return self.take(1)[0]

    def compressed(self) -> int:
        """One, two or four bytes, big-endian; the top bits say how many. Mono adds a form of five."""
        first = self.byte()
        if first < 0x80:
            return first
        if first < 0xC0:
            return (first & 0x3F) << 8 | self.byte()
        if first == 0xFF:
            return int.from_bytes(self.take(4))
        return (first & 0x1F) << 24 | int.from_bytes(self.take(3))

    def skip_bounds(self) -> None:
        """An array type ends with a counted list of sizes, and one of lower bounds."""
        for _ in range(2):
            for _ in range(self.compressed()):
                self.compressed()


class Metadata:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._counts = [0] * _TABLE_COUNT
        self._tables: dict[int, np.ndarray] = {}
        self._columns: dict[tuple[int, int], list[int]] = {}
        try:
            streams = _streams(data)
            self._strings, self._guids, self._blobs = (
                streams[name] for name in ("#Strings", "#GUID", "#Blob")
            )
            self._find_tables(streams["#~"])
        except (struct.error, ValueError, KeyError, IndexError) as error:
            raise MetadataError("its metadata is missing, cut off or in an unusual form") from error

    @property
    def guid(self) -> str:
        """Of this very build of the assembly, as Mono spells it."""
        at = self._guids + _GUID_SIZE * (self.cell(Table.MODULE, 1, 2) - 1)
        return str(uuid.UUID(bytes_le=Blob(self._data, at).take(_GUID_SIZE))).upper()

    def rows(self, table: int) -> int:
        return self._counts[table]

    def column(self, table: int, column: int) -> list[int]:
        if (table, column) not in self._columns:
            rows = self._tables.get(table)
            self._columns[table, column] = [] if rows is None else rows[f"f{column}"].tolist()
        return self._columns[table, column]

    def cell(self, table: int, row: int, column: int) -> int:
        if not 1 <= row <= self._counts[table]:
            raise MetadataError(f"table {table} has no row {row}")
        return self.column(table, column)[row - 1]

    def text(self, table: int, row: int, column: int) -> str:
        start = self._strings + self.cell(table, row, column)
        return self._data[start : max(self._data.find(0, start), 0)].decode(errors="replace")

    def blob(self, table: int, row: int, column: int) -> Blob:
        heap = Blob(self._data, self._blobs + self.cell(table, row, column))
        return Blob(heap.take(heap.compressed()))

    def _find_tables(self, stream: int) -> None:
        wide_heaps, present = struct.unpack_from("<6xBxQ", self._data, stream)
        tables = [table for table in range(_TABLE_COUNT) if present >> table & 1]
        counts = struct.unpack_from(f"<{len(tables)}I", self._data, stream + 24)
        for table, count in zip(tables, counts, strict=True):
            self._counts[table] = count
        read = [table for table in tables if table <= Table.METHOD_SPEC and self._counts[table]]
        rows = [np.dtype([("", f"<u{self._width(each, wide_heaps)}") for each in _COLUMNS[t]]) for t in read]
        sizes = (row.itemsize * self._counts[table] for table, row in zip(read, rows, strict=True))
        starts = accumulate(sizes, initial=stream + 24 + 4 * len(tables))
        for table, row, start in zip(read, rows, starts, strict=False):
            self._tables[table] = np.frombuffer(self._data, row, self._counts[table], start)

    def _width(self, column: _Column, wide_heaps: int) -> int:
        if isinstance(column, int):
            return column
        if isinstance(column, str):
            return 4 if wide_heaps >> _HEAPS.index(column) & 1 else 2
        limit = 1 << (16 - (len(column) - 1).bit_length())
        return 4 if any(self._counts[table] >= limit for table in column) else 2


def _streams(data: bytes) -> dict[str, int]:
    """After a version string come flags and a count, and then each stream's offset, size and padded name."""
    root = data.index(_ROOT)
    at = root + 20 + struct.unpack_from("<I", data, root + 12)[0]
    streams = {}
    for _ in range(struct.unpack_from("<H", data, at - 2)[0]):
        name = data[at + 8 : data.index(0, at + 8, at + 40)]
        streams[name.decode()] = root + struct.unpack_from("<I", data, at)[0]
        at += 8 + ((len(name) + 4) & ~3)
    return streams
