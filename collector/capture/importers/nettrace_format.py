"""The events in a `.nettrace` file of format 4 or 5, which is what .NET's EventPipe writes.

NetTraceFormat.md in microsoft/perfview is the specification. Whatever is wrong raises ValueError.
"""

from __future__ import annotations

import struct
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from collector.capture.importers.importer import UnusableError

MAGIC = b"Nettrace"
# A provider's name and the number of one of its events.
Kind = tuple[str, int]

_SERIALIZATION = b"\x14\0\0\0!FastSerialization.1"
_NULL, _BEGIN, _END = b"\x01", b"\x05", b"\x06"
_NEWEST_READER = {"Trace": 5, "EventBlock": 2, "MetadataBlock": 2, "StackBlock": 2, "SPBlock": 2}
_NEWER = "Have the runtime write it, with DOTNET_EnableEventPipe=1, or upgrade wasmscope."
# Which fields a compressed event header has.
_KIND, _SEQUENCE, _THREAD, _STACK, _ACTIVITY, _RELATED_ACTIVITY, _SIZE = 1, 2, 4, 8, 16, 32, 128
_GUID_BYTES = 16
_U32, _U64 = (1 << 32) - 1, (1 << 64) - 1


class Cursor:
    def __init__(self, data: bytes, *, shortfall: str = "a record is shorter than its fields") -> None:
        self.data = data
        self.at = 0
        self._shortfall = shortfall

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self.data) - self.at:
            raise ValueError(self._shortfall)
        self.at += count
        return self.data[self.at - count : self.at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def varint(self) -> int:
        value = shift = 0
        for byte in self.data[self.at : self.at + 10]:
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                self.at += shift // 7
                return value
        raise ValueError("a number has no end")

    def text(self) -> str:
        """UTF-16, up to a zero."""
        end = self.data.find(b"\0\0", self.at)
        while end >= 0 and (end - self.at) % 2:
            end = self.data.find(b"\0\0", end + 1)
        return self.take(end + 2 - self.at if end >= 0 else -1)[:-2].decode("utf-16-le", "replace")

    def expect(self, tag: bytes) -> None:
        if self.take(len(tag)) != tag:
            raise ValueError(f"it is damaged at byte {self.at - len(tag):,}")


class TraceEvent(NamedTuple):
    kind: Kind
    thread: int
    # In ticks since the trace began.
    time: int
    # Addresses of `pointer_bytes` each, innermost first.
    stack: bytes
    payload: bytes


@dataclass
class _Header:
    """A compressed one holds only what differs from the one before."""

    kind: int = 0
    sequence: int = 0
    writer: int = 0
    thread: int = 0
    stack: int = 0
    time: int = 0
    size: int = 0


class Trace:
    def __init__(self, data: bytes) -> None:
        """Walks over all blocks, so that a cut-off file is known before its events are read."""
        file = Cursor(data, shortfall="it is cut off")
        file.expect(MAGIC)
        if data[file.at : file.at + 4] == bytes(4) and len(data) >= file.at + 8:
            raise UnusableError(
                f"is of format {file.unpack('<4xI')[0]}, and only 4 and 5 can be read. {_NEWER}"
            )
        file.expect(_SERIALIZATION)
        if _object_type(file) != "Trace":
            raise ValueError("it does not begin with a trace")
        *clock, self._first_tick, self.ticks_per_second, self.pointer_bytes = file.unpack("<2H2x5HQQI12x")
        file.expect(_END)
        if self.pointer_bytes not in (4, 8) or not self.ticks_per_second:
            raise ValueError("its header is damaged")
        self.started_at = datetime(*clock[:6], tzinfo=UTC).timestamp() + clock[6] / 1000  # type: ignore[misc]
        # Events that the runtime had no room for. Known once all have been read.
        self.lost_events = 0
        self._sequences: dict[int, int] = {}
        self._blocks: list[tuple[str, bytes]] = []
        while data[file.at : file.at + 1] != _NULL:
            name, (size,) = _object_type(file), file.unpack("<I")
            file.take(-file.at % 4)
            self._blocks.append((name, file.take(size)))
            file.expect(_END)

    def events(self, wanted: Container[Kind]) -> Iterator[TraceEvent]:
        kinds: dict[int, Kind] = {}
        stacks: dict[int, bytes] = {}
        for name, data in self._blocks:
            block = Cursor(data)
            if name == "MetadataBlock":
                for _, payload in _records(block):
                    fields = Cursor(payload)
                    (number,), kind = fields.unpack("<I"), (fields.text(), fields.unpack("<I")[0])
                    kinds[number] = kind
            elif name == "StackBlock":
                first, count = block.unpack("<II")
                for number in range(first, first + count):
                    stacks[number] = block.take(block.unpack("<I")[0])
            elif name == "SPBlock":
                stacks.clear()
                for _ in range(block.unpack("<8xI")[0]):
                    writer, sequence = block.unpack("<QI")
                    self._note_sequence(writer, sequence, received=0)
            elif name == "EventBlock":
                for header, payload in _records(block):
                    self._note_sequence(header.writer, header.sequence, received=1)
                    if (kind := kinds.get(header.kind, ("", 0))) in wanted:
                        stack = stacks.get(header.stack, b"")
                        yield TraceEvent(kind, header.thread, header.time - self._first_tick, stack, payload)

    def _note_sequence(self, writer: int, sequence: int, received: int) -> None:
        last = self._sequences.get(writer, 0)
        self.lost_events += max(0, sequence - last - received)
        self._sequences[writer] = sequence if received else max(last, sequence)


def _object_type(file: Cursor) -> str:
    file.expect(_BEGIN + _BEGIN + _NULL)
    oldest_reader, length = file.unpack("<4xII")
    name = file.take(min(length, 64)).decode(errors="replace")
    file.expect(_END)
    if oldest_reader > _NEWEST_READER.get(name, oldest_reader):
        raise UnusableError(f"has a {name} of version {oldest_reader}, which is too new to read. {_NEWER}")
    return name


def _records(block: Cursor) -> Iterator[tuple[_Header, bytes]]:
    """The header is one object, changed for each."""
    header_size, flags = block.unpack("<HH")
    block.take(header_size - block.at)
    header, is_compressed = _Header(), flags & 1
    while block.at < len(block.data):
        (_read_compressed if is_compressed else _read_plain)(block, header)
        yield header, block.take(header.size)
        if not is_compressed:
            block.at += -block.at % 4


def _read_plain(block: Cursor, header: _Header) -> None:
    kind, header.sequence, header.thread, header.writer, header.stack, header.time, header.size = (
        block.unpack("<4xIIQQ4xIQ32xI")
    )
    # Its top bit is a flag.
    header.kind = kind & _U32 >> 1


def _read_compressed(block: Cursor, header: _Header) -> None:
    (flags,) = block.take(1)
    if flags & _KIND:
        header.kind = block.varint()
    if flags & _SEQUENCE:
        header.sequence += block.varint()
        header.writer, _processor = block.varint(), block.varint()
    header.sequence = (header.sequence + bool(header.kind)) & _U32
    if flags & _THREAD:
        header.thread = block.varint()
    if flags & _STACK:
        header.stack = block.varint()
    header.time = (header.time + block.varint()) & _U64
    block.at += _GUID_BYTES * (bool(flags & _ACTIVITY) + bool(flags & _RELATED_ACTIVITY))
    if flags & _SIZE:
        header.size = block.varint()
