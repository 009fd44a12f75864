"""Sections that the program driving the browser opens. They hold across navigations, tabs and workers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from playwright.sync_api import BrowserContext, Error, Page

from collector.capture.ingest.live_recording import LiveRecording
from collector.server.embedded import ANSWER_WAIT_SECONDS

# A page that compiled its module synchronously can have counted calls before its socket is open.
IS_READY = "async () => { await globalThis.wasmscope?.[Symbol.for('wasmscope.ready')]?.(); return true; }"
READY_WAIT_MS = 6000


def wait_until_ready(target: Page | BrowserContext) -> None:
    for page in [target] if isinstance(target, Page) else target.pages:
        with suppress(Error):  # A page that is closed, crashed or stuck is noted in the profile.
            page.wait_for_function(IS_READY, timeout=READY_WAIT_MS)


@contextmanager
def section(live: LiveRecording, target: Page | BrowserContext, name: str) -> Iterator[None]:
    def boundary() -> int:
        wait_until_ready(target)
        return live.boundary(ANSWER_WAIT_SECONDS)

    start_us = boundary()
    try:
        yield
    finally:
        live.add_section(name, start_us, boundary())
