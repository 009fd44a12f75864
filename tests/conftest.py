import pytest
from playwright.sync_api import sync_playwright

from collector.browser.chromium import launch_chromium


@pytest.fixture(scope="module")
def chromium():
    """Per module, because a running Playwright keeps other code from starting its own event loop."""
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    monkeypatch.setenv("WASMSCOPE_STORE", str(tmp_path / "store"))
