"""Writes a module's names into its name section, where engines and their profilers look for them."""

from collections.abc import Iterator, Mapping, Sequence

from collector.errors import CollectorError
from collector.symbols.local_modules import LocalModule
from collector.symbols.source import Origin
from collector.symbols.sources.name_section import FUNCTION_NAMES
from collector.wasm import encoding
from collector.wasm.module import Section, SectionId, WasmModule
from collector.wasm.parser import (
    CORE_MODULE_SECTION,
    MODULE_HEADER,
    NESTED_COMPONENT_SECTION,
    is_component,
    parse_module,
)
from collector.wasm.reader import MalformedModuleError, Reader

_NAME = "name"
# LLVM's tools insist that these come after it.
_LATER_SECTIONS = ("producers", "target_features")


def known_names(module: LocalModule) -> dict[int, str]:
    symbols = map(module.table.symbol, range(len(module.table)))
    return {index: symbol.name for index, symbol in enumerate(symbols) if symbol.origin != Origin.NONE}


def with_names(data: bytes, names: Sequence[Mapping[int, str]]) -> bytes:
    """`names` has those of the module, or of each core module of a component in order."""
    try:
        return _rewritten(data, iter(names))
    except RecursionError as error:
        raise CollectorError(
            "The component is nested too deeply. Name its core modules one by one."
        ) from error


def _rewritten(data: bytes, names: Iterator[Mapping[int, str]]) -> bytes:
    if not is_component(data):
        return _named(parse_module(data), next(names))
    reader, parts = Reader(data, "the component", len(MODULE_HEADER)), [data[: len(MODULE_HEADER)]]
    while not reader.at_end:
        start, kind, contents = reader.position, reader.byte(), reader.sized("a section")
        if kind in (CORE_MODULE_SECTION, NESTED_COMPONENT_SECTION):
            parts.append(encoding.section(kind, _rewritten(data[contents.position : contents.end], names)))
        else:
            parts.append(data[start : reader.position])
    return b"".join(parts)


def _named(module: WasmModule, names: Mapping[int, str]) -> bytes:
    """No code moves, since source maps and stack traces count from the file's first byte."""
    if not names:
        return module.data
    old = module.custom_sections(_NAME)
    parts = {kind: contents for section in old for kind, contents in _subsections(module, section)}
    entries = [encoding.unsigned(index) + encoding.name(names[index]) for index in sorted(names)]
    parts[FUNCTION_NAMES] = encoding.vector(entries)
    new = encoding.custom_section(
        _NAME, b"".join(encoding.section(kind, parts[kind]) for kind in sorted(parts))
    )

    fixed_end = max(
        (each.end for each in module.sections if each.id != SectionId.CUSTOM), default=len(MODULE_HEADER)
    )
    head = bytearray(module.data[:fixed_end])
    # An engine reads only the first. One that is out of place gets another name, of the same length.
    for section in old:
        if section.end <= fixed_end:
            head[section.start - 1] = ord("_")
    tail = [each for each in module.sections if each.header >= fixed_end and each not in old]
    at = next((place for place, each in enumerate(tail) if each.name in _LATER_SECTIONS), len(tail))
    pieces = [module.data[each.header : each.end] for each in tail]
    return b"".join((head, *pieces[:at], new, *pieces[at:]))


def _subsections(module: WasmModule, section: Section) -> list[tuple[int, bytes]]:
    """Nothing is kept of a damaged section."""
    reader, found = module.reader(section), []
    try:
        while not reader.at_end:
            found.append((reader.byte(), reader.take(reader.unsigned())))
    except MalformedModuleError:
        return []
    return found
