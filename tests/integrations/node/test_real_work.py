"""Real libraries and a real test runner under Node."""

import pytest

from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES, collector
from tests.support.fib_app import fib_calls, fib_module, page_html
from tests.support.recording import (
    PYODIDE,
    Report,
    calls_of,
    copy_package,
    record,
    warnings_of,
    write_app,
)

WORK = """
export async function work(loadPyodide, initSqlJs) {
  const python = await loadPyodide();
  python.runPython("import fractions");
  const database = new (await initSqlJs()).Database();
  wasmscope.section("work", () => {
    python.runPython(`
def harmonic(n):
    return sum(fractions.Fraction(1, k) for k in range(1, n))
text = str(harmonic(300))`);
    database.run(`create table t(n);
      with recursive c(n) as (select 1 union all select n + 1 from c limit 2000)
      insert into t select n * 7919 % 2003 from c`);
    database.exec("select n % 10, count(*) from t group by 1 order by 2");
  });
}
"""
IN_NODE = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
import initSqlJs from "./sql/sql-wasm.js";
import { work } from "./work.mjs";
await work(loadPyodide, initSqlJs);
"""
IN_PAGE = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
import { work } from "./work.mjs";
await work(loadPyodide, () => initSqlJs({ locateFile: (name) => `sql/${name}` }));
window.done = true;
"""
SPEC = """
import { readFile } from "node:fs/promises";
import { expect, test, vi } from "vitest";

test("fib", async () => {
  vi.useFakeTimers();
  const { instance } = await WebAssembly.instantiate(await readFile("fib.wasm"));
  expect(wasmscope.section("test", () => instance.exports.fib(%d))).toBe(%d);
});
"""
PYTHON_SPEC = """
import { loadPyodide } from "pyodide";
import { expect, test } from "vitest";

test("python", { timeout: 300_000 }, async () => {
  const python = await loadPyodide();
  expect(python.runPython("def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\\nfib(12)")).toBe(144);
});
"""


def counted(profile):
    report = Report(profile, "--section", "work")
    return {(each["name"], each["runtime"]): each["calls"] for each in report.functions if each["calls"]}


def test_counts_are_those_of_the_browser(tmp_path):
    page = page_html('<script src="sql/sql-wasm.js"></script>')
    app = write_app(
        tmp_path / "app", {"work.mjs": WORK, "main.mjs": IN_NODE, "app.js": IN_PAGE, "index.html": page}
    )
    copy_package(PYODIDE, app / "pyodide")
    copy_package(NODE_MODULES / "sql.js/dist", app / "sql")
    record(app, tmp_path / "page.wprof", "--until", "window.done", "--timeout", "40")
    collector("record", "-o", tmp_path / "node.wprof", "--", "node", app / "main.mjs")
    in_page, in_node = counted(tmp_path / "page.wprof"), counted(tmp_path / "node.wprof")
    assert in_node == in_page
    assert in_node["fractions.Fraction._add", "python"] == 299
    assert sum(calls for (_, runtime), calls in in_node.items() if runtime == "wasm") > 100_000


@pytest.mark.parametrize("pool", ["forks", "threads"])
def test_vitest(tmp_path, pool):
    specs = {"a.test.js": SPEC % (15, 610), "wrong.test.js": SPEC % (16, 0), "python.test.js": PYTHON_SPEC}
    app = write_app(
        tmp_path / "app", {**specs, "fib.wasm": fib_module(), "package.json": '{"type": "module"}'}
    )
    (app / "node_modules").symlink_to(NODE_MODULES)
    command = ("npx", "vitest", "run", "--no-cache", "--no-color", "--pool", pool)
    run = collector("record", "-o", "run.wprof", "--", *command, cwd=app, expect=1)
    assert "Tests  1 failed | 2 passed (3)" in run.stdout
    profile = open_profile(app / "run.wprof")
    assert calls_of(profile, "fib") == fib_calls(15) + fib_calls(16)
    assert calls_of(profile, "__main__.fib") == fib_calls(12)
    assert [section.name for section in profile.sections] == ["test", "test"]
    assert profile.info.complete, warnings_of(profile)
