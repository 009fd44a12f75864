"""The `name` custom section."""

from collector.symbols.source import NameList, Origin, SourceKind
from collector.wasm.module import WasmModule

FUNCTION_NAMES = 1


def read_function_names(module: WasmModule) -> dict[int, str]:
    """Layout: subsections of (id, size, contents). That of functions is a vector of (index, name)."""
    names = {}
    for section in module.custom_sections("name"):
        reader = module.reader(section)
        while not reader.at_end:
            subsection_id = reader.byte()
            contents = reader.sized("a part of the name section")
            if subsection_id != FUNCTION_NAMES:
                continue
            for _ in range(contents.count()):
                position = contents.position
                index = contents.unsigned()
                if index >= module.function_count:
                    contents.fail(f"the name section names function {index}, which does not exist,", position)
                names[index] = contents.take(contents.unsigned(), "a name").decode(errors="replace")
    return names


KIND = SourceKind(
    Origin.NAME_SECTION,
    in_module=lambda module, _: NameList(Origin.NAME_SECTION, read_function_names(module)),
)
