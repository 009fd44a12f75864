"""Which functions are taken for the allocator, and what is said when it is in doubt."""

import pytest
import wasmtime

from collector.capture.instrument.allocator_forms import parse_allocators
from collector.capture.instrument.allocators import find_allocator
from collector.capture.instrument.heap_probes import CONNECT_HEAP_EXPORT
from collector.capture.instrument.rewriter import Engine, rewrite
from collector.capture.instrument.scan import Exceptions
from collector.model.heap import LIVE_UNKNOWN
from collector.symbols.files import SymbolLibrary
from collector.symbols.naming import name_module
from collector.wasm.module import Kind
from collector.wasm.parser import parse_module
from tests.support.command import NODE_MODULES

GIVES = "(param i32) (result i32) (i32.const 8)"
MALLOC, FREE = f"(func $malloc {GIVES})", "(func $free (param i32))"
# With no names but those of exports.
STRIPPED = f'(func (export "malloc") {GIVES}) (func (export "free") (param i32))'
USER = "(func (call 1 (call 0 (i32.const 4))))"


def parsed(fields):
    return parse_module(bytes(wasmtime.wat2wasm(f"(module {fields})")), "app.wasm")


def found_in(module, *named, side_files=None):
    table = name_module(module, side_files or {}, SymbolLibrary())
    return find_allocator(module, table, parse_allocators(named)), table


@pytest.mark.parametrize(
    ("functions", "named", "wrapped", "said"),
    [
        (MALLOC + FREE, (), {0, 1}, []),
        (f"(func $get {GIVES})", (), set(), ["missing"]),
        (MALLOC, (), {0}, ["no-free"]),
        ("(func $malloc (param f32) (result i32) (i32.const 8))" + FREE, (), set(), ["signature", "missing"]),
        (f"(func $get {GIVES})" + FREE, ("malloc=get",), {0, 1}, []),
        (f"(func $get {GIVES})" + FREE, ("calloc=get",), set(), ["signature", "missing"]),
        (MALLOC + FREE, ("malloc=typo",), {0, 1}, ["unmatched"]),
        (STRIPPED + USER, (), {0, 1}, ["no-realloc"]),
        (STRIPPED + "(func)", (), {0, 1}, ["bypassed"]),
        (
            f"(func {GIVES}) (func (param i32))" + USER,
            ("malloc=wasm-function[0],free=wasm-function[1]",),
            {0, 1},
            ["no-realloc"],
        ),
        (
            f"(func $inner {GIVES}) (func $malloc (param i32) (result i32) (call 0 (local.get 0)))" + FREE,
            (),
            {0, 1, 2},
            [],
        ),
    ],
)
def test_what_is_found_and_said(functions, named, wrapped, said):
    allocator, _ = found_in(parsed(f"(memory 1) {functions}"), *named)
    assert set(allocator.shapes) == wrapped
    assert [notice.code.removeprefix("allocator-") for notice in allocator.notices] == said
    if wrapped:
        assert allocator.is_followed != any(LIVE_UNKNOWN in notice.fields for notice in allocator.notices)


@pytest.mark.parametrize(
    "fields",
    ["(func)", '(import "env" "malloc" (func (param i32) (result i32))) (import "env" "m" (memory 1))'],
)
def test_a_module_that_needs_no_allocator_is_not_said_to_lack_one(fields):
    assert found_in(parsed(fields))[0].notices == ()


def test_minified_exports_are_known_by_their_loaders_names():
    dist = NODE_MODULES / "sql.js/dist"
    module = parse_module((dist / "sql-wasm.wasm").read_bytes(), "sql-wasm.wasm")
    allocator, table = found_in(module, side_files={"sql-wasm.js": (dist / "sql-wasm.js").read_bytes()})
    assert {"malloc", "free"} <= set(map(table.name, allocator.shapes))
    assert allocator.is_followed


@pytest.mark.parametrize("exceptions", [Exceptions.NONE, Exceptions.EXNREF])
def test_a_module_runs_where_nothing_connects_its_probes(exceptions):
    grows = '(func (export "run") (result i32) (memory.grow (call $malloc (i32.const 4))))'
    module = parsed(f"(memory 3) {MALLOC} {FREE} {grows}")
    data = rewrite(module, "hash", (), Engine(exceptions), allocator=found_in(module)[0]).data
    assert CONNECT_HEAP_EXPORT in parse_module(data).exported(Kind.FUNCTION)
    config = wasmtime.Config()
    config.wasm_exceptions = True
    store = wasmtime.Store(wasmtime.Engine(config))
    run = wasmtime.Instance(store, wasmtime.Module(store.engine, data), []).exports(store)["run"]
    assert [run(store), run(store)] == [3, 11]
