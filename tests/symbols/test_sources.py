"""Each source of symbols, against what the fixtures' own source files say."""

import io
import json
import subprocess

import pytest
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from wasmtime import wat2wasm

from collector.symbols.side_files import read_side_files, side_file_urls
from collector.symbols.source import Origin
from collector.wasm import encoding
from collector.wasm.module import SectionId
from collector.wasm.parser import parse_module
from tests.support.command import NODE_MODULES
from tests.symbols.samples import (
    EMSCRIPTEN,
    FIXTURES,
    SHAPES,
    SHAPES_MAP,
    STRIPPED,
    UNSTRIPPED,
    line_of,
    names_of,
    symbols_of,
    table_of,
    with_section,
    without_sections,
)


def with_neighbours(path):
    return table_of(path, read_side_files(parse_module(path.read_bytes()), path))


def shapes_in(table):
    return {symbol.name: symbol for symbol in symbols_of(table) if symbol.name in SHAPES}


def lines_in(table):
    assert not table.warnings
    return {name: symbol.line for name, symbol in shapes_in(table).items()}


def test_a_stripped_module_has_its_exports_and_imports_and_then_indices():
    symbols = symbols_of(table_of(STRIPPED))
    assert symbols[0] == ("report", None, None, Origin.IMPORT)
    assert symbols[4] == ("spin", None, None, Origin.EXPORT)
    assert symbols[5] == ("wasm-function[5]", None, None, Origin.NONE)


def test_the_name_section_names_and_dwarf_places():
    table = table_of(UNSTRIPPED)
    assert names_of(table) == ["report", *SHAPES]
    assert lines_in(table) == SHAPES
    assert {(each.file, each.origin) for each in shapes_in(table).values()} == {
        ("/src/shapes.cpp", Origin.NAME_SECTION)
    }


@pytest.mark.parametrize("file", ["shapes.wasm", "shapes-dwarf5.wasm", "emscripten/split.wasm.debug.wasm"])
def test_dwarf_alone_gives_names_and_lines(file):
    table = table_of(without_sections(FIXTURES / file, "name"))
    assert lines_in(table) == SHAPES
    assert {symbol.origin for symbol in shapes_in(table).values()} == {Origin.DWARF}
    assert "discarded(int)" not in names_of(table)


def test_rusts_dwarf():
    table = table_of(without_sections(FIXTURES / "ledger-legacy.wasm", "name"))
    check = ("ledger::audit::check", "/src/ledger.rs", line_of("pub fn check", "ledger.rs"), Origin.DWARF)
    assert check in symbols_of(table)


def test_line_tables_alone_place_each_function():
    lines = lines_in(table_of(FIXTURES / "shapes-lines.wasm"))
    assert all(0 <= lines[name] - line <= 2 for name, line in SHAPES.items())


def pyelftools_dwarf(module):
    def section(name):
        found = module.custom_sections(f".{name}")
        payload = module.payload(found[0]) if found else None
        return payload and DebugSectionDescriptor(io.BytesIO(payload), name, 0, len(payload), 0)

    arguments = DWARFInfo.__init__.__code__.co_varnames[: DWARFInfo.__init__.__code__.co_argcount]
    sections = {name: section(name.removesuffix("_sec")) for name in arguments if name.endswith("_sec")}
    return DWARFInfo(DwarfConfig(little_endian=True, machine_arch="x86", default_address_size=4), **sections)


@pytest.mark.parametrize(
    "file", ["shapes.wasm", "shapes-dwarf5.wasm", "shapes-lines.wasm", "ledger-legacy.wasm"]
)
def test_every_instruction_has_the_line_that_pyelftools_reads(file):
    module = parse_module((FIXTURES / file).read_bytes())
    table, dwarf = table_of(FIXTURES / file), pyelftools_dwarf(module)
    code = module.section(SectionId.CODE)
    states = [
        entry.state for unit in dwarf.iter_CUs() for entry in dwarf.line_program_for_CU(unit).get_entries()
    ]
    rows = {code.start + state.address: state.line for state in states if state and not state.end_sequence}
    expected = {offset: line for offset, line in rows.items() if offset < code.end}
    found = {offset: table.location_at(table.outline.function_at(offset), offset) for offset in expected}
    assert len(expected) > 5
    assert {offset: place.line if place else 0 for offset, place in found.items()} == expected


