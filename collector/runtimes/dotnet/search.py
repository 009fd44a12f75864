"""Finds functions in a runtime that has no names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import TypeVar

from collector.errors import CollectorError
from collector.runtimes.dotnet.dataflow import Constant, Step, steps_of
from collector.wasm import encoding
from collector.wasm.module import WasmModule, constant_value

_T = TypeVar("_T")


class UnrecognisedRuntimeError(CollectorError):
    """The message says which part was not recognised."""


class Code:
    """Decoding is slow, so a byte search picks the functions that are worth it."""

    def __init__(self, module: WasmModule) -> None:
        self.module = module
        self._steps: dict[int, list[Step]] = {}
        self._starts = [body.start for body in module.bodies]

    def mentioning(self, *numbers: int) -> list[int]:
        """The functions whose bytes hold one of these numbers, smallest function first."""
        bodies = self.module.bodies
        if not bodies:
            return []
        # The last byte is left out, because a linker may pad the number.
        spellings = {bytes(byte | 0x80 for byte in encoding.unsigned(number)[:-1]) for number in numbers}
        search = re.compile(b"|".join(map(re.escape, spellings)))
        found = set()
        for match in search.finditer(self.module.data, bodies[0].start, bodies[-1].end):
            if _number_at(self.module.data, match.start()) in numbers:
                found.add(bisect_right(self._starts, match.start()) - 1)
        by_size = sorted(found, key=lambda index: bodies[index].end - bodies[index].start)
        return [index + len(self.module.imported_functions) for index in by_size]

    def steps(self, function: int) -> list[Step]:
        if function not in self._steps:
            is_imported = function < len(self.module.imported_functions)
            self._steps[function] = [] if is_imported else steps_of(self.module, function)
        return self._steps[function]

    def address_of(self, text: bytes) -> int:
        module, addresses = self.module, set()
        for segment in module.data_segments:
            found = module.data.find(text, segment.start, segment.end)
            if found >= 0 and (base := constant_value(segment.offset)) is not None:
                addresses.add(base + found - segment.start)
        return only(addresses, f"the text {text.decode()!r}")

    def user_of(self, text: bytes, what: str) -> int:
        """The one function that uses a string that starts with `text`."""
        address = self.address_of(text)
        return only(
            {each for each in self.mentioning(address) if Constant(address) in self.steps(each)}, what
        )


def _number_at(data: bytes, position: int) -> int:
    number = 0
    for place, byte in enumerate(data[position : position + 5]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            break
    return number


def only(candidates: Iterable[_T | None], what: str) -> _T:
    found = {each for each in candidates if each is not None}
    if len(found) != 1:
        raise UnrecognisedRuntimeError(f"{what} was {'found more than once' if found else 'not found'}")
    return next(iter(found))
