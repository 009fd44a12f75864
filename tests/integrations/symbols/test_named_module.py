"""Other profilers show the names that `collector symbolize` has written into a module, with no more help."""

import os
import sys
from pathlib import Path

import pytest

from benchmarks.harness import sampling
from tests.integrations.symbols.test_perf import WASMTIME
from tests.support import toolchains
from tests.support.command import collector
from tests.symbols.samples import STRIPPED, UNSTRIPPED

# Neither is exported, so a stripped module has no trace of them.
HOTTEST, METHOD = "collatz_steps(unsigned int)", "geometry::Grid::area() const"
SPIN = """async (bytes) => {
  const { instance } = await WebAssembly.instantiate(new Uint8Array(bytes), { env: { report() {} } });
  instance.exports.spin(1_000_000);
}"""


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    path = tmp_path_factory.mktemp("named") / "named.wasm"
    collector("symbolize", STRIPPED, "--symbols", UNSTRIPPED, "-o", path)
    return path


def test_chromiums_own_profiler(chromium, named):
    def sampled(module):
        page = chromium.new_page()
        with sampling(page) as profile:
            page.evaluate(SPIN, list(module.read_bytes()))
        page.close()
        return {node["callFrame"]["functionName"].removeprefix("$") for node in profile["nodes"]}

    assert (HOTTEST in sampled(STRIPPED), HOTTEST in sampled(named)) == (False, True)


def test_wasmtimes_perf_map(named):
    def perf_map(module):
        path = Path(f"/tmp/perf-{int(toolchains.run(sys.executable, '-c', WASMTIME, 'perfmap', module))}.map")
        try:
            return path.read_text()
        finally:
            path.unlink()

    assert "collatz_steps" not in perf_map(STRIPPED)
    text = perf_map(named)
    assert HOTTEST in text
    assert METHOD in text


def test_wasmtime_tells_a_stand_in_for_vtune(named, tmp_path):
    toolchains.debian("gcc", "libc6-dev")
    listener = tmp_path / "listener.so"
    toolchains.run("gcc", "-shared", "-fPIC", "-o", listener, Path(__file__).with_name("vtune_listener.c"))
    environment = {**os.environ, "INTEL_JIT_PROFILER64": str(listener)}
    heard = toolchains.run(sys.executable, "-c", WASMTIME, "vtune", named, env=environment)
    assert any(line.startswith("listener: ") and HOTTEST in line for line in heard.splitlines()), heard
