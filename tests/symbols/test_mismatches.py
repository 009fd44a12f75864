"""A wrong name is worse than none."""

import json
import zipfile

import pytest
from wasmtime import wat2wasm

from collector.symbols.files import SymbolLibrary
from collector.symbols.naming import name_module, name_outline
from collector.symbols.outline import outline_from_facts
from collector.wasm import encoding
from collector.wasm.parser import parse_module
from tests.symbols.samples import (
    EMSCRIPTEN,
    FIXTURES,
    SHAPES,
    SHAPES_MAP,
    STRIPPED,
    UNSTRIPPED,
    names_of,
    symbols_of,
    table_of,
    with_section,
    without_sections,
)


@pytest.fixture(params=["with the module", "from a profile's facts"])
def refusal(request, tmp_path):
    """Checks that the file changes nothing, and returns the warning."""

    def refuse(module, content):
        path = tmp_path / "given.symbols"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        plain = table_of(module)
        if request.param == "with the module":
            table = table_of(module, symbols=[path])
            assert symbols_of(table) == symbols_of(plain)
        else:
            facts = json.loads(json.dumps(plain.module("").facts))
            table = name_outline(outline_from_facts(facts, "app.wasm"), SymbolLibrary([path]))
            assert {(each.file, each.origin.value) for each in symbols_of(table)} == {(None, "none")}
        (warning,) = table.warnings
        assert warning.code == "symbols-mismatch"
        assert str(path) in warning.message
        return warning.message

    return refuse


def map_of(names):
    return "".join(f"{index}:{name}\n" for index, name in enumerate(names))


def program(order, padding=0, first_type="i32"):
    functions = (
        f"(func $f{n} (param {'i32' if n else first_type}) (result i32) {'nop ' * padding} i32.const {n})"
        for n in order
    )
    return bytes(wat2wasm(f"(module {' '.join(functions)})"))


def test_a_map_with_more_functions(refusal):
    assert "lists 11 functions but the module has 10" in refusal(STRIPPED, SHAPES_MAP + "10:extra\n")


def test_a_map_that_is_cut_short(refusal):
    assert "cut short after line 7" in refusal(STRIPPED, SHAPES_MAP[: SHAPES_MAP.index("7:")])


def test_a_map_of_as_many_functions_in_another_order(refusal):
    names = ["report", *SHAPES]
    names[4], names[5] = names[5], names[4]
    assert "exports 'spin' as function 4, but the file has it at 5" in refusal(STRIPPED, map_of(names))


def test_a_map_of_another_program_of_the_same_size(refusal):
    assert "none of the module's exports" in refusal(STRIPPED, map_of(f"other{n}" for n in range(10)))


def test_a_map_with_gaps_and_wrapped_exports_is_taken():
    text = "0:report\n4:legalstub$spin\n5:spin\n6:measure.command_export\n8:ratio\n"
    table = table_of(STRIPPED, {"app.symbols": text.encode()})
    assert (table.name(5), table.name(9), table.warnings) == ("spin", "wasm-function[9]", [])


def test_a_map_that_only_the_count_supports_says_so():
    table = table_of(EMSCRIPTEN / "minified.wasm", symbols=[EMSCRIPTEN / "minified.js.symbols"])
    assert "spin" in names_of(table)
    assert [warning.code for warning in table.warnings] == ["symbols-unconfirmed"]


def test_a_twin_with_another_build_id(refusal):
    module, twin = (
        with_section(path, "build_id", encoding.sized(build_id))
        for path, build_id in ((STRIPPED, b"\x01\x02"), (UNSTRIPPED, b"\x01\x03"))
    )
    assert "build id is 0103 but the module's is 0102" in refusal(module, twin)


def test_a_twin_of_another_program(refusal):
    assert "has 3 functions but the module has 10" in refusal(
        STRIPPED, (FIXTURES / "ledger-v0.wasm").read_bytes()
    )


def test_a_twin_whose_functions_changed_places(refusal):
    assert "code differs" in refusal(without_sections(program([0, 1, 2]), "name"), program([1, 0, 2]))


def test_a_twin_that_is_stripped_too(refusal):
    assert "stripped too" in refusal(STRIPPED, STRIPPED.read_bytes())


def test_a_large_twin_that_was_encoded_again_is_taken_with_a_warning_unless_it_differs(refusal):
    module = without_sections(program(range(60)), "name")
    table = table_of(module, {"app.debug.wasm": program(range(60), padding=2)})
    assert (table.name(59), [each.code for each in table.warnings]) == ("f59", ["symbols-unconfirmed"])
    assert "different signatures" in refusal(module, program(range(60), first_type="f32"))
    assert "code differs, in function 0" in refusal(module, program(range(60), padding=99))


def test_dwarf_of_another_build(refusal):
    dwarf = without_sections(EMSCRIPTEN / "split.wasm.debug.wasm", "[a-z]+")
    assert "are not where the module has them" in refusal(STRIPPED, dwarf)


def test_embedded_dwarf_that_went_stale():
    stale = without_sections(EMSCRIPTEN / "split.wasm.debug.wasm", "[a-z_]+")[8:]
    table = table_of(STRIPPED.read_bytes() + stale)
    assert symbols_of(table) == symbols_of(table_of(STRIPPED))
    assert [warning.code for warning in table.warnings] == ["symbols-mismatch"]


def test_a_source_map_of_another_module(refusal):
    assert "but the module's code is at" in refusal(STRIPPED, (EMSCRIPTEN / "sourced.wasm.map").read_text())


def test_a_source_map_that_is_off_by_one_byte(refusal):
    module = without_sections(EMSCRIPTEN / "sourced.wasm", "name")
    source_map = json.loads((EMSCRIPTEN / "sourced.wasm.map").read_text())
    assert source_map["mappings"].startswith("8Q")
    source_map["mappings"] = "6Q" + source_map["mappings"][2:]
    assert "where no instruction starts" in refusal(module, json.dumps(source_map))


def test_a_folder_serves_each_module_its_own_file_without_complaint(tmp_path):
    with zipfile.ZipFile(tmp_path / "pkg-1.0-py3-none-any.whl", "w") as wheel:
        wheel.write(UNSTRIPPED, "pkg/core.so")
        wheel.write(FIXTURES / "ledger-v0.wasm", "pkg/other.so")
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/renamed.js.symbols").write_bytes((EMSCRIPTEN / "mapped.js.symbols").read_bytes())
    (tmp_path / "unrelated.js.symbols").write_text(map_of("abcde"))
    for module in (STRIPPED, EMSCRIPTEN / "mapped.wasm"):
        table = table_of(module, symbols=[tmp_path])
        assert (set(SHAPES) - set(names_of(table)), table.warnings) == (set(), [])
    assert table_of(EMSCRIPTEN / "minified.wasm", symbols=[tmp_path]).name(1) == "wasm-function[1]"


def test_a_rebuilt_file_is_read_again_and_a_stale_one_refused(tmp_path):
    path = tmp_path / "names.txt"
    path.write_text(SHAPES_MAP)
    library, module = SymbolLibrary([path]), parse_module(STRIPPED.read_bytes(), "app.wasm")
    assert name_module(module, library=library).name(9) == "divide(int, int)"
    path.write_text(SHAPES_MAP.replace("divide", "quotient"))
    assert name_module(module, library=library).name(9) == "quotient(int, int)"
    rebuilt = parse_module((EMSCRIPTEN / "mapped.wasm").read_bytes(), "app.wasm")
    assert [warning.code for warning in name_module(rebuilt, library=library).warnings] == [
        "symbols-mismatch"
    ]
