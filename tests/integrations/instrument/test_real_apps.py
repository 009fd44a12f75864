"""Real apps from the registries give the same results profiled as unprofiled."""

from pathlib import Path

import wasmtime

from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.support.command import NODE_MODULES
from tests.support.toolchains import npm, pyodide_wheels, run

HERE = Path(__file__).parent


def compare(chromium, folder, *options):
    recording = Recording(folder, *options)
    assert recording.results == run_unprofiled(chromium, folder)
    assert recording.profile.info.repaired_events == 0
    assert not [code for code in recording.warnings if code.startswith(("module-", "wasm-", "profiler-"))]
    return recording


def test_ruby_debug_build(chromium, tmp_path):
    script = """
      await import("./ruby/browser.umd.js");
      const module = await WebAssembly.compileStreaming(fetch("ruby/ruby.debug+stdlib.wasm"));
      const { vm } = await globalThis["ruby-wasm-wasi"].DefaultRubyVM(module);
      globalThis.results = vm.eval(`
        require "json"
        fiber = Fiber.new { 3.times { |n| Fiber.yield n * 2 } }
        rescued = 5.times.map { |n| Integer("x#{n}") rescue $!.message }
        GC.start
        JSON.generate([3.times.map { fiber.resume }, rescued, 37.times.map { |n| "ab".center(n) }, 2**200])
      `).toString();"""
    ruby = npm("@ruby/3.4-wasm-wasi@2.10.1") / "@ruby/3.4-wasm-wasi/dist"
    recording = compare(chromium, write_app(tmp_path, script, ruby=ruby))
    assert recording.calls()["rb_str_center"] == 37
    center = recording.stacks_of("rb_str_center")[0][-1]
    assert center.file.endswith("string.c") and center.line > 0


def test_web_tree_sitter_with_a_side_module(chromium, tmp_path):
    script = """
      import { Language, Parser } from "./packages/web-tree-sitter/debug/web-tree-sitter.js";
      await Parser.init();
      const parser = new Parser();
      parser.setLanguage(await Language.load("packages/tree-sitter-json/tree-sitter-json.wasm"));
      const texts = ['{"a": [1, 2, {"b": null}]}', '[1, 2,, "unclosed', "true"];
      globalThis.results = texts.map((text) => parser.parse(text).rootNode.toString());"""
    packages = npm("web-tree-sitter@0.27.0", "tree-sitter-json@0.24.8")
    recording = compare(chromium, write_app(tmp_path, script, packages=packages))
    assert recording.calls()["ts_parser_parse"] == 3
    assert any("ts_parser__lex > " in path for path in recording.paths("tree-sitter-json.wasm"))


def test_numpy_under_its_python_callers(chromium, tmp_path):
    [wheel] = pyodide_wheels("numpy==2.6.0rc1").glob("*.whl")
    (tmp_path / "work.py").write_text((HERE / "numpy_work.py").read_text())
    script = f"""
      import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
      const pyodide = await loadPyodide();
      await pyodide.loadPackage(new URL("wheels/{wheel.name}", location).href);
      pyodide.FS.writeFile("work.py", await (await fetch("work.py")).text());
      globalThis.results = pyodide.runPython("import work; work.main()");"""
    app = write_app(tmp_path, script, pyodide=NODE_MODULES / "pyodide", wheels=wheel.parent)
    recording = compare(chromium, app, "--native", "--include", "work", "--include", "wasm:*")
    assert recording.calls()["work.scale"] == 50
    for stack in recording.stacks_of("work.scale"):
        languages = [function.name for function in stack if function.runtime == "python"]
        assert languages == ["work.main", "work.callbacks", "work.scale"]
        between = stack[[function.name for function in stack].index("work.callbacks") :]
        assert "_multiarray_umath.so" in {function.module for function in between}


def test_a_component_transpiled_by_jco(chromium, tmp_path):
    (tmp_path / "counter.wasm").write_bytes(wasmtime.wat2wasm((HERE / "component.wat").read_text()))
    (tmp_path / "log.js").write_text("export const lines = []; export default (text) => lines.push(text);")
    jco = npm("@bytecodealliance/jco@1.42.0") / ".bin/jco"
    options = ("--no-nodejs-compat", "--base64-cutoff", 150, "--map", "log=./log.js")
    run(jco, "transpile", "counter.wasm", "-o", ".", *options, cwd=tmp_path)
    script = """
      import { count } from "./counter.js";
      import { lines } from "./log.js";
      globalThis.results = [count(10), lines];"""
    recording = compare(chromium, write_app(tmp_path, script))
    assert recording.results == [55, ["counting"]]
    assert recording.calls("counter.core.wasm") == {"count": 1, "fib": 177}
    assert recording.paths()["count > forward"] == 1


def test_duckdb_in_its_worker(chromium, tmp_path):
    duckdb = npm("@duckdb/duckdb-wasm@1.32.0") / "@duckdb/duckdb-wasm/dist"
    bundle = ("--bundle", "--format=esm", f"--outfile={tmp_path / 'duckdb.js'}")
    run(NODE_MODULES / ".bin/esbuild", duckdb / "duckdb-browser.mjs", *bundle)
    script = """
      import { AsyncDuckDB, VoidLogger } from "./duckdb.js";
      const database = new AsyncDuckDB(new VoidLogger(), new Worker("dist/duckdb-browser-eh.worker.js"));
      await database.instantiate(new URL("dist/duckdb-eh.wasm", location).href);
      const connection = await database.connect();
      const query = (sql) => connection.query(sql).then(String, (error) => error.message);
      globalThis.results = [
        await query("select nonsense"),
        await query("select (i % 3)::int as k, sum(i)::int as s from range(1000) t(i) group by k order by k"),
      ];"""
    recording = compare(chromium, write_app(tmp_path, script, dist=duckdb))
    assert recording.calls()["duckdb_web_query_run_buffer"] == 2
