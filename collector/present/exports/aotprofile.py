"""Mono's list of the methods that ran, from which its AOT compiler learns what to compile.

After a magic word and a version come records: a kind, an id, and fields that refer to earlier ids. A number
is a little-endian i32, and a text is its length and its UTF-8.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from collector.errors import CollectorError
from collector.model.profile import DOTNET, Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.picked import picked_tree

# What runtime_hooks/adapters/dotnet/method_log.ts sends.
_ATTACHMENT = "dotnet-methods"
_NO_ASSEMBLIES = ("(generated at run time)", "(objects)")
_HEADER = b"AOTPROFILE" + struct.pack("<i", 1 << 16)
_CLASS = b"\x12"
_NO_INSTANCE = -1


class _Record(IntEnum):
    END = 0
    IMAGE = 1
    TYPE = 2
    INSTANCE = 3
    METHOD = 4


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    records, _ = _records(profile, options)
    yield b"".join((_HEADER, *records.written, struct.pack("<Bi", _Record.END, 0)))


def caveats(profile: Profile, options: ExportOptions) -> Iterator[str]:
    if profile.info.options.get("filters") or profile.info.options.get("muted"):
        yield "Only the methods that were recorded are listed. For all that ran, record with no filter."
    if unlisted := sorted(name for _, name in _records(profile, options)[1]):
        yield (
            f"{len(unlisted):,} methods that ran are not listed, such as {unlisted[0]}, because the page "
            "closed too soon. Leave it open for a few seconds after its work, or use `collector record`."
        )


def _records(profile: Profile, options: ExportOptions) -> tuple[_Records, set[tuple[str, str]]]:
    """Also the module and name of each function that ran and is not among them."""
    functions = (profile.functions[number] for number in np.unique(picked_tree(profile, options).function))
    ran = {
        (one.module, one.name)
        for one in functions
        if one.runtime == DOTNET and one.module not in _NO_ASSEMBLIES
    }
    if any(function.mode for function in profile.functions):
        raise CollectorError(
            "This app is already compiled ahead of time, so the profile lacks the methods that were inlined. "
            "Record a build without RunAOTCompilation."
        )
    if not ran:
        raise CollectorError("aotprofile lists .NET methods, and none ran here. Record a .NET app.")
    records, listed = _Records(), set()
    try:
        for batch in map(json.loads, profile.detail.attachments(_ATTACHMENT)):
            for method in batch["methods"]:
                function = method["type"][0], method["function"]
                # The compiler's plumbing has no function, and is listed if Mono prepared it at any time.
                if function in ran or method["function"] is None:
                    records.method(method, batch["guids"])
                    listed.add(function)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error) as error:
        raise CollectorError(
            "The profile's list of .NET methods is damaged. Record the app again."
        ) from error
    if not listed:
        raise CollectorError(
            "The profile has no list of its .NET methods: it is imported, from an earlier release, or ended "
            "before the app was ever idle. Record the app again."
        )
    return records, ran - listed


class _Records:
    """Writes each record once, after those that it refers to."""

    def __init__(self) -> None:
        self.written: list[bytes] = []
        self._ids: dict[tuple[_Record, bytes], int] = {}

    def method(self, method: Mapping[str, Any], guids: Mapping[str, str]) -> None:
        owner, instance = self._type(method["type"], guids), self._instance(method["typeArguments"], guids)
        numbers = _numbers(owner, instance, method["parameters"])
        self._add(_Record.METHOD, numbers + _text(method["name"]) + _text(method["signature"]))

    def _type(self, row: Sequence[Any], guids: Mapping[str, str]) -> int:
        assembly, name, arguments = row
        image = self._add(_Record.IMAGE, _text(assembly) + _text(guids[assembly]))
        return self._add(
            _Record.TYPE, _CLASS + _numbers(image, self._instance(arguments, guids)) + _text(name)
        )

    def _instance(self, arguments: Sequence[Any], guids: Mapping[str, str]) -> int:
        types = [self._type(argument, guids) for argument in arguments]
        return self._add(_Record.INSTANCE, _numbers(len(types), *types)) if types else _NO_INSTANCE

    def _add(self, kind: _Record, fields: bytes) -> int:
        if (kind, fields) not in self._ids:
            self._ids[kind, fields] = len(self.written)
            self.written.append(struct.pack("<Bi", kind, len(self.written)) + fields)
        return self._ids[kind, fields]


def _numbers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _text(value: str) -> bytes:
    data = value.encode(errors="replace")
    return _numbers(len(data)) + data
