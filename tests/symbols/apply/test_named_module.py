"""`collector symbolize MODULE.wasm`. V8 and wasmtime read the result."""

import gzip
import re
import subprocess

import pytest
import wasmtime
import wasmtime.component

from collector.symbols.sources.name_section import read_function_names
from collector.wasm import encoding
from collector.wasm.module import SectionId
from collector.wasm.parser import MODULE_HEADER, core_modules, parse_module
from tests.support.command import collector
from tests.symbols.samples import EMSCRIPTEN, SHAPES, SHAPES_MAP, STRIPPED, UNSTRIPPED, with_section
from tests.symbols.test_symbols_command import component_of

TRAP = """
const module_ = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
try { new WebAssembly.Instance(module_, { env: { report() {} } }).exports.ratio(1, 0); }
catch (error) { console.log(error.stack); }
"""


def named(folder, data, symbols=UNSTRIPPED):
    (folder / "app.wasm").write_bytes(data)
    collector("symbolize", folder / "app.wasm", "--symbols", symbols, "-o", folder / "named.wasm")
    return (folder / "named.wasm").read_bytes()


def names_in(data):
    return list(read_function_names(parse_module(data)).values())


def trap_in(folder):
    command = ["node", "-e", TRAP, folder / "named.wasm"]
    return re.findall(r"at (.*) \(wasm:", subprocess.check_output(command, text=True))


@pytest.mark.parametrize("source", ["twin", "map"])
def test_an_engine_shows_the_names_and_the_code_is_the_same(tmp_path, source):
    (tmp_path / "app.symbols").write_text(SHAPES_MAP)
    before = STRIPPED.read_bytes()
    after = named(tmp_path, before, UNSTRIPPED if source == "twin" else tmp_path / "app.symbols")
    end = parse_module(before).section(SectionId.CODE).end
    assert after[:end] == before[:end]
    assert names_in(after) == ["report", *SHAPES]
    assert trap_in(tmp_path) == ["divide(int, int)", "ratio"]
    wasmtime.Module.validate(wasmtime.Engine(), after)


def test_other_names_and_sections_are_kept_in_order(tmp_path):
    module_name, local_names = encoding.section(0, encoding.name("shapes")), encoding.section(2, b"\0")
    before = with_section(with_section(STRIPPED, "name", module_name + local_names), "producers", b"\0")
    module = parse_module(named(tmp_path, before))
    (section,) = module.custom_sections("name")
    assert module.payload(section).startswith(module_name)
    assert module.payload(section).endswith(local_names)
    assert [each.name for each in module.sections[-2:]] == ["name", "producers"]
    assert trap_in(tmp_path)[0] == "shapes.divide(int, int)"


def test_a_damaged_name_section_before_the_code_moves_nothing(tmp_path):
    before = MODULE_HEADER + encoding.custom_section("name", b"\1\x7f") + STRIPPED.read_bytes()[8:]
    (tmp_path / "app.symbols").write_text(SHAPES_MAP)
    after = named(tmp_path, before, tmp_path / "app.symbols")
    assert parse_module(after).bodies == parse_module(before).bodies
    assert trap_in(tmp_path) == ["divide(int, int)", "ratio"]


def test_each_core_module_of_a_component(tmp_path):
    (tmp_path / "debug.wasm").write_bytes(component_of(MODULE_HEADER, UNSTRIPPED.read_bytes()))
    after = named(tmp_path, component_of(MODULE_HEADER, STRIPPED.read_bytes()), tmp_path / "debug.wasm")
    assert [names_in(after[start:end]) for start, end in core_modules(after)] == [[], ["report", *SHAPES]]
    wasmtime.component.Component(wasmtime.Engine(), after)


def test_gzip_in_and_out_and_what_stays_unnamed(tmp_path):
    (tmp_path / "app.wasm.gz").write_bytes(gzip.compress(STRIPPED.read_bytes()))
    said = collector("symbolize", tmp_path / "app.wasm.gz", "-o", tmp_path / "named.wasm.gz").stderr
    assert names_in(gzip.decompress((tmp_path / "named.wasm.gz").read_bytes())) == [
        "report",
        "spin",
        "measure",
        "ratio",
    ]
    assert "6 of the functions have no name" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--symbols", EMSCRIPTEN / "mapped.js.symbols", "-o", "named.wasm"], "Refused"),
        (["--symbols", UNSTRIPPED], "an output file"),
        (["--module", UNSTRIPPED, "-o", "named.wasm"], "with no --module"),
    ],
)
def test_nothing_is_written_after_a_mistake(tmp_path, options, message):
    said = collector(
        "symbolize", STRIPPED, *options, expect=1 if message == "Refused" else 2, cwd=tmp_path
    ).stderr
    assert message in " ".join(said.split())
    assert not (tmp_path / "named.wasm").exists()
