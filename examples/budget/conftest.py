"""Stands in for your own dev server and browser set-up."""

from pathlib import Path

import pytest

from collector.browser.chromium import find_chromium
from collector.server.app_host.folder import folder_app
from collector.server.listener import LOOPBACK, bind, serving, url_of

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def app_url():
    files = folder_app({"": HERE / "app", "pyodide/": HERE.parents[1] / "node_modules/pyodide"})
    with bind(LOOPBACK, 0) as listening, serving(files, listening):
        yield url_of(listening)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, playwright):
    # The flag gives the page shared memory, and so the cheap clock.
    flags = ["--enable-blink-features=SharedArrayBuffer"]
    return {**browser_type_launch_args, "executable_path": find_chromium(playwright), "args": flags}
