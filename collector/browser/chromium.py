"""Finds and starts Chromium."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Browser, Error, Playwright

from collector.errors import CollectorError, UsageError

_NAMES_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
# Installers on Windows and macOS put nothing on PATH.
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_MAC_FOLDERS = ("/Applications", "~/Applications")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
BROWSER_VARIABLE = "WASMSCOPE_BROWSER"
# Gives the shared clock to pages that are not cross-origin isolated.
SHARED_MEMORY_FLAG = "--enable-blink-features=SharedArrayBuffer"


def find_chromium(playwright: Playwright, browser_path: Path | None = None) -> Path:
    if browser_path is not None:
        if not browser_path.is_file():
            raise UsageError(f"--browser-path {browser_path} is not a file. Give the browser's executable.")
        return browser_path
    if named := os.environ.get(BROWSER_VARIABLE):
        if not (found := shutil.which(named)):
            raise UsageError(f"${BROWSER_VARIABLE} is {named}, which is no program. Correct it or unset it.")
        return Path(found)
    for candidate in (Path(playwright.chromium.executable_path), *installed_browsers()):
        if candidate.is_file():
            return candidate
    raise CollectorError(
        "No Chromium was found. Run `python -m playwright install chromium`, install Chrome, Edge or "
        "your system's chromium package, or name a browser with --browser-path."
    )


def installed_browsers() -> Iterator[Path]:
    on_path = (found for name in _NAMES_ON_PATH if (found := shutil.which(name)))
    folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    on_windows = (f"{folder}/{program}" for program in _WINDOWS_PROGRAMS for folder in folders)
    on_mac = (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for folder in _MAC_FOLDERS)
    paths = (Path(text).expanduser() for text in (*on_path, *on_windows, *on_mac))
    return (path for path in paths if path.is_file())


def launch_chromium(
    playwright: Playwright,
    browser_path: Path | None = None,
    *,
    headed: bool = False,
    flags: Sequence[str] = (),
) -> Browser:
    executable = find_chromium(playwright, browser_path)
    try:
        # Ctrl-C is ours to handle: the page must live long enough to hand over its last counts.
        return playwright.chromium.launch(
            executable_path=executable, headless=not headed, args=flags, handle_sigint=False
        )
    except Error as error:
        remedy = "--headed needs a display." if headed else "Name a working Chromium with --browser-path."
        raise CollectorError(
            f"{executable} did not start: {error.message.splitlines()[0]}. {remedy}"
        ) from error
