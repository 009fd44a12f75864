"""Parses a module's sections. It checks their structure and indices, and leaves function bodies unread."""

from collections.abc import Callable

from collector.wasm.instructions import read_constant_expression
from collector.wasm.module import (
    Body,
    DataSegment,
    Element,
    Export,
    Global,
    Import,
    Kind,
    Section,
    SectionId,
    Table,
    WasmModule,
)
from collector.wasm.reader import Reader
from collector.wasm.types import (
    GlobalType,
    Limits,
    TableType,
    read_global_type,
    read_limits,
    read_table_type,
    read_type_group,
    read_value_type,
)

MAGIC = b"\0asm"
MODULE_HEADER = MAGIC + b"\x01\0\0\0"
# A component has layer 1 in the last two bytes of its header.
_COMPONENT_LAYER = b"\x01\0"
CORE_MODULE_SECTION = 1
NESTED_COMPONENT_SECTION = 4
_TABLE_WITH_INITIAL_VALUE = 0x40

# The limits that browsers set, from the WebAssembly JavaScript interface.
MAX_MODULE_BYTES = 1 << 30
MAX_ITEMS = 1_000_000
MAX_BODY_BYTES = 7_654_321
_MAX_TABLE_SLOTS = 10_000_000

_ORDER = {section_id: rank for rank, section_id in enumerate(SectionId)}
_SECTION_IDS = {int(section_id): section_id for section_id in SectionId}
_KINDS = tuple(Kind)


def parse_module(data: bytes, file: str = "module") -> WasmModule:
    """Raises `MalformedModuleError`, which names `file` and the position."""
    reader = Reader(data, file)
    if len(data) > MAX_MODULE_BYTES:
        reader.fail("the module passes the 1 GB limit of browsers", MAX_MODULE_BYTES)
    if not data.startswith(MAGIC):
        reader.fail(f"expected the WebAssembly signature but found {data[:8]!r}")
    if reader.take(len(MODULE_HEADER), "the header") != MODULE_HEADER:
        reader.fail("found a component, not a core module," if is_component(data) else "unknown version", 4)
    module = WasmModule(data, file, _read_sections(reader))
    for section in module.sections:
        if read := _SECTION_READERS.get(section.id):
            contents = module.reader(section)
            read(module, contents)
            contents.expect_end(f"the {section.id.name.lower()} section")
    defined = module.function_count - len(module.imported_functions)
    if defined != len(module.bodies):
        code = module.section(SectionId.CODE)
        problem = f"{defined} functions are declared but {len(module.bodies)} have code"
        reader.fail(problem, code.start if code else len(data))
    return module


def is_component(data: bytes) -> bool:
    return data.startswith(MAGIC) and data[6:8] == _COMPONENT_LAYER


def core_modules(data: bytes, file: str = "component") -> list[tuple[int, int]]:
    """Where each core module of a component starts and ends, those of nested components too, in order."""
    found = []
    pending = [Reader(data, file)]
    while pending:
        reader = pending.pop()
        if not is_component(reader.take(len(MODULE_HEADER), "the header")):
            reader.fail("expected a component", reader.position - len(MODULE_HEADER))
        while not reader.at_end:
            section_id = reader.byte()
            contents = reader.sized("a section")
            if section_id == CORE_MODULE_SECTION:
                found.append((contents.position, contents.end))
            elif section_id == NESTED_COMPONENT_SECTION:
                pending.append(contents)
    return sorted(found)


def _read_sections(reader: Reader) -> list[Section]:
    sections: list[Section] = []
    last_rank = 0
    while not reader.at_end:
        header = reader.position
        section_id = _SECTION_IDS.get(reader.byte())
        if section_id is None:
            reader.fail(f"unknown section id {reader.data[header]}", header)
        if len(sections) == MAX_ITEMS:
            reader.fail(f"there are more than {MAX_ITEMS} sections", header)
        title = f"the {section_id.name.lower()} section"
        contents = reader.sized(title)
        name = ""
        if section_id == SectionId.CUSTOM:
            name = contents.name()
        elif _ORDER[section_id] <= last_rank:
            reader.fail(f"{title} is repeated or out of order", header)
        else:
            last_rank = _ORDER[section_id]
        sections.append(Section(section_id, name, header, contents.position, contents.end))
    return sections


def _read_kind(reader: Reader) -> Kind:
    code = reader.byte()
    if code >= len(_KINDS):
        reader.fail(f"unknown kind of import or export {code}", reader.position - 1)
    return _KINDS[code]


def _read_function_type(module: WasmModule, reader: Reader) -> int:
    start = reader.position
    index = reader.unsigned()
    if index >= len(module.types) or module.types[index] is None:
        reader.fail(f"type {index} is not a function type", start)
    return index


