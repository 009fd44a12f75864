"""One page uses WebAssembly in every way, and is run with and without the profiler."""

import shutil
from pathlib import Path

import pytest
import wasmtime

from collector.model.correction import _LEAF_SUFFIX
from collector.wasm import encoding
from collector.wasm.parser import parse_module
from tests.capture.instrument.apps import ONE_MEMORY, Recording, run_unprofiled, write_app

HERE = Path(__file__).parent
WAYS = ("streaming", "compile-streaming", "bytes", "view", "compile", "constructors")
WORKER = (
    """onmessage = async ({ data }) => postMessage((await WebAssembly.instantiate(data)).exports.fib(10));"""
)


@pytest.fixture(
    scope="module", params=["wasm-inline", pytest.param("wasm-called", marks=pytest.mark.integration)]
)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def app(tmp_path_factory, kind):
    script = ONE_MEMORY * (kind == "wasm-called") + (HERE / "scenarios.js").read_text()
    folder = write_app(tmp_path_factory.mktemp("app"), script)
    (folder / "worker.js").write_text(WORKER)
    for built in HERE.glob("fixtures/*.wasm"):
        shutil.copy(built, folder)
    for source in HERE.glob("fixtures/*.wat"):
        (folder / f"{source.stem}.wasm").write_bytes(wasmtime.wat2wasm(source.read_text()))

    fib = (folder / "fib.wasm").read_bytes()
    stripped = fib[: parse_module(fib).custom_sections("name")[0].header]
    copies = dict.fromkeys((*WAYS, "reflected", "library", "posted"), fib)
    copies |= dict.fromkeys(("mapped", "mapped-sync", "mapped-badly"), stripped)
    for number, (name, data) in enumerate(copies.items()):
        # Modules are told apart by content, and downloads by size.
        (folder / f"{name}.wasm").write_bytes(
            data + encoding.custom_section("pad", bytes(1000 + 50 * number))
        )
    (folder / "mapped.js.symbols").write_text("0:_ZN4math3fibEi\n")
    (folder / "mapped-sync.js.symbols").write_text("0:größe::fib\r\n", encoding="utf-16")
    (folder / "mapped-badly.js.symbols").write_text("0:fib\nnonsense\n")
    (folder / "truncated.wasm").write_bytes(fib[:40])
    return folder


@pytest.fixture(scope="module")
def recording(app):
    return Recording(app)


def bare(name):
    """Without a C++ return type, template arguments or parameters."""
    return name.partition("(")[0].partition("<")[0].rpartition(" ")[2]


def test_the_app_sees_no_difference(chromium, app, recording):
    assert recording.results == run_unprofiled(chromium, app)
    assert recording.profile.info.repaired_events == 0


@pytest.mark.integration
def test_following_allocators_changes_no_result_and_no_count(app, recording):
    followed = Recording(app, "--memory", name="followed")
    assert followed.results == recording.results
    assert followed.paths("shapes.wasm") == recording.paths("shapes.wasm")
    assert followed.by_path("allocations", "shapes.wasm")
    assert followed.by_path("allocations", "shapes-exnref.wasm")


def test_the_cost_of_the_kind_of_probe_in_use_is_measured(recording, kind):
    page, worker = (thread.costs for thread in recording.profile.threads)
    assert set(page.modules.values()) == {kind}
    assert set(worker.modules.values()) == {kind.replace("inline", "portable")}
    assert set(page.kinds) >= {kind, kind + _LEAF_SUFFIX, "js"}
    assert page.clock_read_ns > 0
    assert page.kinds[kind].least_share > 0 == page.kinds["js"].least_share
    assert recording.profile.overhead.unmeasured_calls == 0


@pytest.mark.parametrize("fixture", ["calls", "shapes", "shapes-exnref", "collatz"])
def test_counts_match_what_compiled_code_tallied(recording, fixture):
    tally = {bare(name): count for name, count in recording.results[fixture]["tally"].items()}
    calls = {bare(name): count for name, count in recording.calls(f"{fixture}.wasm").items()}
    assert len(tally) >= 4
    assert {name: calls.get(name) for name in tally} == tally
    assert calls["js:tally"] == sum(tally.values())


