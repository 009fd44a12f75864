import pytest
import wasmtime

from collector.runtimes.dotnet.hooks import INLINING_MESSAGE, locate_hooks
from collector.runtimes.dotnet.locator import locate_profiler
from collector.runtimes.patch import FUNCTION_PREFIX, GLOBAL_PREFIX, hook_edits
from collector.wasm.module import Kind
from collector.wasm.parser import parse_module
from tests.support.dotnet import runtime_module

# From a disassembly.
STOCK = {
    8: ({"inline": 431, "translate": 369, "prepare": 219}, None),
    9: ({"inline": 407, "translate": 354, "prepare": 191}, None),
    10: ({"inline": 417, "translate": 364, "prepare": 194, "raise": 231}, {"enter": 222, "leave": 225}),
}


def edited(data, edits):
    for start, end, new in reversed(edits):
        data = data[:start] + new + data[end:]
    return data


def hooks_of(data):
    module = parse_module(data)
    hooks = locate_hooks(module, locate_profiler(module))
    exports = parse_module(edited(data, hooks.edits)).exported(Kind.FUNCTION).items()
    return hooks, {name.removeprefix(FUNCTION_PREFIX): at for name, at in exports if FUNCTION_PREFIX in name}


@pytest.mark.parametrize("version", STOCK)
def test_hooks_a_stock_runtime(version):
    hooks, functions = hooks_of(runtime_module(version).read_bytes())
    assert (functions, hooks.raisers, hooks.inliner_unrecognised) == (*STOCK[version], None)


def test_an_inliner_that_is_not_found_costs_only_its_own_hooks():
    hooks, functions = hooks_of(
        runtime_module(10).read_bytes().replace(INLINING_MESSAGE, INLINING_MESSAGE.upper())
    )
    assert list(functions) == ["raise"]
    assert "'Inline start method' was not found" in hooks.inliner_unrecognised


def test_a_hook_is_off_until_set_and_lets_one_call_through():
    data = bytes(
        wasmtime.wat2wasm("""(module (global i32 (i32.const 5)) (table 2 funcref) (elem (i32.const 1) $other)
            (func $subtract (param i32 i32) (result i32) (local i64) (i32.sub (local.get 0) (local.get 1)))
            (func $other (param i32 i32) (result i32) (i32.mul (local.get 0) (local.get 1)))
            (func (export "run") (result i32) (call $subtract (global.get 0) (i32.const 3))))""")
    )
    store = wasmtime.Store()
    module = wasmtime.Module(store.engine, edited(data, hook_edits(parse_module(data), {"it": 0})))
    exports = wasmtime.Instance(store, module, []).exports(store)
    results = []
    for state in (0, 1, -1):
        exports[GLOBAL_PREFIX + "it"].set_value(store, state)
        results.append([exports["run"](store), exports["run"](store)])
    assert results == [[2, 2], [15, 15], [2, 15]]
