"""Growth and blocks, in a browser. The expected bytes are read from the sources in heaps/."""

from pathlib import Path

import pytest
import wasmtime

from tests.capture.instrument.apps import ONE_MEMORY, Recording, run_unprofiled, write_app

SOURCES = Path(__file__).parent / "heaps"
PAGE = 65536
MEMORY = ("--memory", "--allocator", "malloc=pool_get@1,free=pool_put@1")
OUTSIDE = "(outside recorded functions)"
# By the allocator's caller: blocks, their bytes, and the bytes that it keeps.
BLOCKS = {
    "keep_100": (2, 200, 200),
    "keep_21": (1, 21, 21),
    "keep_none": (2, 500, 0),
    "keep_50": (3, 560, 50),
    "keep_64": (2, 664, 64),
    "keep_70": (1, 70, 70),
    "keep_40": (2, 740, 40),
    "keep_900": (2, 980, 900),
    "allocate_33": (1, 33, 0),
    OUTSIDE: (1, 5, 0),
}
GROWTH = {"grow_wide": 4 * PAGE, "grow_narrow": 5 * PAGE, OUTSIDE: PAGE}


def heap_app(folder, prelude=""):
    write_app(folder, prelude + (SOURCES / "cases.js").read_text())
    for source in SOURCES.glob("*.wat"):
        (folder / f"{source.stem}.wasm").write_bytes(wasmtime.wat2wasm(source.read_text()))
    return folder


def blocks(recording):
    columns = [recording.by_path(name) for name in ("allocations", "allocated_bytes", "live_bytes")]
    return {path: tuple(column[path] for column in columns) for path in columns[0]}


@pytest.fixture(
    scope="module", params=["wasm-inline", pytest.param("wasm-called", marks=pytest.mark.integration)]
)
def recording(request, tmp_path_factory):
    app = heap_app(tmp_path_factory.mktemp("heaps"), ONE_MEMORY * (request.param == "wasm-called"))
    recording = Recording(app, *MEMORY)
    assert set(recording.profile.threads[0].costs.modules.values()) == {request.param}
    return recording


def test_the_app_sees_no_difference(chromium, recording):
    assert recording.results == run_unprofiled(chromium, recording.path.parent)
    assert recording.profile.info.repaired_events == 0


def test_a_block_counts_once_for_the_allocators_caller(recording):
    assert blocks(recording) == BLOCKS
    assert recording.paths()["keep_21 > calloc > with_header > malloc"] == 1


def test_growth_is_charged_to_the_stack_that_asked(recording):
    expected = {**GROWTH, "grow > sbrk": 2 * PAGE, "grow_by_host > js:resize": 3 * PAGE}
    assert recording.by_path("grown_bytes") == expected


def test_a_shared_memory_is_said_to_have_no_live_figure(recording):
    assert "shared.wasm" in recording.warnings["allocator-threads"]


def test_growth_in_an_unprobed_function_is_its_callers_without_the_memory_option(tmp_path):
    recording = Recording(heap_app(tmp_path), "--include", "grow*", "--exclude", "js:*")
    assert recording.by_path("grown_bytes") == {**GROWTH, "grow": 2 * PAGE, "grow_by_host": 3 * PAGE}
    assert "allocations" not in recording.profile.tree.counts
    assert not [code for code in recording.warnings if code.startswith("allocator")]


@pytest.mark.integration
def test_an_allocator_that_a_filter_leaves_out_is_still_followed(tmp_path):
    recording = Recording(heap_app(tmp_path), *MEMORY, "--include", "keep_*", "--include", "allocate_*")
    assert "malloc" not in recording.calls()
    assert blocks(recording) == BLOCKS


@pytest.mark.integration
def test_the_profile_says_when_an_instance_was_collected(tmp_path):
    script = """
    let isCollected = false;
    globalThis.registry = new FinalizationRegistry(() => { isCollected = true; });
    await (async () => {
      const imports = { host: { resize() {} } };
      const { instance } = await WebAssembly.instantiateStreaming(fetch("bump.wasm"), imports);
      instance.exports.keep_100();
      registry.register(instance.exports.memory);
    })();
    const rest = () => new Promise((resolve) => setTimeout(resolve, 10));
    for (; !isCollected; await rest()) new ArrayBuffer(100_000_000);
    await rest();
    globalThis.results = true;"""
    recording = Recording(write_app(heap_app(tmp_path), script), "--memory", "--timeout", 60)
    assert "bump.wasm" in recording.warnings["heap-collected"]
