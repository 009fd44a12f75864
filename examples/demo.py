"""`make demo`: records a slow click in the Orders example, then serves the profile and the app."""

import os
import sys
from pathlib import Path

from playwright.sync_api import Page

from collector.browser.page_run import RunSettings
from collector.browser.record import record
from collector.capture.options import RecordingOptions
from collector.present.report.text import print_hottest_paths
from collector.server.app_host.target import Target
from collector.store.folder import Store
from collector.store.reader import open_profile

APP = "examples/orders"
PYODIDE = "node_modules/pyodide"


def click_report(page: Page, _section: object) -> None:
    page.click("#report")
    page.wait_for_selector("#rows tr")


def record_click(store: Store) -> Path:
    settings = RunSettings(steps=click_report, timeout=120)
    target = Target.parse(APP, PYODIDE)
    result = record(target, RecordingOptions(), settings, store, label="Demo: Build report")
    if result.failure or not result.path:
        sys.exit(f"error: {result.failure}")
    return result.path


def main() -> None:
    os.chdir(Path(__file__).parents[1])
    print(f"Recording a click in {APP}", file=sys.stderr)
    print_hottest_paths(open_profile(record_click(Store())))
    print(flush=True)
    serve = ["-m", "collector", "serve", APP, "--pyodide", PYODIDE, *sys.argv[1:]]
    os.execv(sys.executable, [sys.executable, *serve])


if __name__ == "__main__":
    main()