def test_separate_dwarf_is_found_through_external_debug_info():
    assert lines_in(with_neighbours(EMSCRIPTEN / "split.wasm")) == SHAPES


def test_separate_dwarf_that_is_not_there_is_reported():
    (warning,) = table_of(EMSCRIPTEN / "split.wasm").warnings
    assert "split.wasm.debug.wasm, which was not found" in warning.message


def test_a_debug_file_with_no_code():
    table = table_of(STRIPPED, {"app.debug.wasm": without_sections(UNSTRIPPED, "[a-z]+")})
    assert lines_in(table) == SHAPES


def test_a_source_map_gives_lines_and_the_text():
    table = with_neighbours(EMSCRIPTEN / "sourced.wasm")
    lines = lines_in(table)
    assert all(0 <= lines[name] - line <= 2 for name, line in SHAPES.items())
    function = table.function(names_of(table).index("spin"), "f" * 64)
    assert function.source
    assert table.source_text(function.file) == (FIXTURES / "shapes.cpp").read_text()


def vlq(*numbers):
    text = ""
    for number in numbers:
        number = -number * 2 + 1 if number < 0 else number * 2
        while True:
            number, digit = divmod(number, 32)
            text += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[
                digit + 32 * bool(number)
            ]
            if not number:
                break
    return text


def test_a_source_map_names_a_function_unless_the_name_may_be_of_inlined_code():
    module = parse_module(STRIPPED.read_bytes())
    first, second = ([each.start for each in module.instructions(index)] for index in (1, 2))
    segments = [
        vlq(first[0], 0, 4, 0, 0),
        vlq(first[-1] - first[0], 0, 1, 0, 0),
        vlq(second[0] - first[-1], 0, -3, 0, 1),
        vlq(second[-1] - second[0], 0, 9, 0, 1),
    ]
    source_map = {"sourceRoot": "src", "sources": ["a.c"], "names": ["_Z4areav", "inlined", "outer"]}
    text = json.dumps(source_map | {"mappings": ",".join(segments)})
    table = table_of(STRIPPED, {"shapes-stripped.wasm.map": text.encode()})
    assert table.symbol(1) == ("area()", "src/a.c", 5, Origin.SOURCE_MAP)
    assert table.symbol(2) == ("wasm-function[2]", "src/a.c", 3, Origin.NONE)


def test_assemblyscripts_names_and_source_map(tmp_path):
    source = "function triple(x: i32): i32 {\n  return x * 3;\n}\n\nexport function run(x: i32): i32 {\n  return triple(x) + new Array<i32>(x).length;\n}\n"  # noqa: E501
    (tmp_path / "app.ts").write_text(source)
    compiler = [NODE_MODULES / ".bin/asc", "app.ts", "-o", "app.wasm", "--debug", "--sourceMap"]
    subprocess.run(compiler, cwd=tmp_path, check=True)
    table = with_neighbours(tmp_path / "app.wasm")
    triple = table.symbol(names_of(table).index("app/triple"))
    assert (triple.file.rpartition("/")[2], triple.line, table.warnings) == ("app.ts", 2, [])
    assert table.outline.toolchain == "assemblyscript"


def test_a_symbol_map_with_binaryens_escapes():
    assert r"\28" in (EMSCRIPTEN / "mapped.js.symbols").read_text()
    table = with_neighbours(EMSCRIPTEN / "mapped.wasm")
    assert {name: each.origin for name, each in shapes_in(table).items()} == dict.fromkeys(
        SHAPES, Origin.SYMBOL_MAP
    )


