"""Reads the primitive values of the binary format, and says where the bytes stop making sense."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn, TypeVar

from collector.errors import CollectorError

T = TypeVar("T")


class MalformedModuleError(CollectorError):
    def __init__(self, file: str, position: int, problem: str) -> None:
        super().__init__(
            f"{file}: {problem} at byte {position} (0x{position:x}). Check that the file is a complete, "
            "uncompressed WebAssembly module, and download or build it again if not."
        )
        self.file = file
        self.position = position
        self.problem = problem


class Reader:
    """A cursor over `data[position:end]`. Positions are always offsets into the whole of `data`."""

    __slots__ = ("data", "end", "file", "position")

    def __init__(self, data: bytes, file: str, position: int = 0, end: int | None = None) -> None:
        self.data = data
        self.file = file
        self.position = position
        self.end = len(data) if end is None else end

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        raise MalformedModuleError(self.file, self.position if position is None else position, problem)

    @property
    def at_end(self) -> bool:
        return self.position >= self.end

    def expect_end(self, what: str) -> None:
        if not self.at_end:
            self.fail(f"{what} has {self.end - self.position} bytes too many")

    def peek(self) -> int:
        if self.position >= self.end:
            self.fail("the data ends too early")
        return self.data[self.position]

    def byte(self) -> int:
        position = self.position
        if position >= self.end:
            self.fail("the data ends too early")
        self.position = position + 1
        return self.data[position]

    def skip(self, size: int, what: str = "a value") -> int:
        """Returns where the skipped bytes start."""
        start = self.position
        if size > self.end - start:
            self.fail(f"{what} is cut short ({size} bytes declared, {self.end - start} present)")
        self.position = start + size
        return start

    def take(self, size: int, what: str = "a value") -> bytes:
        return self.data[self.skip(size, what) : self.position]

    def unsigned(self, bits: int = 32) -> int:
        data, position, end = self.data, self.position, self.end
        value = shift = 0
        while position < end:
            byte = data[position]
            position += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80 and not value >> bits:
                self.position = position
                return value
            if shift >= bits:
                self.fail(f"an integer does not fit in {bits} bits")
        raise MalformedModuleError(self.file, position, "the data ends too early")

    def signed(self, bits: int = 32) -> int:
        start = self.position
        value = self.unsigned(-(-bits // 7) * 7)
        width = 7 * (self.position - start)
        if value >> (width - 1):
            value -= 1 << width
        if not -(1 << (bits - 1)) <= value < 1 << (bits - 1):
            self.fail(f"an integer does not fit in {bits} bits", start)
        return value

    def name(self) -> str:
        raw = self.take(self.unsigned(), "a name")
        try:
            return raw.decode()
        except UnicodeDecodeError as error:
            self.fail("a name is not UTF-8", self.position - len(raw) + error.start)

    def count(self, limit: int | None = None) -> int:
        """The length of a vector. Items take a byte or more each, so a false length cannot exhaust memory."""
        start = self.position
        count = self.unsigned()
        if count > self.end - self.position:
            self.fail(f"a list of {count} items has only {self.end - self.position} bytes", start)
        if limit is not None and count > limit:
            self.fail(f"a list of {count} items exceeds the limit of {limit}", start)
        return count

    def vector(self, item: Callable[[Reader], T], limit: int | None = None) -> list[T]:
        return [item(self) for _ in range(self.count(limit))]

    def sized(self, what: str) -> Reader:
        """A reader over the size-prefixed run of bytes that comes next."""
        start = self.skip(self.unsigned(), what)
        return Reader(self.data, self.file, start, self.position)
