"""Lets the shim stand in for some of a module's functions. No index changes, so symbols still fit.

A hooked function is exported, with a global that starts at 0. While that is above 0, it is the table index
of the function to call instead. The stand-in negates it to let one call through:

    if (hook > 0) return table[hook](arguments);
    hook = -hook;
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from collector.errors import CollectorError
from collector.wasm import encoding
from collector.wasm.assembly import END, NO_VALUES, i32, op
from collector.wasm.instructions import read_locals
from collector.wasm.module import Kind, Section, SectionId, WasmModule
from collector.wasm.reader import Reader

FUNCTION_PREFIX = "wasmscope:hooked:"
GLOBAL_PREFIX = "wasmscope:hook:"
_FIRST_TABLE = 0
_MUTABLE_I32 = b"\x7f\x01"
_NO_MAXIMUM = b"\x00"


class Edit(NamedTuple):
    """The module's bytes from `start` to `end` give way to `new`."""

    start: int
    end: int
    new: bytes


def hook_edits(module: WasmModule, functions: Mapping[str, int]) -> list[Edit]:
    """In the order of the module's bytes."""
    if not functions:
        return []
    first_global = len(module.imported(Kind.GLOBAL)) + len(module.globals)
    exports: list[bytes] = []
    bodies: list[Edit] = []
    for hook, (name, function) in enumerate(functions.items(), first_global):
        exports.append(_export(FUNCTION_PREFIX + name, Kind.FUNCTION, function))
        exports.append(_export(GLOBAL_PREFIX + name, Kind.GLOBAL, hook))
        bodies += _prefixed(module, function, _detour(module, function, hook))
    return sorted(
        [
            *_appended(module, SectionId.GLOBAL, [_MUTABLE_I32 + i32(0) + END] * len(functions)),
            *_appended(module, SectionId.EXPORT, exports),
            *_resized(module, SectionId.CODE, bodies),
        ]
    )


def growable_table_edits(module: WasmModule) -> list[Edit]:
    """Lifts the limit of a module's one table, which has no room for a stand-in otherwise."""
    section = _section(module, SectionId.TABLE)
    element, limits = module.tables[0].type
    if len(module.tables) != 1 or module.tables[0].initial or limits.is_64_bit:
        raise CollectorError("its function table is not a plain one")
    unlimited = encoding.vector([element + _NO_MAXIMUM + encoding.unsigned(limits.minimum)])
    return _resized(module, SectionId.TABLE, [Edit(section.start, section.end, unlimited)])


def _export(name: str, kind: Kind, index: int) -> bytes:
    return encoding.name(name) + bytes((kind,)) + encoding.unsigned(index)


def _detour(module: WasmModule, function: int, hook: int) -> bytes:
    get = op("global.get", hook)
    is_active = get + i32(0) + op("i32.gt_s")
    arguments = b"".join(op("local.get", at) for at in range(len(module.signature(function).params)))
    call = arguments + get + op("call_indirect", module.function_types[function], _FIRST_TABLE)
    negate = i32(0) + get + op("i32.sub") + op("global.set", hook)
    return is_active + op("if") + NO_VALUES + call + op("return") + END + negate


def _prefixed(module: WasmModule, function: int, code: bytes) -> Iterator[Edit]:
    body = module.body(function)
    # Its size lies between it and the body before it, or the count of bodies.
    if function > len(module.imported_functions):
        size_at = module.body(function - 1).end
    else:
        size_at = _after_count(module, SectionId.CODE)[1].position
    yield Edit(size_at, body.start, encoding.unsigned(body.end - body.start + len(code)))
    reader = module.reader(body)
    read_locals(reader)
    yield Edit(reader.position, reader.position, code)


def _appended(module: WasmModule, section_id: SectionId, items: Sequence[bytes]) -> list[Edit]:
    section = _section(module, section_id)
    count, reader = _after_count(module, section_id)
    recount = Edit(section.start, reader.position, encoding.unsigned(count + len(items)))
    return _resized(module, section_id, [recount, Edit(section.end, section.end, b"".join(items))])


def _resized(module: WasmModule, section_id: SectionId, edits: Sequence[Edit]) -> list[Edit]:
    """`edits`, which lie in this section, and the one that gives it its new size."""
    section = _section(module, section_id)
    size = section.end - section.start + sum(len(new) - (end - start) for start, end, new in edits)
    return [Edit(section.header + 1, section.start, encoding.unsigned(size)), *edits]


def _after_count(module: WasmModule, section_id: SectionId) -> tuple[int, Reader]:
    reader = module.reader(_section(module, section_id))
    return reader.unsigned(), reader


def _section(module: WasmModule, section_id: SectionId) -> Section:
    section = module.section(section_id)
    if section is None:
        raise CollectorError(f"it has no {section_id.name.lower()} section")
    return section
