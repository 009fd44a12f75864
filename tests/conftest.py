import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from collector.browser.chromium import BROWSER_VARIABLE, launch_chromium

if shutil.which("chromium-headless-shell"):
    os.environ.setdefault(BROWSER_VARIABLE, str(Path(__file__).parent / "support/headless_shell.sh"))

# Pyodide 0.28 and 0.29, and .NET 9, in a test's parameters.
MIDDLE_VERSION = re.compile(r"0\.2[89]\b|[\[(]9\b")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "integrations"):
            item.add_marker("integration")
        if item.get_closest_marker("integration") and MIDDLE_VERSION.search(item.name):
            item.add_marker("middle_version")


@pytest.fixture(scope="module")
def chromium():
    """Per module, because a running Playwright keeps other code from starting its own event loop."""
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def users_browser(monkeypatch):
    """The full Chromium that `collector` finds by itself."""
    monkeypatch.delenv(BROWSER_VARIABLE, raising=False)


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    monkeypatch.setenv("WASMSCOPE_STORE", str(tmp_path / "store"))
