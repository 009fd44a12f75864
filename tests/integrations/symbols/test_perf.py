"""`perf record` of real engines that run a stripped module."""

import re
import sys
from pathlib import Path

import pytest

from tests.support import toolchains
from tests.support.command import collector
from tests.symbols.samples import STRIPPED, UNSTRIPPED

NODE = """
const module_ = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
const { spin } = new WebAssembly.Instance(module_, { env: { report() {} } }).exports;
for (let round = 0; round < 40; round++) spin(50000);
console.log(process.pid);
"""
WASMTIME = """
import os, sys, wasmtime
config = wasmtime.Config()
config.profiler = sys.argv[1]
store = wasmtime.Store(wasmtime.Engine(config))
report = wasmtime.Func(store, wasmtime.FuncType([wasmtime.ValType.i32()], []), print)
instance = wasmtime.Instance(store, wasmtime.Module.from_file(store.engine, sys.argv[2]), [report])
instance.exports(store)["spin"](store, 3_000_000)
print(os.getpid())
"""
COMMANDS = {
    ("node", "perf map"): ["node", "--perf-basic-prof", "-e", NODE],
    ("node", "jitdump"): ["node", "--perf-prof", "-e", NODE],
    ("wasmtime", "perf map"): [sys.executable, "-c", WASMTIME, "perfmap"],
    ("wasmtime", "jitdump"): [sys.executable, "-c", WASMTIME, "jitdump"],
}


@pytest.mark.parametrize(("engine", "kind"), COMMANDS)
def test_perf_report_shows_real_names(engine, kind, tmp_path):
    toolchains.debian("linux-perf")

    def perf(*arguments):
        return toolchains.run("perf", "--buildid-dir", tmp_path / "cache", *arguments, cwd=tmp_path)

    def hottest():
        if kind == "jitdump":
            perf("inject", "--jit", "-i", "perf.data", "-o", "jit.data")
        report = perf(
            "report", "--stdio", "--sort", "sym", "-i", "jit.data" if kind == "jitdump" else "perf.data"
        )
        return re.search(r"\[\.\] (.*)", report)[1]

    pid = int(
        perf(
            "record", "-e", "cpu-clock:u", "-k", "mono", "-o", "perf.data", *COMMANDS[engine, kind], STRIPPED
        )
    )
    path = tmp_path / f"jit-{pid}.dump" if kind == "jitdump" else Path(f"/tmp/perf-{pid}.map")
    try:
        assert "function[5]" in hottest()
        collector("symbolize", path, "--module", STRIPPED, "--symbols", UNSTRIPPED)
        assert "collatz_steps(unsigned int)" in hottest()
    finally:
        path.unlink()
