"""Each toolchain is recognised in its stripped output, and the flag that we advise does bring the names."""

import json
import os

import pytest

from tests.support import toolchains
from tests.support.command import NODE_MODULES, collector
from tests.support.toolchains import run

C = """
#include <stdio.h>
__attribute__((noinline)) static int needle(int n) { return n < 2 ? n : needle(n - 1) + needle(n - 2); }
int main(int count, char **values) { return puts(values[needle(count)]); }
"""
RUST = """
#[inline(never)] fn needle(n: usize) -> usize { if n < 2 { n } else { needle(n - 1) + needle(n - 2) } }
#[no_mangle] pub extern "C" fn run(n: usize) -> usize { vec![1; n][needle(n)] }
"""
GO = """
package main
func needle(n int) int { if n < 2 { return n }; return needle(n-1) + needle(n-2) }
func main() { println(needle(9)) }
"""
ASSEMBLYSCRIPT = """
function needle(n: i32): i32 { return n < 2 ? n : needle(n - 1) + needle(n - 2); }
export function run(n: i32): i32 { return new Array<i32>(n)[needle(n)]; }
"""


def emcc(folder, flags):
    (folder / "app.c").write_text(C)
    flags = [*flags, *toolchains.NO_EXTRA_LIBRARIES]
    run("emcc", "-O3", *flags, "app.c", "-o", "app.js", cwd=folder, env=toolchains.emscripten())


def clang(folder, flags):
    toolchains.wasi_clang()
    (folder / "app.c").write_text(C)
    run("clang-19", "--target=wasm32-wasi", "-O1", "-c", *flags, "app.c", cwd=folder)
    run("clang-19", "--target=wasm32-wasi", *flags, "app.o", "-o", "app.wasm", cwd=folder)


def rustc(folder, flags):
    (folder / "app.rs").write_text(RUST)
    run(
        toolchains.rust(),
        "--target=wasm32-unknown-unknown",
        "--crate-type=cdylib",
        "-O",
        *flags,
        "app.rs",
        cwd=folder,
    )


def go(folder, flags):
    (folder / "app.go").write_text(GO)
    settings = {"GOOS": "js", "GOARCH": "wasm", "GOCACHE": str(toolchains.CACHE / "go-build"), "GOFLAGS": ""}
    compiler = toolchains.conda("go-nocgo") / "bin/go"
    run(compiler, "build", *flags, "-o", "app.wasm", "app.go", cwd=folder, env=os.environ | settings)


def asc(folder, flags):
    (folder / "app.ts").write_text(ASSEMBLYSCRIPT)
    run(NODE_MODULES / ".bin/asc", "-O", *flags, "app.ts", "-o", "app.wasm", cwd=folder)


@pytest.mark.parametrize(
    ("build", "stripping", "advised", "advice"),
    [
        (emcc, [], ["--profiling-funcs"], "`emcc --profiling-funcs`"),
        (emcc, [], ["--emit-symbol-map"], "`--emit-symbol-map`"),
        (clang, ["-s"], ["-g"], "with `clang -g`, without `-s`"),
        (rustc, ["-C", "strip=symbols"], ["-C", "strip=none"], "pass rustc `-C strip=none`"),
        (go, ["-ldflags=-s -w"], ["-ldflags=-s=false"], "`go build -ldflags=-s=false`"),
        (asc, [], ["--debug"], "Compile it with `asc --debug`"),
    ],
)
def test_the_advised_flag_names_the_module(build, stripping, advised, advice, tmp_path):
    def symbols(flags):
        build(tmp_path, flags)
        result = collector("symbols", tmp_path / "app.wasm", "--format", "json")
        return [row for row in json.loads(result.stdout) if "needle" in row["name"]], result.stderr

    needles, messages = symbols(stripping)
    assert not needles
    assert advice in messages
    needles, messages = symbols(advised)
    assert len(needles) == 1
    assert "Refused" not in messages
