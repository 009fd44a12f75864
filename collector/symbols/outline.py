"""What a symbol file is checked against. It is saved in a profile, so no check needs the module's bytes."""

from __future__ import annotations

import base64
import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from collector.errors import CollectorError
from collector.model.tree import Ints
from collector.symbols.toolchain import detect_toolchain, has_minified_names
from collector.wasm.module import Kind, SectionId, WasmModule
from collector.wasm.parser import MAX_ITEMS
from collector.wasm.reader import MalformedModuleError

T = TypeVar("T")

_SAMPLED_NAMES = 300
_SAMPLED_FUNCTIONS = 40
_SAMPLED_INSTRUCTIONS = 100
_ARRAYS = ("starts", "ends", "instruction_starts", "instruction_ends")


@dataclass(frozen=True, eq=False)
class Outline:
    name: str
    toolchain: str
    # In hex; empty if there is none.
    build_id: str
    imported_count: int
    code_start: int
    code_digest: str
    signatures_digest: str
    # A sample of each, by name. Empty if the names are minified.
    exports: Mapping[str, int]
    imports: Mapping[str, int]
    # File offsets of each function body, and of a sample of the instructions.
    starts: Ints
    ends: Ints
    instruction_starts: Ints
    instruction_ends: Ints

    @property
    def function_count(self) -> int:
        return self.imported_count + len(self.starts)

    def body(self, index: int) -> range:
        """Its file offsets. Empty for an import."""
        defined = index - self.imported_count
        return range(self.starts[defined], self.ends[defined]) if defined >= 0 else range(0)

    def function_at(self, offset: int) -> int | None:
        defined = int(np.searchsorted(self.starts, offset, "right")) - 1
        return self.imported_count + defined if defined >= 0 and offset < self.ends[defined] else None

    def to_facts(self) -> dict[str, Any]:
        facts = {field.name: getattr(self, field.name) for field in fields(self)}
        return facts | {key: _pack(facts[key]) for key in _ARRAYS}


def outline_of(module: WasmModule, name: str) -> Outline:
    code = module.section(SectionId.CODE)
    code_start, code_end = (code.start, code.end) if code else (0, 0)
    exports: list[tuple[str, int]] = []
    imports: list[tuple[str, int]] = []
    if not has_minified_names(module):
        exports = [(each.name, each.target) for each in module.exports if each.kind == Kind.FUNCTION]
        imports = [(each.name, index) for index, each in enumerate(module.imported_functions)]
    signatures = [b"".join((*each.params, b">", *each.results)) if each else b"" for each in module.types]
    return Outline(
        name,
        detect_toolchain(module),
        _build_id(module),
        len(module.imported_functions),
        code_start,
        _digest(memoryview(module.data)[code_start:code_end]),
        _digest(b";".join([signatures[index] for index in module.function_types])),
        dict(_sample(exports, _SAMPLED_NAMES)),
        dict(_sample(imports, _SAMPLED_NAMES)),
        *_columns(module.bodies),
        *_columns(_sample_instructions(module)),
    )


def outline_from_facts(facts: Mapping[str, Any], name: str) -> Outline:
    try:
        outline = Outline(
            name,
            str(facts["toolchain"]),
            str(facts["build_id"]),
            int(facts["imported_count"]),
            int(facts["code_start"]),
            str(facts["code_digest"]),
            str(facts["signatures_digest"]),
            {key: int(index) for key, index in facts["exports"].items()},
            {key: int(index) for key, index in facts["imports"].items()},
            *(_unpack(facts[key]) for key in _ARRAYS),
        )
        paired = (outline.starts, outline.ends), (outline.instruction_starts, outline.instruction_ends)
        if any(len(starts) != len(ends) for starts, ends in paired):
            raise ValueError("offsets are missing")
    except (KeyError, TypeError, ValueError, AttributeError, zlib.error) as error:
        raise CollectorError(
            f"The profile does not describe {name} well enough to check symbols against it. "
            "Pass the module itself with --module."
        ) from error
    return outline


def _build_id(module: WasmModule) -> str:
    for section in module.custom_sections("build_id"):
        reader = module.reader(section)
        try:
            size = reader.unsigned()
        except MalformedModuleError:
            size = -1
        # Some tools write the id with no length before it.
        start = reader.position if size == section.end - reader.position else section.start
        return module.data[start : section.end].hex()
    return ""


def _sample_instructions(module: WasmModule) -> list[tuple[int, int]]:
    spans = []
    for index in _sample(range(len(module.imported_functions), module.function_count), _SAMPLED_FUNCTIONS):
        try:
            for _, instruction in zip(range(_SAMPLED_INSTRUCTIONS), module.instructions(index), strict=False):
                spans.append((instruction.start, instruction.end))
        except MalformedModuleError:
            # Instructions newer than the decoder only make the sample smaller.
            continue
    return spans


def _sample(items: Sequence[T], limit: int) -> Sequence[T]:
    return items[:: len(items) // limit + 1]


def _columns(spans: Sequence[tuple[int, int]]) -> tuple[Ints, Ints]:
    return np.array([span[0] for span in spans], np.int64), np.array([span[1] for span in spans], np.int64)


def _digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _pack(offsets: Ints) -> str:
    steps = np.diff(offsets, prepend=0).astype("<u4")
    return base64.b64encode(zlib.compress(steps.tobytes(), 1)).decode()


def _unpack(text: str) -> Ints:
    steps = zlib.decompressobj().decompress(base64.b64decode(text), 4 * MAX_ITEMS)
    return np.cumsum(np.frombuffer(steps, "<u4"), dtype=np.int64)