def _read_function(module: WasmModule, reader: Reader) -> int:
    start = reader.position
    index = reader.unsigned()
    if index >= len(module.function_types):
        reader.fail(f"there is no function {index}", start)
    return index


def _read_tag(module: WasmModule, reader: Reader) -> int:
    reader.byte()
    return _read_function_type(module, reader)


def _read_types(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        module.types += read_type_group(reader)


def _read_imports(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        source, name, kind = reader.name(), reader.name(), _read_kind(reader)
        description: int | TableType | Limits | GlobalType
        match kind:
            case Kind.FUNCTION:
                description = _read_function_type(module, reader)
                module.function_types.append(description)
            case Kind.TABLE:
                description = read_table_type(reader)
            case Kind.MEMORY:
                description = read_limits(reader)
            case Kind.GLOBAL:
                description = read_global_type(reader)
            case Kind.TAG:
                description = _read_tag(module, reader)
        module.imports.append(Import(source, name, kind, description))


def _read_functions(module: WasmModule, reader: Reader) -> None:
    module.function_types += [_read_function_type(module, reader) for _ in range(reader.count(MAX_ITEMS))]


def _read_tables(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        if reader.peek() == _TABLE_WITH_INITIAL_VALUE:
            reader.skip(2)
            module.tables.append(Table(read_table_type(reader), read_constant_expression(reader)))
        else:
            module.tables.append(Table(read_table_type(reader), ()))


def _read_memories(module: WasmModule, reader: Reader) -> None:
    module.memories = reader.vector(read_limits, MAX_ITEMS)


def _read_tags(module: WasmModule, reader: Reader) -> None:
    module.tags = [_read_tag(module, reader) for _ in range(reader.count(MAX_ITEMS))]


def _read_globals(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        module.globals.append(Global(read_global_type(reader), read_constant_expression(reader)))


def _read_exports(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        name, kind = reader.name(), _read_kind(reader)
        target = _read_function(module, reader) if kind == Kind.FUNCTION else reader.unsigned()
        module.exports.append(Export(name, kind, target))


def _read_start(module: WasmModule, reader: Reader) -> None:
    module.start_function = _read_function(module, reader)


def _read_elements(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        # Flag bits: 1 not active, 2 names its table (if active) or declarative (if not), 4 holds expressions.
        start = reader.position
        flags = reader.unsigned()
        if flags > 7:
            reader.fail(f"unknown kind of element segment {flags}", start)
        table = None if flags & 1 else reader.unsigned() if flags & 2 else 0
        offset = () if flags & 1 else read_constant_expression(reader)
        if flags & 3 and flags & 4:
            read_value_type(reader)
        elif flags & 3:
            reader.byte()
        items_start = reader.position
        read_slot = _read_slot_expression if flags & 4 else _read_function
        functions = [read_slot(module, reader) for _ in range(reader.count(_MAX_TABLE_SLOTS))]
        module.elements.append(Element(table, offset, functions, items_start, reader.position, flags >= 4))


def _read_slot_expression(module: WasmModule, reader: Reader) -> int | None:
    expression = read_constant_expression(reader)
    if len(expression) != 1 or expression[0].name != "ref.func":
        return None
    return _read_function(module, Reader(reader.data, reader.file, expression[0].start + 1))


def _read_code(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        start = reader.skip(reader.unsigned(), "a function body")
        module.bodies.append(Body(start, reader.position))


def _read_data(module: WasmModule, reader: Reader) -> None:
    for _ in range(reader.count(MAX_ITEMS)):
        # 0 active in memory 0, 1 passive, 2 active in the memory that it names.
        position = reader.position
        mode = reader.unsigned()
        if mode > 2:
            reader.fail(f"unknown kind of data segment {mode}", position)
        memory = None if mode == 1 else reader.unsigned() if mode == 2 else 0
        offset = () if mode == 1 else read_constant_expression(reader)
        start = reader.skip(reader.unsigned(), "a data segment")
        module.data_segments.append(DataSegment(memory, offset, start, reader.position))


_SECTION_READERS: dict[SectionId, Callable[[WasmModule, Reader], None]] = {
    SectionId.TYPE: _read_types,
    SectionId.IMPORT: _read_imports,
    SectionId.FUNCTION: _read_functions,
    SectionId.TABLE: _read_tables,
    SectionId.MEMORY: _read_memories,
    SectionId.TAG: _read_tags,
    SectionId.GLOBAL: _read_globals,
    SectionId.EXPORT: _read_exports,
    SectionId.START: _read_start,
    SectionId.ELEMENT: _read_elements,
    SectionId.CODE: _read_code,
    SectionId.DATA: _read_data,
}
