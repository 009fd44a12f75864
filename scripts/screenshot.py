"""Makes docs/call-tree.png from a real recording: `python -m scripts.screenshot`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from collector.browser.chromium import launch_chromium
from collector.store.folder import Store
from examples.demo import record_click

PICTURE = Path(__file__).parents[1] / "docs/call-tree.png"


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 640})
        page.goto(url)
        page.locator(".cause button", has_text="find_customer").click()
        page.wait_for_selector(".source .marked")
        page.wait_for_selector("[aria-busy=true]", state="detached")
        page.screenshot(path=PICTURE)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "collector", "view", str(record_click(Store(Path(folder))))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
            try:
                assert viewer.stdout
                photograph(viewer.stdout.readline().split()[-1])
            finally:
                viewer.terminate()


if __name__ == "__main__":
    main()
