"""The compiled fixtures, what their sources say is in them, and ways to edit a module."""

import re
from pathlib import Path

from collector.symbols.files import SymbolLibrary
from collector.symbols.naming import name_module
from collector.wasm import encoding
from collector.wasm.parser import MODULE_HEADER, parse_module

FIXTURES = Path(__file__).with_name("fixtures")
EMSCRIPTEN = FIXTURES / "emscripten"
UNSTRIPPED = FIXTURES / "shapes.wasm"
STRIPPED = FIXTURES / "shapes-stripped.wasm"


def line_of(text, source="shapes.cpp"):
    lines = (FIXTURES / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


# The functions of shapes.cpp, in the order in which clang emits them. Function 0 is the import.
SHAPES = {
    "geometry::Grid::area() const": line_of("int Grid::area()"),
    "geometry::scale(int)": line_of("int scale(int value)"),
    "geometry::scale(int, int)": line_of("int scale(int value, int factor)"),
    "spin": line_of("int spin("),
    "collatz_steps(unsigned int)": line_of("int collatz_steps("),
    "measure": line_of("int measure("),
    "geometry::twice<int>(int)": line_of("T twice("),
    "ratio": line_of("int ratio("),
    "divide(int, int)": line_of("int divide("),
}
SHAPES_MAP = "".join(f"{index}:{name}\n" for index, name in enumerate(["report", *SHAPES]))


def table_of(module, side_files=None, symbols=()):
    data, name = (module.read_bytes(), module.name) if isinstance(module, Path) else (module, "app.wasm")
    return name_module(parse_module(bytes(data), name), side_files, SymbolLibrary(symbols))


def symbols_of(table):
    return [table.symbol(index) for index in range(len(table))]


def names_of(table):
    return [table.name(index) for index in range(len(table))]


def without_sections(module, pattern):
    """`pattern` matches the names of custom sections, and `code` and the like for the others."""
    data = module.read_bytes() if isinstance(module, Path) else bytes(module)
    kept = [
        data[section.header : section.end]
        for section in parse_module(data).sections
        if not re.fullmatch(pattern, section.name or section.id.name.lower())
    ]
    return b"".join([MODULE_HEADER, *kept])


def with_section(module, name, payload):
    data = module.read_bytes() if isinstance(module, Path) else bytes(module)
    return data + encoding.custom_section(name, payload)
