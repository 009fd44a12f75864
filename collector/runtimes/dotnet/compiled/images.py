"""Reads what Mono's compiler leaves in the module's data for each assembly: its image.

An image starts with a MonoAotFileInfo, and numbers its methods. Number N is row N + 1 of its assembly's
methods, unless it is listed as an extra one, such as a generic instance or a wrapper.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from collector.runtimes.dotnet.compiled.lookup import find_array
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.wasm.module import WasmModule, constant_value

# Of the format, from .NET 8 to .NET 10.
KNOWN_VERSIONS = range(185, 188)
# A version from 100 to 255, and a word of padding.
_HEADER = re.compile(rb"[\x64-\xff]\0{7}")
_GUID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
# Positions in words.
_GET_METHOD, _BLOB, _EXTRA_METHODS, _ASSEMBLIES, _OWN_GUID, _NAME, _METHOD_COUNT = 4, 12, 17, 21, 25, 34, 46
_UNBOXED, _UNBOXERS, _UNBOXER_COUNT, _UNBOXED_WIDTH = 10, 11, 62, 63
_MAX_STATIC_BYTES = 512 << 20
_MAX_METHODS = 1 << 24
_MAX_TEXT = 1024
# After an assembly's four texts, and aligned: its flags and the four parts of its version.
_NUMBERS_SIZE, _ALIGNMENT = 20, 8


class AssemblyId(NamedTuple):
    name: str
    guid: str


@dataclass(frozen=True)
class Image:
    own: AssemblyId
    # Those that its references mention, by their position here.
    assemblies: list[AssemblyId]
    # By method number: the function that holds its code, and for an extra one where in the blob it is told.
    functions: Mapping[int, int]
    extras: Mapping[int, int]
    # For a struct's method, by its number: the function that takes a boxed value and calls it.
    unboxers: Mapping[int, int]
    # The module's static memory, and the address of the blob there.
    memory: bytes
    blob: int


def find_images(module: WasmModule) -> list[Image]:
    """For a module that has compiled methods. Raises `UnrecognisedRuntimeError`."""
    memory = _static_memory(module)
    slots = {
        slot: function
        for element in module.elements
        if element.table == 0 and (base := constant_value(element.offset)) is not None
        for slot, function in enumerate(element.functions, base)
        if function is not None and function >= len(module.imported_functions)
    }
    try:
        images = [_image(module, memory, slots, words) for words in _headers(memory, slots)]
    except (struct.error, KeyError) as error:
        raise UnrecognisedRuntimeError(
            "an assembly's table of methods is not laid out as expected"
        ) from error
    if not images:
        raise UnrecognisedRuntimeError("its tables of compiled methods were not found")
    return images


def _static_memory(module: WasmModule) -> bytes:
    placed = [
        (base, each) for each in module.data_segments if (base := constant_value(each.offset)) is not None
    ]
    size = max((base + each.end - each.start for base, each in placed), default=0)
    if size > _MAX_STATIC_BYTES:
        raise UnrecognisedRuntimeError(f"its data takes more than {_MAX_STATIC_BYTES >> 20} MB")
    # An optimiser leaves out the zeros at the end.
    memory = bytearray(size + _MAX_TEXT)
    for base, each in placed:
        memory[base : base + each.end - each.start] = module.payload(each)
    return bytes(memory)


def _headers(memory: bytes, slots: Mapping[int, int]) -> Iterator[tuple[int, ...]]:
    for found in _HEADER.finditer(memory):
        if found.start() % 4:
            continue
        words = struct.unpack_from(f"<{_UNBOXED_WIDTH + 1}I", memory, found.start())
        if words[_GET_METHOD] in slots and _GUID.fullmatch(_text(memory, words[_OWN_GUID])):
            if words[0] not in KNOWN_VERSIONS:
                raise UnrecognisedRuntimeError(
                    f"it has version {words[0]} of Mono's format for compiled code"
                )
            yield words


def _image(module: WasmModule, memory: bytes, slots: Mapping[int, int], words: tuple[int, ...]) -> Image:
    array = find_array(module, slots[words[_GET_METHOD]], min(words[_METHOD_COUNT], _MAX_METHODS))
    code = _numbers(memory, *array)
    (extra_count,) = _numbers(memory, words[_EXTRA_METHODS], 1)
    pairs = _numbers(memory, words[_EXTRA_METHODS] + 4, 2 * extra_count)
    count, width = words[_UNBOXER_COUNT], "H" if words[_UNBOXED_WIDTH] == 2 else "I"
    unboxed = _numbers(memory, words[_UNBOXED], count, width)
    unboxers = _numbers(memory, words[_UNBOXERS], count)
    return Image(
        own=AssemblyId(_text(memory, words[_NAME]), _text(memory, words[_OWN_GUID])),
        assemblies=list(_assemblies(memory, words[_ASSEMBLIES])),
        functions={number: slots[slot] for number, slot in enumerate(code) if slot},
        extras=dict(zip(pairs[::2], pairs[1::2], strict=True)),
        unboxers={number: slots[slot] for number, slot in zip(unboxed, unboxers, strict=True)},
        memory=memory,
        blob=words[_BLOB],
    )


def _assemblies(memory: bytes, start: int) -> Iterator[AssemblyId]:
    at = start + 4
    for _ in range(struct.unpack_from("<I", memory, start)[0]):
        texts = []
        for _field in ("name", "guid", "culture", "key"):
            texts.append(_text(memory, at))
            at = memory.find(0, at) + 1
        if not _GUID.fullmatch(texts[1]):
            raise UnrecognisedRuntimeError("an image's list of assemblies is not laid out as expected")
        yield AssemblyId(*texts[:2])
        at += -at % _ALIGNMENT + _NUMBERS_SIZE


def _numbers(memory: bytes, address: int, count: int, kind: str = "I") -> tuple[int, ...]:
    """A linker puts an array that holds only zeros after all the data."""
    if address >= len(memory) - _MAX_TEXT and count <= _MAX_METHODS:
        return (0,) * count
    return struct.unpack_from(f"<{count}{kind}", memory, address)


def _text(memory: bytes, address: int) -> str:
    return memory[address : address + _MAX_TEXT].partition(b"\0")[0].decode(errors="replace")
