"""Probes make a module larger, and Chromium's main thread instantiates only 8 MB synchronously."""

import pytest
import wasmtime

from collector.capture.instrument.rewriter import SYNCHRONOUS_BYTES
from collector.wasm import encoding
from tests.capture.instrument.apps import Recording, write_app

pytestmark = pytest.mark.integration

FUNCTIONS = 1000
MODULE = '(module (func $seven (export "seven") (result i32) (i32.const 7)) {})'.format("(func)" * FUNCTIONS)
SCRIPT = """
const results = [];
for (const name of ["roomy", "tight", "full"]) {
  const module = await WebAssembly.compileStreaming(fetch(`${name}.wasm`));
  results.push(new WebAssembly.Instance(module).exports.seven());
}
const tight = new WebAssembly.Module(await (await fetch("tight.wasm")).arrayBuffer());
globalThis.results = [...results, new WebAssembly.Instance(tight).exports.seven()];
"""
# The bytes that are left for each function's probes: enough for those in line, for calls, and for neither.
ROOM = {"roomy": 400, "tight": 60, "full": 2}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder, small = write_app(tmp_path_factory.mktemp("app"), SCRIPT), bytes(wasmtime.wat2wasm(MODULE))
    for name, room in ROOM.items():
        padding = bytes(SYNCHRONOUS_BYTES - len(small) - room * FUNCTIONS)
        (folder / f"{name}.wasm").write_bytes(small + encoding.custom_section("padding", padding))
    return Recording(folder)


def test_the_app_runs(recording):
    assert recording.results == [7] * 4


def test_a_module_gets_the_best_probes_that_fit(recording):
    names = {module.hash: module.name for module in recording.profile.modules}
    kinds = {names[each]: kind for each, kind in recording.profile.threads[0].costs.modules.items()}
    assert (kinds["roomy.wasm"], kinds["tight.wasm"]) == ("wasm-inline", "wasm-called")
    assert [recording.calls(f"{name}.wasm")["seven"] for name in ROOM] == [1, 2, 0]
    assert "full.wasm runs unprofiled" in recording.warnings["module-outgrown"]
