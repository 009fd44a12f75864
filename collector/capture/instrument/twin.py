"""How a page turns a module with probes in line into its twin, which imports the recorder's memory.

The module itself defines a last, empty memory in its place, where every probe takes its slow path. So it
runs on any thread that it is sent to. Imports come before definitions, so the twin imports all memories.
"""

import base64
from collections.abc import Sequence

from collector.wasm import encoding
from collector.wasm.module import Kind, SectionId, WasmModule
from collector.wasm.parser import MODULE_HEADER
from collector.wasm.reader import Reader
from collector.wasm.types import Limits, read_limits

TWIN_IMPORTS = "wasmscope:memories"
RECORDER_MEMORY = "recorder"
# Limits: with a maximum, of one page.
EMPTY_MEMORY = b"\x01\x01\x01"
# Shared, from one page to the most there can be.
_ANY_SHARED_MEMORY = b"\x03\x01" + encoding.unsigned(1 << 16)
_HAS_PAGE_SIZE = 8
# Limits that browsers set.
_MAX_MEMORIES = 100
_MAX_IMPORTS = 100_000


def can_have_twin(module: WasmModule) -> bool:
    memories = len(module.imported(Kind.MEMORY)) + len(module.memories)
    return (
        memories < _MAX_MEMORIES
        and len(module.imports) + memories < _MAX_IMPORTS
        and not any(entry[0] & _HAS_PAGE_SIZE for entry in _defined_memories(module))
    )


def describe_twin(module: WasmModule, probed: bytes) -> dict[str, object]:
    """`Twin` in runtime_hooks/adapters/wasm/manifest.ts. `probed` is `module` once it has probes."""
    places = _section_places(probed)
    named = [*enumerate(_defined_memories(module)), (RECORDER_MEMORY, _ANY_SHARED_MEMORY)]
    added = [
        encoding.name(TWIN_IMPORTS) + encoding.name(str(name)) + bytes((Kind.MEMORY,)) + limits
        for name, limits in named
    ]
    if SectionId.IMPORT in places:
        header, start, end = places[SectionId.IMPORT]
        entries = Reader(probed, module.file, start, end)
        count = encoding.unsigned(entries.unsigned() + len(added))
        size = encoding.unsigned(len(count) + end - entries.position + sum(map(len, added)))
        edits = [(header + 1, entries.position, size + count), (end, end, b"".join(added))]
    else:
        after_types = places[SectionId.TYPE][2]
        edits = [(after_types, after_types, encoding.section(SectionId.IMPORT, encoding.vector(added)))]
    header, _, end = places[SectionId.MEMORY]
    edits.append((header, end, b""))
    return {
        "edits": [(start, end, base64.b64encode(data).decode()) for start, end, data in edits],
        "memories": list(map(_descriptor, module.memories)),
    }


def _defined_memories(module: WasmModule) -> Sequence[bytes]:
    def entry(reader: Reader) -> bytes:
        start = reader.position
        read_limits(reader)
        return reader.data[start : reader.position]

    section = module.section(SectionId.MEMORY)
    return module.reader(section).vector(entry) if section else []


def _section_places(data: bytes) -> dict[int, tuple[int, int, int]]:
    """By id: where its header and its payload start, and where it ends."""
    reader, places = Reader(data, "", len(MODULE_HEADER)), {}
    while not reader.at_end:
        header, section_id, size = reader.position, reader.byte(), reader.unsigned()
        places[section_id] = (header, reader.position, reader.position + size)
        reader.position += size
    return places


def _descriptor(limits: Limits) -> dict[str, object]:
    return {
        "initial": limits.minimum,
        "maximum": limits.maximum,
        "shared": limits.shared,
        "is64Bit": limits.is_64_bit,
    }
