"""Stands in for your own dev server and browser set-up."""

from pathlib import Path

import pytest

from collector.automation import find_chromium, serve_folders

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def app_url():
    with serve_folders({"/": HERE / "app", "/pyodide": HERE.parents[1] / "node_modules/pyodide"}) as url:
        yield url


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, playwright):
    # The flag gives the page shared memory, and so the cheap clock.
    flags = ["--enable-blink-features=SharedArrayBuffer"]
    return {**browser_type_launch_args, "executable_path": find_chromium(playwright), "args": flags}
