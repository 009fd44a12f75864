import hashlib
from dataclasses import asdict, replace

import pytest

from collector.model import notices
from collector.store.reader import open_profile
from collector.store.writer import ProfileWriter
from collector.symbols.coverage import name_coverage
from tests.support.command import collector
from tests.support.synthetic import Call, write_profile
from tests.symbols.samples import (
    EMSCRIPTEN,
    FIXTURES,
    SHAPES,
    STRIPPED,
    UNSTRIPPED,
    table_of,
)

MAPPED = EMSCRIPTEN / "mapped.wasm"


@pytest.fixture
def saved(tmp_path):
    """Of 1,000 µs, 100 are in Python and 200 in exports, 400 unnamed in one module and 300 in the other."""
    tables = {hashlib.sha256(path.read_bytes()).hexdigest(): table_of(path) for path in (STRIPPED, MAPPED)}
    (first, clang), (second, emscripten) = tables.items()
    calls = [
        Call(clang.function(4, first), 100, 600, [Call(clang.function(5, first), 100, 500)]),
        Call(emscripten.function(9, second), 600, 1000, [Call(emscripten.function(10, second), 600, 900)]),
    ]
    modules = [table.module(digest) for digest, table in tables.items()]
    path = tmp_path / "store/abcd1234.wprof"
    return write_profile(path, {"main": [Call("app.main", 0, 1000, calls)]}, modules=modules)


def names_in(path):
    return [function.name for function in open_profile(path).functions]


def test_the_named_share_and_the_flag_for_each_unnamed_module(saved):
    coverage = name_coverage(open_profile(saved))
    assert coverage.named_share == pytest.approx(0.3)
    first, second = (notice.message for notice in coverage.notices)
    assert first.startswith("In shapes-stripped.wasm, 1 function has no name (40.0% of the time).")
    assert second.startswith("In mapped.wasm, 1 function has no name (30.0% of the time).")
    assert "emcc --profiling-funcs" in second


def test_symbols_name_a_profile_without_its_modules(saved):
    before = open_profile(saved)
    result = collector(
        "symbolize", "latest", "--symbols", UNSTRIPPED, "--symbols", f"{EMSCRIPTEN}/mapped.js.symbols"
    )
    after = open_profile(saved)
    assert names_in(saved) == ["app.main", "spin", "collatz_steps(unsigned int)", "ratio", "divide(int, int)"]
    assert (after.functions[2].file, after.functions[2].line) == (
        "/src/shapes.cpp",
        SHAPES[names_in(saved)[2]],
    )
    assert after.tree.self_us.tolist() == before.tree.self_us.tolist()
    assert "100.0% of its time is named" in result.stderr
    assert "warning" not in result.stderr


def test_a_module_brings_the_files_beside_it_and_output_leaves_the_original(saved, tmp_path):
    original = saved.read_bytes()
    result = collector("symbolize", saved, "--module", MAPPED, "-o", tmp_path / "named.wprof")
    assert names_in(tmp_path / "named.wprof")[2:] == ["wasm-function[5]", "ratio", "divide(int, int)"]
    assert saved.read_bytes() == original
    assert "In shapes-stripped.wasm" in result.stderr


def test_an_unstripped_module_given_as_the_module_serves_as_a_twin(saved):
    collector("symbolize", saved, "--module", UNSTRIPPED)
    assert names_in(saved)[2] == "collatz_steps(unsigned int)"


def test_a_source_map_adds_lines_and_text_and_keeps_names(saved):
    collector("symbolize", saved, "--symbols", EMSCRIPTEN / "sourced.wasm.map")
    profile = open_profile(saved)
    ratio = profile.functions[3]
    assert (ratio.name, ratio.line) == ("ratio", SHAPES["ratio"] + 1)
    assert profile.detail.source(ratio.source) == (FIXTURES / "shapes.cpp").read_text()


def test_a_file_that_fits_no_module_is_refused_and_nothing_is_written(saved):
    original = saved.read_bytes()
    wrong = FIXTURES / "ledger-v0.wasm"
    result = collector("symbolize", saved, "--symbols", UNSTRIPPED, "--symbols", wrong, expect=1)
    assert f"Refused {wrong}" in result.stderr
    assert saved.read_bytes() == original


def test_a_profile_needs_symbols_and_wasm_functions(saved, tmp_path):
    assert "--symbols" in collector("symbolize", saved, expect=2).stderr
    python_only = write_profile(tmp_path / "python.wprof", {"main": [Call("app.main", 0, 10)]})
    assert "--native" in collector("symbolize", python_only, "--symbols", UNSTRIPPED, expect=1).stderr


@pytest.mark.parametrize("has_fields", [True, False], ids=["with fields", "as in format 1"])
def test_new_names_clear_only_that_modules_symbol_warnings(saved, has_fields):
    stale = notices.symbols_mismatch(module=STRIPPED.name, file="old.symbols", reason="it is old")
    kept = [
        notices.symbols_missing(module=MAPPED.name, url="a.debug"),
        notices.go_stacks(module=STRIPPED.name),
    ]
    info = asdict(replace(open_profile(saved).info, warnings=[stale, *kept]))
    if not has_fields:
        info["warnings"] = [{"code": each["code"], "message": each["message"]} for each in info["warnings"]]
    writer = ProfileWriter(saved)
    writer.set_meta("info", info)
    writer.commit()
    assert open_profile(saved).info.warnings == [stale, *kept]
    collector("symbolize", saved, "--symbols", UNSTRIPPED)
    assert open_profile(saved).info.warnings == kept