def test_a_symbol_map_without_escapes():
    table = table_of(STRIPPED, {"app.js.symbols": SHAPES_MAP.encode()})
    assert (names_of(table), table.warnings) == (["report", *SHAPES], [])


def test_a_twin_gives_names_and_lines():
    table = table_of(STRIPPED, symbols=[UNSTRIPPED])
    assert lines_in(table) == SHAPES
    assert table.symbol(5).origin == Origin.TWIN


def test_the_better_source_wins():
    other = {"app.js.symbols": SHAPES_MAP.replace("collatz", "other").encode()}
    assert table_of(UNSTRIPPED, other).name(5) == "collatz_steps(unsigned int)"
    assert table_of(STRIPPED, other, [UNSTRIPPED]).name(5) == "other_steps(unsigned int)"


def test_minified_exports_are_not_names_but_short_ones_are():
    assert {symbol.origin for symbol in symbols_of(table_of(EMSCRIPTEN / "minified.wasm"))} == {Origin.NONE}
    assert names_of(table_of(wat2wasm('(module (func (export "f")) (func (export "g")))'))) == ["f", "g"]


def test_the_loader_names_the_exports_that_sql_js_really_calls():
    folder = NODE_MODULES / "sql.js/dist"
    script = """require(process.argv[1])().then(sql => console.log(JSON.stringify(Object.keys(sql)
        .filter(key => key.startsWith("_sqlite3")).map(key => [key.slice(1), +sql[key].name]))))"""
    exports = json.loads(subprocess.check_output(["node", "-e", script, folder / "sql-wasm.js"]))
    table = with_neighbours(folder / "sql-wasm.wasm")
    assert len(exports) > 30
    assert [[table.name(index), index] for _, index in exports] == exports
    foreign = {"minified.js": (folder / "sql-wasm.js").read_bytes()}
    assert names_of(table_of(EMSCRIPTEN / "minified.wasm", foreign))[1] == "wasm-function[1]"


def test_a_dotnet_symbol_map_gives_compiled_methods_their_csharp_names():
    runtime = wat2wasm('(module (func (export "mono_wasm_load_runtime")) (func))')
    assert side_file_urls(parse_module(bytes(runtime)), "dotnet.native.x1y2.wasm") == [
        "dotnet.native.js.symbols"
    ]
    symbols = b"0:mono_wasm_load_runtime\n1:Shop_Shop_Cart_Add_int\n"
    function = table_of(runtime, {"dotnet.native.js.symbols": symbols}).function(1, "0" * 64)
    assert (function.name, function.runtime, function.module) == ("Shop.Cart.Add(int)", "dotnet", "Shop")


def test_side_files_are_guessed_only_for_a_module_without_names():
    def urls(path, url):
        return side_file_urls(parse_module(path.read_bytes()), url)

    assert urls(EMSCRIPTEN / "mapped.wasm", "https://example.com/a/mapped.wasm?v=2")[0] == "mapped.js.symbols"
    assert urls(EMSCRIPTEN / "sourced.wasm", "https://example.com/x.wasm") == ["sourced.wasm.map"]
    assert urls(UNSTRIPPED, "https://example.com/shapes.wasm") == []
    assert urls(STRIPPED, "blob:https://example.com/1234") == []


def test_a_home_page_served_for_a_missing_file_is_ignored():
    assert table_of(STRIPPED, {"app.js.symbols": b"\n<!doctype html><title>App</title>"}).warnings == []


@pytest.mark.parametrize(
    "form", ["{}", "file://{}", "../outside.wasm", "..%2Foutside.wasm", "..\\outside.wasm"]
)
def test_a_module_cannot_point_outside_its_folder(tmp_path, form):
    outside = tmp_path / "outside.wasm"
    outside.write_bytes(UNSTRIPPED.read_bytes())
    (tmp_path / "app").mkdir()
    module = parse_module(with_section(STRIPPED, "external_debug_info", encoding.name(form.format(outside))))
    assert read_side_files(module, tmp_path / "app/app.wasm") == {}
