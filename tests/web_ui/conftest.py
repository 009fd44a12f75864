import os
import shutil
from pathlib import Path

import pytest

from tests.support.command import ROOT
from tests.support.dotnet import assemble_example
from tests.support.fib_app import fib_app
from tests.support.recording import PYODIDE, record, serve, write_app
from tests.web_ui.shop import write_shop

CLICK = """
def run(page):
    page.click({!r}, timeout=120_000)
    page.wait_for_selector({!r}, timeout=120_000)
"""


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """A report for each real recording, whose file is named after its key."""
    folder = tmp_path_factory.mktemp("recordings")
    scripts = {
        "python.py": CLICK.format("#report", "#rows tr"),
        "dotnet.py": CLICK.format("#sort", "text=Sorted"),
    }
    write_app(folder, scripts)
    arguments = {
        "python": (ROOT / "examples/orders", "--pyodide", PYODIDE, "--script", folder / "python.py"),
        "dotnet": (
            assemble_example(folder / "blazor", 10),
            "--include",
            "MyApp",
            "--script",
            folder / "dotnet.py",
        ),
        "wasm": (fib_app(folder / "fib", "fib(27)"), "--until", "window.done", "--no-js"),
        "wasm-later": (fib_app(folder / "later", "fib(28)"), "--until", "window.done", "--no-js"),
    }
    return {
        name: record(target, folder / f"{name}.wprof", "--label", name, *options)
        for name, (target, *options) in arguments.items()
    }


@pytest.fixture(scope="module")
def viewer(recordings, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    for report in recordings.values():
        shutil.copy(report.path, store)
    with serve("--store", store) as served:
        yield served


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A collector with the made-up profiles `shop` and `slower`. Tests leave its store as it is."""
    store = tmp_path_factory.mktemp("shop")
    write_shop(store / "shop.wprof")
    write_shop(store / "slower.wprof", slow_ms=700, body="2", save_first=True)
    with serve("--store", store) as served:
        served.store = store
        yield served


@pytest.fixture
def store():
    folder = Path(os.environ["WASMSCOPE_STORE"])
    folder.mkdir()
    return folder


@pytest.fixture
def page(chromium):
    """Fails the test on an uncaught error, or on a request to another host."""
    page = chromium.new_page(viewport={"width": 1280, "height": 800})
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    is_local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(is_local) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
