"""Firefox and WebKit, through `collector serve`."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest
import wasmtime
from selenium import webdriver

from tests.capture.instrument.apps import serving, write_app
from tests.runtime_hooks import test_workers as threads
from tests.support.command import NODE_MODULES
from tests.support.dotnet import assemble_test_app
from tests.support.fib_app import fib_app, fib_calls, site, wait_for_fib_calls
from tests.support.recording import (
    PYODIDE,
    Report,
    calls_by_thread,
    calls_of,
    ended_profiles,
    eventually,
    serve,
    wait_until_stored,
    warnings_of,
)
from tests.support.recording import write_app as write_files
from tests.support.tallied import PROGRAM, assert_exact, tally_in
from tests.support.toolchains import conda, debian, npm

TWO_MEMORIES = wasmtime.wat2wasm("(module (memory 0) (memory 0))")


@contextmanager
def firefox():
    debian("firefox-esr")
    options = webdriver.FirefoxOptions()
    options.binary_location = "/usr/bin/firefox-esr"
    options.add_argument("-headless")
    service = webdriver.FirefoxService(str(conda("geckodriver") / "bin/geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit():
    debian("webkit2gtk-driver", "xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            variables = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService("/usr/bin/WebKitWebDriver", env=variables)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def browser(request):
    with request.param() as driver:
        yield driver


def visit(browser, url, expression, fib_calls_by_thread=None):
    """The expression's first true value, and the profile."""
    browser.get(url)
    value = eventually(lambda: browser.execute_script(f"return {expression}"), 100)
    # A thread's messages arrive in order, so all that the page has sent is stored before this mark.
    browser.execute_script("wasmscope.mark('leaving')")
    wait_until_stored(lambda profile: any(event.name == "leaving" for event in profile.events))
    if fib_calls_by_thread:
        wait_for_fib_calls(fib_calls_by_thread)
    browser.get("about:blank")
    (profile,) = ended_profiles()
    return value, profile


def test_pyodide_counts_are_exact(browser):
    with serve(PROGRAM, "--pyodide", PYODIDE) as served:
        tally, _ = visit(browser, served.app, "window.tally")
    assert_exact(Report("latest"), tally_in(f"TALLY {tally}"))


def test_a_wasm_module_in_workers_and_frames(browser, tmp_path):
    with serve(fib_app(tmp_path / "app", threads.SCRIPT, files=threads.FILES)) as served:
        answers, profile = visit(browser, served.app, "window.answers", threads.CALLS | threads.SHARED)
    assert answers == threads.ANSWERS
    assert calls_by_thread(profile, "fib") == threads.CALLS | threads.SHARED


def test_blazor(browser, tmp_path):
    with serve(assemble_test_app(tmp_path / "app", 10), "--include", "Demo") as served:
        answer, profile = visit(browser, served.app, "globalThis.demo?.ready && demo.host.Fib(20)")
    assert (answer, calls_of(profile, "Demo.Load.Fib")) == (6765, fib_calls(20))


def run_both_ways(browser, folder):
    """The page's results must be the same as with no profiler. Gives the profile."""
    results = "globalThis.done && JSON.stringify(results)"
    with serving(folder) as url:
        browser.get(url)
        unprofiled = eventually(lambda: browser.execute_script(f"return {results}"), 100)
    with serve(folder) as served:
        profiled, profile = visit(browser, served.app, results)
    assert "failed: " not in unprofiled
    assert json.loads(profiled) == json.loads(unprofiled)
    assert profile.info.repaired_events == 0
    assert not [code for code in warnings_of(profile) if code.startswith(("module-", "wasm-", "profiler-"))]
    return profile


def test_sqlite_gives_the_same_results(browser, tmp_path):
    script = """
      const tag = Object.assign(document.createElement("script"), { src: "sql/sql-wasm.js" });
      await new Promise((resolve) => { tag.onload = resolve; document.head.append(tag); });
      const database = new (await initSqlJs({ locateFile: (file) => `sql/${file}` })).Database();
      const query = (sql) => { try { return database.exec(sql); } catch (error) { return error.message; } };
      globalThis.results = ["select nonsense", `
        create table t as with recursive c(n) as (select 1 union all select n + 1 from c where n < 20000)
          select n % 7 as kind, printf('%x', n * 7919) as text from c;
        select kind, count(*), max(text) from t group by kind`].map(query);"""
    profile = run_both_ways(browser, write_app(tmp_path, script, sql=NODE_MODULES / "sql.js/dist"))
    assert calls_of(profile, "sqlite3_column_type") == 7 * 3
    (costs,) = (thread.costs for thread in profile.threads)
    has_memories = browser.execute_script(
        f"return WebAssembly.validate(new Uint8Array({list(TWO_MEMORIES)}))"
    )
    is_inline = has_memories and profile.info.clock == "shared"
    assert set(costs.modules.values()) == {"wasm-inline" if is_inline else "wasm-called"} <= set(costs.kinds)


def test_tree_sitter_and_its_side_module_give_the_same_results(browser, tmp_path):
    script = """
      import { Language, Parser } from "./packages/web-tree-sitter/debug/web-tree-sitter.js";
      await Parser.init();
      const parser = new Parser();
      parser.setLanguage(await Language.load("packages/tree-sitter-json/tree-sitter-json.wasm"));
      const long = JSON.stringify(Array.from({ length: 500 }, (_, n) => ({ n })));
      const texts = [long, '[1, 2,, "unclosed'];
      globalThis.results = texts.map((text) => parser.parse(text).rootNode.toString());"""
    packages = npm("web-tree-sitter@0.27.0", "tree-sitter-json@0.24.8")
    profile = run_both_ways(browser, write_app(tmp_path, script, packages=packages))
    assert calls_of(profile, "ts_parser_parse") == 2


def test_isolation_is_given_up_where_it_would_block_a_frame(browser, tmp_path):
    guest = write_files(tmp_path / "guest", {"index.html": "<script>parent.postMessage('in', '*')</script>"})
    with site(guest) as url:
        body = f"""<script>onmessage = ({{ data }}) => {{ window.heard = data; }}</script>
            <iframe src="{url.replace("127.0.0.1", "localhost")}"></iframe>"""
        with serve(fib_app(tmp_path / "app", "fib(10)", body=body)) as served:
            browser.get(served.app)
            eventually(lambda: browser.execute_script("return window.heard && window.done"))
            wait_until_stored(
                lambda profile: profile.info.clock == "performance" and calls_of(profile, "fib")
            )
            browser.get("about:blank")
    assert sum("is served without isolation" in line for line in served.log) == 1
