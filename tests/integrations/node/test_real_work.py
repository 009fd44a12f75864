"""Real libraries and a real test runner under Node."""

import pytest

from benchmarks.bench_node import calls_in_both
from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES, collector
from tests.support.fib_app import fib_calls, fib_module
from tests.support.recording import (
    calls_of,
    warnings_of,
    write_app,
)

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


def test_counts_are_those_of_the_browser(tmp_path):
    in_page, in_node = calls_in_both(tmp_path)
    assert in_node == in_page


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
