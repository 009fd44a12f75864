"""Records three real apps as a new user would: with no filter, and no section of their own."""

import shutil

from tests.integrations.apps.jupyterlite import jupyterlite_site
from tests.support.command import NODE_MODULES, ROOT, collector
from tests.support.dotnet import assemble_example
from tests.support.recording import copy_package


def jupyterlite_start(folder):
    steps = """
def run(page):
    page.goto(page.url.rpartition("/")[0].removesuffix("/lab") + "/repl/index.html?kernel=python")
    page.locator(".jp-CodeConsole-banner", has_text="Python kernel").wait_for(timeout=300_000)
"""
    return _record(jupyterlite_site(), folder, steps)


def blazor_click(folder):
    steps = """
def run(page):
    page.wait_for_selector("#sort")
    page.wait_for_timeout(500)
    page.click("#sort", timeout=120_000)
    page.get_by_text("Sorted 2000 orders").wait_for(timeout=120_000)
"""
    return _record(assemble_example(folder / "app"), folder, steps)


def sqljs_query(folder):
    app = shutil.copytree(ROOT / "benchmarks/wasm_app", folder / "app")
    copy_package(NODE_MODULES / "sql.js/dist", app / "sql")
    steps = """
def run(page):
    page.wait_for_function("window.querySeconds")
    page.wait_for_timeout(500)
    page.evaluate("querySeconds()")
"""
    return _record(app, folder, steps)


def _record(app, folder, steps):
    (folder / "steps.py").write_text(steps)
    output = folder / "run.wprof"
    collector("record", app, "--script", folder / "steps.py", "--timeout", 400, "-o", output)
    return output
