"""The shapes that an optimiser gives to the function by which an image finds a method's code."""

import pytest
import wasmtime

from collector.runtimes.dotnet.compiled.lookup import find_array
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.wasm.parser import parse_module

SCALED = "(i32.shl (local.get 0) (i32.const 2))"
PAST_THE_END = "(if (i32.gt_s (local.get 0) (i32.const 41)) (then (return (i32.const 0))))"
# Each looks in 42 words at 5000.
SHAPES = {
    "offset": f"{PAST_THE_END} (i32.load offset=5000 {SCALED})",
    "sum": f"""(block (br_if 0 (i32.ge_u (local.get 0) (i32.const 42)))
        (return (i32.load (i32.add {SCALED} (i32.const 5000))))) (i32.const 0)""",
    "switch": f"""(block (block (br_table 0 0 1 (i32.add (local.get 0) (i32.const 2))))
        (return (i32.const 7))) {PAST_THE_END} (i32.load offset=5000 {SCALED})""",
    "merged": "(call $merged (local.get 0) (i32.const 5000))",
}
UNKNOWN = {
    "loop": "(loop (br 0)) (i32.const 0)",
    "recursion": "(call 0 (local.get 0))",
    "no array": "(i32.add (local.get 0) (i32.const 9))",
    "other width": "(i32.load (i32.shl (local.get 0) (i32.const 3)))",
}


def module_with(body):
    load = f"(i32.load (i32.add {SCALED} (local.get 1)))"
    merged = f"(func $merged (param i32 i32) (result i32) {PAST_THE_END} {load})"
    return parse_module(
        bytes(wasmtime.wat2wasm(f"(module (memory 1) (func (param i32) (result i32) {body}) {merged})"))
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_finds_the_array(shape):
    assert find_array(module_with(SHAPES[shape]), 0, 1000) == (5000, 42)


@pytest.mark.parametrize("shape", UNKNOWN)
def test_refuses_any_other(shape):
    with pytest.raises(UnrecognisedRuntimeError, match="unknown form"):
        find_array(module_with(UNKNOWN[shape]), 0, 1000)
