from pathlib import Path

import pytest
import wasmtime

from collector.wasm import encoding
from collector.wasm.module import Kind, constant_value
from collector.wasm.parser import core_modules, parse_module
from collector.wasm.reader import MalformedModuleError, Reader
from collector.wasm.types import F64, I32, FunctionType

NODE_MODULES = Path(__file__).parents[2] / "node_modules"

EVERY_SECTION = """(module $sample
  (rec (type $pair (struct (field i8) (field (ref null $list)))) (type $list (array (mut (ref null $pair)))))
  (import "env" "log" (func $log (param i32)))
  (import "env" "base" (global $base i32))
  (table 4 funcref) (memory 1 2) (tag $oops (param i32))
  (global $counter (mut i64) (i64.const -5))
  (func $scale (export "größe") (param i32) (result f64) (local i64 i64)
    (f64.mul (f64.load offset=24 (local.get 0)) (f64.const 1.5)))
  (func $boot (block (br_table 0 1 0 (i32.const -200))) (call $log (i32.const 7)))
  (start $boot)
  (elem (i32.const 1) $scale $log)
  (elem funcref (ref.null func) (ref.func $boot))
  (data (i32.const 16) "hello") (data (global.get $base) "moved") (data "passive"))"""


@pytest.fixture(scope="module")
def module():
    return parse_module(bytes(wasmtime.wat2wasm(EVERY_SECTION)))


def test_reads_every_section(module):
    assert module.types[:2] == [None, None]
    assert [(item.name, item.kind) for item in module.imports] == [("log", 0), ("base", 3)]
    assert module.exported(Kind.FUNCTION) == {"größe": 1}
    assert module.signature(1) == FunctionType((I32,), (F64,))
    assert (module.function_count, module.start_function, len(module.tags)) == (3, 2, 1)
    assert module.memories[0][:2] == (1, 2)
    assert module.globals[0].initial[0].operands == (-5,)
    assert [(each.table, each.functions) for each in module.elements] == [(0, [1, 0]), (None, [None, 2])]
    segments = [(constant_value(each.offset), module.payload(each)) for each in module.data_segments]
    assert segments == [(16, b"hello"), (None, b"moved"), (None, b"passive")]
    assert b"scale" in module.payload(module.custom_sections("name")[0])


def test_decodes_instructions(module):
    assert [(each.name, *each.operands) for each in module.instructions(1)] == [
        ("local.get", 0),
        ("f64.load", (24, 3, 0)),
        ("f64.const", 1.5),
        ("f64.mul",),
        ("end",),
    ]
    assert [each.operands for each in module.instructions(2)][:3] == [(None,), (-200,), ([0, 1], 0)]


def test_agrees_with_wasmtime_on_a_real_module():
    data = (NODE_MODULES / "sql.js/dist/sql-wasm.wasm").read_bytes()
    ours = parse_module(data)
    config = wasmtime.Config()
    config.cranelift_opt_level = "none"
    theirs = wasmtime.Module(wasmtime.Engine(config), data)
    assert [item.name for item in ours.exports] == [item.name for item in theirs.exports]
    assert [item.name for item in ours.imports] == [item.name for item in theirs.imports]
    for function in range(len(ours.imported_functions), ours.function_count, 7):
        names = [each.name for each in ours.instructions(function)]
        assert names.count("end") == 1 + sum(map(names.count, ("block", "loop", "if")))


@pytest.mark.parametrize("value", [0, 63, 64, -64, -65, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)])
def test_integers_round_trip(value):
    assert Reader(encoding.signed(value), "x").signed(64) == value
    assert Reader(encoding.unsigned(abs(value)), "x").unsigned(64) == abs(value)


@pytest.mark.parametrize(
    ("data", "position", "problem"),
    [
        (b"<!doctype html>", 0, "signature"),
        (b"\0asm\x0d\0\x01\0", 4, "component"),
        (b"\0asm\1\0\0\0\x01\x20\x00", 10, "type section is cut short"),
        (b"\0asm\1\0\0\0\x01\x05\xff\xff\xff\xff\x0f", 10, "4294967295 items"),
        (b"\0asm\1\0\0\0\x01\xff\xff\xff\xff\xff\x01", 9, "32 bits"),
        (b"\0asm\1\0\0\0\x03\x02\x01\x00", 11, "not a function type"),
        (b"\0asm\1\0\0\0\x03\x01\x00\x01\x01\x00", 11, "out of order"),
    ],
)
def test_errors_name_the_file_and_position(data, position, problem):
    with pytest.raises(MalformedModuleError, match=rf"app\.wasm: .*{problem}.* at byte {position} "):
        parse_module(data, "app.wasm")


def test_finds_the_core_modules_of_nested_components():
    text = "(component (component (core module (func) (func))) (core module (func)))"
    data = bytes(wasmtime.wat2wasm(text))
    assert [parse_module(data[start:end]).function_count for start, end in core_modules(data)] == [2, 1]
