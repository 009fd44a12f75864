"""Checks that need no app."""

import os
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from collector.base.assets import asset_path
from collector.browser.chromium import find_chromium, launch_chromium
from collector.capture.options import project_options
from collector.cli.doctor.finding import Finding, attempt
from collector.errors import UsageError
from collector.server.listener import LOOPBACK, bind
from collector.store.folder import Store


def check_machine(store: Store, port: int, browser_path: Path | None) -> Iterator[Finding]:
    yield attempt("Install", _assets)
    yield attempt("Browser", lambda: _browser(browser_path))
    yield attempt("Settings", _settings)
    yield attempt("Store", lambda: _store(store))
    yield from (Finding("warning", "Store", str(error)) for error in store.scan()[1])
    yield attempt("Port", lambda: _port(port), on_error="warning")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cores == 1:
        text = (
            "With one core, the clock's thread must wait for the app. For steadier times, add --no-isolation."
        )
        yield Finding("warning", "Clock", text)


def _assets() -> str:
    asset_path("shim.js")
    asset_path("ui")
    return "The shim and the UI are built."


def _browser(path: Path | None) -> str:
    with sync_playwright() as playwright:
        return f"Chromium {launch_chromium(playwright, path).version}, at {find_chromium(playwright, path)}."


def _settings() -> str:
    options = project_options()
    for path in options.symbols:
        if not path.exists():
            raise UsageError(
                f"pyproject.toml names the symbols {path}, which do not exist. Correct the path."
            )
    filters = ", ".join(f"{kind} {text}" for kind, text in options.filters)
    return f"Filters: {filters}." if filters else "No filters, so everything is recorded."


def _store(store: Store) -> str:
    store.check_writable()
    return f"Profiles go to {store.folder}."


def _port(port: int) -> str:
    bind(LOOPBACK, port).close()
    return f"Port {port} is free for `collector serve`."
