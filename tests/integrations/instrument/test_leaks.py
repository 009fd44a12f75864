"""`--memory` on what clang and rustc build, against each program's own tally."""

from pathlib import Path

import pytest

from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.support.recording import PYODIDE, first_screen
from tests.support.toolchains import run, rust, wasi_clang

SOURCES = Path(__file__).parent / "leaks"
SCRIPT = """
const imports = { wasi_snapshot_preview1: new Proxy({}, { get: () => () => 0 }) };
const { instance } = await WebAssembly.instantiateStreaming(fetch("leak.wasm"), imports);
const app = (globalThis.app = instance.exports);
const before = app.memory.buffer.byteLength;
app._initialize?.();
const answer = app.run(20);
const grown = app.memory.buffer.byteLength - before;
globalThis.results = { answer, grown, leaked: app.leaked_bytes(), live: app.live_bytes?.() };
"""
KEPT = 80_000_000
PYTHON_SCRIPT = f"""
import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.runPython("def hoard(): return bytearray({KEPT})");
const before = pyodide._module.HEAPU8.length;
pyodide.runPython("kept = hoard()");
globalThis.results = {{ grown: pyodide._module.HEAPU8.length - before }};
"""


def total(recording, counter, below=""):
    return sum(figure for path, figure in recording.by_path(counter).items() if below in path)


def check_leak(recording):
    results = recording.results
    assert total(recording, "live_bytes", "forget_to_free") == pytest.approx(results["leaked"], rel=0.01)
    assert total(recording, "live_bytes", "tidy") == 0 < total(recording, "allocated_bytes", "tidy")
    assert total(recording, "grown_bytes") == results["grown"] > 0
    assert "forget_to_free" in first_screen(recording.path)


def doubts(recording):
    return {code for code in recording.warnings if code.startswith("allocator")}


@pytest.fixture(scope="module")
def c_app(tmp_path_factory):
    wasi_clang()
    app = write_app(tmp_path_factory.mktemp("c"), SCRIPT)
    clang = ("clang++-19", "--target=wasm32-wasi", "-fno-exceptions")
    run(*clang, "-O2", "-c", SOURCES / "leak.cpp", "-o", app / "leak.o")
    run(*clang, "-mexec-model=reactor", app / "leak.o", "-o", app / "leak.wasm")
    return app


def test_live_bytes_match_a_c_programs_tally(chromium, c_app):
    recording = Recording(c_app, "--memory")
    assert recording.results == run_unprofiled(chromium, c_app)
    assert total(recording, "live_bytes") == pytest.approx(recording.results["live"], rel=0.05)
    check_leak(recording)
    owners = {path.rpartition(" > ")[2] for path in recording.by_path("live_bytes")}
    assert {"churn", "forget_to_free"} <= owners <= {"churn", "forget_to_free", "strdup"}
    assert not doubts(recording)

    muted = Recording(c_app, "--memory", "--mute-hot", recording.path, name="muted")
    assert recording.calls()["malloc"] > 0 == muted.calls()["malloc"]
    assert total(muted, "live_bytes") == pytest.approx(recording.results["live"], rel=0.05)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("-Copt-level=0",), set()),
        (("-Copt-level=3",), set()),
        (("-Copt-level=3", "-Clto=fat"), set()),
        (("-Copt-level=3", "-Cstrip=symbols"), {"allocator-missing"}),
    ],
    ids=["debug", "release", "lto", "stripped"],
)
def test_a_leak_in_rust_is_charged_to_its_function(chromium, tmp_path, flags, said):
    app = write_app(tmp_path, SCRIPT)
    target = ("--edition=2024", "--crate-type=cdylib", "--target=wasm32-unknown-unknown")
    run(rust(), SOURCES / "leak.rs", *target, *flags, cwd=app)
    recording = Recording(app, "--memory")
    assert recording.results == run_unprofiled(chromium, app)
    assert doubts(recording) == said
    if said:
        assert total(recording, "grown_bytes") == recording.results["grown"]
    else:
        check_leak(recording)


@pytest.mark.parametrize("options", [(), ("--native",)], ids=str)
def test_a_block_of_pythons_counts_once_and_has_the_growth(tmp_path, options):
    recording = Recording(write_app(tmp_path, PYTHON_SCRIPT, pyodide=PYODIDE), "--memory", *options)
    assert total(recording, "allocated_bytes", "hoard") == pytest.approx(KEPT, rel=0.01)
    assert total(recording, "grown_bytes", "hoard") == recording.results["grown"] > 0
    assert not doubts(recording)
