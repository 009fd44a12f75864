"""Programs that need their toolchain's own JavaScript to run."""

import os
import shutil
from pathlib import Path

import pytest

from tests.capture.instrument.apps import Recording, write_app
from tests.support.command import NODE_MODULES
from tests.support.toolchains import CACHE, conda, emscripten, run

HERE = Path(__file__).parent
GO_PROGRAM = """package main

import "syscall/js"

//go:noinline
func double(n int) int { return 2 * n }

//go:noinline
func produce(out chan int) {
	for n := 0; n < 10; n++ {
		out <- double(n)
	}
	close(out)
}

func main() {
	numbers, sum := make(chan int), 0
	go produce(numbers)
	for n := range numbers {
		sum += n
	}
	js.Global().Set("results", sum)
}
"""


@pytest.mark.parametrize(
    "flags",
    [
        "-fexceptions -sASYNCIFY",
        "-fwasm-exceptions -sJSPI",
        "-fwasm-exceptions -pthread -sPROXY_TO_PTHREAD -sPTHREAD_POOL_SIZE=2",
    ],
)
def test_emscripten(tmp_path, flags):
    options = ("-O1", "--profiling-funcs", "-sEXPORT_ES6", "-o", tmp_path / "program.js", *flags.split())
    # Wasm's exceptions need no libc++, which Emscripten would take a minute to build for each set of flags.
    runtime = ("-nostdlibxx", "-lc++abi", "-lunwind") if "wasm-exceptions" in flags else ()
    run("em++", "-c", "-O1", *flags.split(), HERE / "program.cpp", cwd=tmp_path, env=emscripten())
    run("em++", tmp_path / "program.o", *options, *runtime, env=emscripten())
    script = """
      import start from "./program.js";
      globalThis.results = await new Promise((resolve) => { globalThis.finished = resolve; start(); });"""
    recording = Recording(write_app(tmp_path, script))
    assert recording.results == 45
    expected = {
        "catching": 5,
        "jumping": 5,
        "waiting": 5,
        "raise_error": 5,
        "leap": 5,
        "recovered": 10,
        "add": 15,
    }
    assert {name: recording.calls()[name] for name in expected} == expected
    for stack in recording.stacks_of("recovered"):
        assert not {"raise_error", "leap"} & {function.name for function in stack}
    assert recording.profile.info.repaired_events == 0


def test_go(tmp_path):
    go = conda("go-nocgo") / "bin/go"
    environment = {**os.environ, "GOOS": "js", "GOARCH": "wasm", "GOCACHE": str(CACHE / "go-build")}
    (tmp_path / "main.go").write_text(GO_PROGRAM)
    run(go, "build", "-o", "main.wasm", "main.go", cwd=tmp_path, env=environment)
    shutil.copy(Path(run(go, "env", "GOROOT").strip(), "lib/wasm/wasm_exec.js"), tmp_path)
    script = """
      await import("./wasm_exec.js");
      const go = new Go();
      await go.run((await WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject)).instance);"""
    recording = Recording(write_app(tmp_path, script))
    assert recording.results == 90
    assert (recording.calls()["main.double"], recording.calls()["main.produce"]) == (10, 1)
    assert recording.calls(column="resumes")["main.produce"] > 0
    assert "not exact" in recording.warnings["wasm-go-stacks"]


def test_assemblyscript(tmp_path):
    source = "export function fib(n: i32): i32 { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    (tmp_path / "maths.ts").write_text(f"\n{source}")
    run(NODE_MODULES / ".bin/asc", "maths.ts", "-o", "maths.wasm", "--debug", "--sourceMap", cwd=tmp_path)
    script = """
      const { instance } = await WebAssembly.instantiateStreaming(fetch("maths.wasm"));
      globalThis.results = instance.exports.fib(10);"""
    recording = Recording(write_app(tmp_path, script))
    (fib,) = (function for function in recording.profile.functions if not function.sampled)
    assert (recording.results, recording.calls()[fib.name]) == (55, 177)
    assert (fib.name, Path(fib.file).name, fib.line) == ("maths/fib", "maths.ts", 2)
