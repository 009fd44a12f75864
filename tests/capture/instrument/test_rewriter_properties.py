"""Any valid module, once rewritten, validates and computes the same, and its probes follow its true stack.

$WASMSCOPE_SEEDS multiplies the number of modules.
"""

import base64
import os
import random
from pathlib import Path

import pytest
import wasmtime

from collector.capture.instrument.rewriter import Engine, rewrite
from collector.capture.instrument.scan import Exceptions
from collector.wasm.parser import parse_module
from tests.capture.instrument.fixtures.rebuild import WASM_OPT
from tests.capture.instrument.programs import Program
from tests.support.toolchains import run

SCALE = int(os.environ.get("WASMSCOPE_SEEDS", "1"))
REEXPORTER = """(module
  (func (export "enter") (import "probes" "enter") (param i32))
  (func (export "ignore") (import "probes" "ignore") (param i32))
  (func (export "leave") (import "probes" "leave") (param i32)))"""
FEATURES = """gc reference-types tail-call simd multivalue bulk-memory threads sign-ext
  nontrapping-float-to-int memory64 multimemory extended-const"""


@pytest.fixture(scope="module")
def page(chromium):
    page = chromium.new_page()
    page.add_script_tag(path=Path(__file__).with_name("compare_runs.js"))
    return page


def execute(page, runner, module, connected):
    reexporter = base64.b64encode(wasmtime.wat2wasm(REEXPORTER)).decode() if connected else None
    arguments = {"module": base64.b64encode(module).decode(), "reexporter": reexporter}
    return page.evaluate(f"input => {runner}(input)", arguments)


def check(page, runner, data, selected, engine, seed):
    """Returns how many calls the probes saw."""
    rewritten = rewrite(parse_module(data), "hash", selected, Engine(engine, inline=seed % 4 < 2))
    assert rewritten.notices == (), f"seed {seed}"
    expected = execute(page, runner, data, connected=False)["log"]
    assert execute(page, runner, rewritten.data, connected=False)["log"] == expected, f"seed {seed}"
    probed = execute(page, runner, rewritten.data, connected=True)
    assert (probed["faults"], probed["log"]) == ([], expected), f"seed {seed}"
    return probed["entries"]


@pytest.mark.parametrize("batch", range(SCALE))
def test_programs_that_know_their_own_stack(page, batch):
    entries = 0
    for seed in range(batch * 150, (batch + 1) * 150):
        program = Program(seed)
        engine = (Exceptions.LEGACY, Exceptions.EXNREF)[seed % 2]
        entries += check(page, "runProgram", program.data, program.selected, engine, seed)
    assert entries > 5000


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_modules_from_binaryens_fuzzer(page, tmp_path, seed):
    (tmp_path / "noise").write_bytes(random.Random(seed).randbytes(40_000))
    features = [f"--enable-{feature}" for feature in FEATURES.split()]
    # The fuzzer mixes both exception encodings, which no browser accepts.
    features += ["--enable-exception-handling", "--translate-to-exnref"] * (seed % 2)
    run(WASM_OPT, "noise", "-ttf", *features, "-o", "fuzzed.wasm", cwd=tmp_path)
    data = (tmp_path / "fuzzed.wasm").read_bytes()
    assert check(page, "runFuzzed", data, range(10_000), Exceptions.LEGACY, seed) > 0
