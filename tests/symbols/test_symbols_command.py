import json

import pytest

from collector.wasm import encoding
from collector.wasm.parser import parse_module
from tests.support.command import collector
from tests.symbols.samples import (
    EMSCRIPTEN,
    FIXTURES,
    SHAPES,
    STRIPPED,
    UNSTRIPPED,
    line_of,
    without_sections,
)


def rows(*arguments):
    return json.loads(collector("symbols", *arguments, "--format", "json").stdout)


def component_of(*modules):
    return b"\0asm\x0d\0\x01\0" + b"".join(encoding.section(1, module) for module in modules)


def test_indices_and_offsets_as_json():
    division = next(
        each for each in parse_module(STRIPPED.read_bytes()).instructions(9) if each.name == "i32.div_s"
    )
    assert rows(STRIPPED, "wasm-function[4]", hex(division.start), "--symbols", UNSTRIPPED) == [
        {"index": 4, "name": "spin", "file": "/src/shapes.cpp", "line": SHAPES["spin"], "source": "twin"},
        {
            "index": 9,
            "name": "divide(int, int)",
            "file": "/src/shapes.cpp",
            "line": line_of("top / bottom"),
            "source": "twin",
        },
    ]


def test_the_listing_finds_the_map_beside_the_module():
    result = collector("symbols", EMSCRIPTEN / "mapped.wasm")
    assert " 2  symbol-map  geometry::Grid::area() const" in result.stdout.splitlines()
    assert result.stderr == ""


def test_unnamed_functions_come_with_the_flag(tmp_path):
    (tmp_path / "app.wasm").write_bytes((EMSCRIPTEN / "mapped.wasm").read_bytes())
    result = collector("symbols", tmp_path / "app.wasm")
    assert "no name for 6 of 14. Link it with `emcc --profiling-funcs`" in result.stderr


def test_each_core_module_of_a_component(tmp_path):
    ledger = FIXTURES / "ledger-v0.wasm"
    (tmp_path / "app.wasm").write_bytes(component_of(without_sections(ledger, "name"), STRIPPED.read_bytes()))
    (tmp_path / "debug.wasm").write_bytes(component_of(ledger.read_bytes(), UNSTRIPPED.read_bytes()))
    listing = rows(tmp_path / "app.wasm", "--symbols", tmp_path / "debug.wasm")
    assert [row["name"] for row in listing if row["module"] == 1] == ["report", *SHAPES]
    assert "ledger::audit::check" in [row["name"] for row in listing if row["module"] == 0]
    result = collector("symbols", tmp_path / "app.wasm", "1:5", "--symbols", UNSTRIPPED)
    assert (result.stdout.split()[:3], result.stderr) == (["1:5", "twin", "collatz_steps(unsigned"], "")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([STRIPPED, "--symbols", EMSCRIPTEN / "mapped.js.symbols"], 1, "mapped.js.symbols for"),
        ([FIXTURES / "shapes.cpp"], 1, "shapes.cpp: expected the WebAssembly signature"),
        ([FIXTURES / "absent.wasm"], 1, "Cannot read"),
        ([STRIPPED, "--symbols", "absent.symbols"], 2, "absent.symbols does not exist"),
        ([STRIPPED, "10"], 2, "has no function 10"),
        ([STRIPPED, "app.symbols"], 2, "goes after --symbols"),
    ],
)
def test_errors(arguments, status, message):
    result = collector("symbols", *arguments, expect=status)
    assert message in result.stderr
    assert result.stdout == ""
