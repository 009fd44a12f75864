"""Whole third-party apps behave as before, and give sensible trees."""

import re
from pathlib import Path

from playwright.sync_api import expect

from collector.automation import load
from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.integrations.apps.jupyterlite import jupyterlite_site
from tests.support.command import NODE_MODULES
from tests.support.fib_app import fib_calls
from tests.support.recording import (
    calls_by_thread,
    calls_of,
    ended_profiles,
    serve,
    wait_until_stored,
    warnings_of,
)
from tests.support.toolchains import NO_EXTRA_LIBRARIES, emscripten, npm, run

FIB = "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)"
PROFILED_CELL = """%%wasmscope
import asyncio
await asyncio.sleep(0)
total = fib(22)  # <b>
'<b>'"""


def test_jupyterlite_starts_and_runs_a_cell(chromium):
    with serve(jupyterlite_site()) as served, chromium.new_context() as context:
        page = context.new_page()
        page.goto(f"{served.app}repl/index.html?kernel=python")
        # The prompt comes first, but the console drops its cells when the kernel attaches.
        expect(page.locator(".jp-CodeConsole-banner")).to_contain_text("Python kernel", timeout=300_000)
        page.locator(".jp-CodeConsole-promptCell .cm-content").fill(f"{FIB}\nfib(20)")
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-OutputArea-output")).to_contain_text("6765", timeout=120_000)
        # As with no profiler, it reaches its files through its service worker, and not through shared memory.
        assert not any("coincident" in worker.url for worker in page.workers)
        for number in range(20):
            cell = f"open('f{number}', 'w').write('x' * {number}); len(open('f{number}').read())"
            page.locator(".jp-CodeConsole-promptCell .cm-content").fill(cell)
            page.keyboard.press("Shift+Enter")
        outputs = ["6765", *map(str, range(20))]
        expect(page.locator(".jp-OutputArea-output")).to_have_text(outputs, timeout=120_000)
        page.locator(".jp-CodeConsole-promptCell .cm-content").fill(PROFILED_CELL)
        page.keyboard.press("Shift+Enter")
        link = page.get_by_role("link", name="Open this cell in wasmscope")
        expect(link).to_be_visible(timeout=120_000)
        value, report = page.locator(".jp-OutputArea-output").all_inner_texts()[-2:]
        assert value.strip() == "'<b>'"
        assert re.search(rf"{fib_calls(22):,} .*__main__\.fib", report)
        assert re.search(r" 1\+?  In\[22\]:4 in .*: total = fib\(22\)  # <b>", report)
        ui = context.new_page()
        ui.goto(f"{link.get_attribute('href')}&view=flat&search=fib")
        # In the whole profile, the first cell's calls would be added.
        row = ui.get_by_role("row").filter(has_text="__main__.fib")
        expect(row).to_contain_text(f"{fib_calls(22):,}", timeout=120_000)
        assert page.evaluate("navigator.serviceWorker.getRegistrations().then((all) => all.length)") == 1
        wait_until_stored(lambda profile: calls_of(profile, "__main__.fib") >= fib_calls(20) + fib_calls(22))
        page.goto("about:blank")
        profile = ended_profiles()[-1]
    (thread, calls), *others = calls_by_thread(profile, "__main__.fib").items()
    assert (thread.startswith("worker"), calls, others) == (True, fib_calls(20) + fib_calls(22), [])
    cells = [section.name for section in profile.sections if section.kind == "section"]
    assert (len(cells), cells[0], cells[-1]) == (22, f"In [1]: {FIB}", "In [22]: import asyncio")
    assert load("latest", cells[0]).function("__main__.fib").calls == fib_calls(20)
    assert calls_by_thread(profile, "IPython.<module>") == {thread: 1}
    assert "IPython" in {event.name for event in profile.events if event.kind == "import"}
    assert (profile.info.repaired_events, warnings_of(profile), profile.info.clock) == (0, {}, "shared")


def test_pyscript_with_both_pythons_on_the_main_thread_and_in_workers(chromium, tmp_path):
    script = f"""
      const interpreters = {{ py: "pyodide/pyodide.mjs", mpy: "mp/micropython.mjs" }};
      for (const [n, type] of [[10, "py"], [11, "py"], [12, "mpy"], [13, "mpy"]]) {{
        const tag = Object.assign(document.createElement("script"), {{ type }});
        const interpreter = new URL(interpreters[type], location).href;
        tag.setAttribute("config", JSON.stringify({{ interpreter }}));
        tag.toggleAttribute("worker", n % 2 === 1);
        tag.text = `from pyscript import window\\n{FIB}\\nwindow.answers.push(fib(${{n}}))`;
        document.body.append(tag);
      }}
      window.answers = [];
      await import("./pyscript/core.js");
      while (answers.length < 4) await new Promise((resolve) => setTimeout(resolve, 50));
      globalThis.results = answers.sort((a, b) => a - b);"""
    pyscript = npm("@pyscript/core@0.7.31") / "@pyscript/core/dist"
    micropython = NODE_MODULES / "@micropython/micropython-webassembly-pyscript"
    app = write_app(tmp_path, script, pyscript=pyscript, pyodide=NODE_MODULES / "pyodide", mp=micropython)
    recording = Recording(app)
    assert recording.results == run_unprofiled(chromium, app) == [55, 89, 144, 233]
    calls = calls_by_thread(recording.profile, "__main__.fib")
    assert calls.pop("main") == fib_calls(10) + fib_calls(12)
    assert sorted(calls.values()) == [fib_calls(11), fib_calls(13)]
    own = {function.runtime for function in recording.profile.functions if function.name == "__main__.fib"}
    assert own == {"python", "micropython"}
    assert recording.profile.info.repaired_events == 0


def test_a_pthreads_program(chromium, tmp_path):
    flags = ("-O0", "-g2", "-pthread", "-sPROXY_TO_PTHREAD", "-sPTHREAD_POOL_SIZE=4", "-sEXPORT_ES6")
    flags += NO_EXTRA_LIBRARIES
    run(
        "emcc", Path(__file__).with_name("threads.c"), *flags, "-o", tmp_path / "threads.js", env=emscripten()
    )
    script = """
      import start from "./threads.js";
      globalThis.results = await new Promise((resolve) => { globalThis.finish = resolve; start(); });"""
    recording = Recording(write_app(tmp_path, script))
    assert recording.results == run_unprofiled(chromium, tmp_path) == 6765 + 10946 + 17711
    assert sorted(calls_by_thread(recording.profile, "fib").values()) == [fib_calls(n) for n in (20, 21, 22)]
    assert {stack[-2].name for stack in recording.stacks_of("fib")} == {"work", "fib"}