def test_calls_nest_after_longjmp_throw_and_panic(recording):
    def callers(name):
        [exact] = {
            each.name for each in recording.profile.functions if bare(each.name) == name and not each.sampled
        }
        return {tuple(bare(each.name) for each in stack[:-1]) for stack in recording.stacks_of(exact)}

    assert callers("after_jump") == {("run", "jump")}
    assert callers("geometry::recover") == {("run",)}
    assert callers("geometry::Guard::~Guard") == {("run", "geometry::Square::area")}
    assert callers("run") == {()}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_compile_is_caught(recording, way):
    assert recording.calls(f"{way}.wasm") == {"fib": 177}


def test_calls_nest_after_traps(recording):
    paths = {path: calls for path, calls in recording.paths("traps.wasm").items() if "> overflow" not in path}
    assert paths == {
        "trap": 1,
        "trap > divide": 1,
        "hidden": 1,
        "overflow": 1,
        "throw": 1,
        "throw > js:fail": 1,
        "after": 4,
        "after > divide": 4,
        "outer": 1,
        "outer > js:attempt": 1,
        "outer > js:attempt > trap": 1,
        "outer > js:attempt > trap > divide": 1,
        "outer > js:attempt > after": 1,
        "outer > js:attempt > after > divide": 1,
        "outer > after": 1,
        "outer > after > divide": 1,
    }


def test_an_overflow_of_the_stack_names_the_probes(recording):
    assert "--exclude" in recording.warnings["stack-overflow"]


def test_imports_are_read_as_instantiate_is_called(recording):
    assert recording.results["reusedImports"] == [[1, 2, 3]] * 2


def test_a_million_tail_calls_use_one_frame(recording):
    expected = {"run": 1, "run > even": 500_001, "run > odd": 500_000, "run > pair": 1}
    assert recording.paths("features.wasm") == expected


def test_start_functions_are_counted(recording):
    assert recording.paths("starter.wasm") == {"boot": 3, "boot > prepare": 3, "boot > js:ready": 3}


def test_a_call_to_another_module_is_no_crossing(recording):
    assert recording.paths("library.wasm") == {"both > fib": 2}


def test_jspi_stacks_do_not_mix(recording):
    assert recording.paths("sleeper.wasm") == {
        "run": 2,
        "run > step": 5,
        "run > step > js:sleep": 5,
        "run > step > work": 5,
        "other": 1,
        "other > work": 1,
    }


def test_asyncify_rewinding_counts_as_resumes(recording):
    assert recording.paths("sleeper-asyncify.wasm") == {
        "run": 1,
        "run > step": 3,
        "run > step > js:sleep": 3,
        "run > step > work": 3,
        "other": 3,
        "other > work": 3,
    }
    assert recording.calls("sleeper-asyncify.wasm", "resumes") == {"run": 3, "step": 3, "js:sleep": 3}


def test_symbol_maps_beside_a_module_need_no_flag(recording):
    assert [bare(name) for name in recording.calls("mapped.wasm")] == ["math::fib"]
    assert recording.calls("mapped-sync.wasm") == {"größe::fib": 15}


def test_bad_files_are_named_with_a_position(recording):
    assert "mapped-badly.js.symbols" in recording.warnings["symbols-malformed"]
    assert "line 2" in recording.warnings["symbols-malformed"]
    assert recording.calls("mapped-badly.wasm") == {"fib": 15}
    assert "truncated.wasm" in recording.warnings["module-malformed"]
    assert "@+" in recording.warnings["module-malformed"]


def test_filters_and_muting(app, recording):
    options = ("--exclude", "js:tally", "--exclude", "geometry::Square", "--exclude", "geometri")
    filtered = Recording(app, *options, "--mute-hot", recording.path, name="filtered")
    assert filtered.results == recording.results
    paths = {" > ".join(map(bare, path.split(" > "))): n for path, n in filtered.paths("shapes.wasm").items()}
    assert paths["run > geometry::checked"] == 10
    assert not any("tally" in path or "area" in path for path in paths)
    assert filtered.paths("features.wasm") == {"run": 1, "run > pair": 1}
    assert "even, odd" in filtered.warnings["muted"]
    [unmatched] = [
        notice.message for notice in filtered.profile.info.warnings if "matched n" in notice.message
    ]
    assert "geometri" in unmatched and "geometry" in unmatched
