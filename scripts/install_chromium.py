"""Gets a Chromium for the tests and the demo, unless there is one."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from collector.browser.chromium import find_chromium
from collector.errors import CollectorError


def has_chromium() -> bool:
    with sync_playwright() as playwright:
        try:
            find_chromium(playwright)
        except CollectorError:
            return False
    return True


def install_from_apt() -> None:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    install = ["install", "--yes", "--no-install-recommends"]
    # Apart, because some systems lack the shell, which only makes the tests faster.
    for arguments in (["update"], [*install, "chromium"], [*install, "chromium-headless-shell"]):
        subprocess.run(["apt-get", "-qq", *arguments], env=environment, check=False)


if __name__ == "__main__":
    has_both = has_chromium() and shutil.which("chromium-headless-shell")
    if not has_both and shutil.which("apt-get") and os.geteuid() == 0:
        install_from_apt()
    if not has_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
