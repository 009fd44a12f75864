"""Opens a page in Chromium and waits until its work is done."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Error, Page, Request, Response, sync_playwright

from collector.browser.chromium import SHARED_MEMORY_FLAG, launch_chromium
from collector.browser.sampling import Sampling
from collector.browser.sections import section, wait_until_ready
from collector.browser.steps import Steps
from collector.errors import CollectorError, UsageError
from collector.server.app_host.python_script import OUTCOME
from collector.server.embedded import EmbeddedRecording

_POLL_MS = 50
_QUIET_SECONDS = 1.5
# How long a loaded, silent page gets to bring in a runtime.
_NO_RUNTIME_SECONDS = 5.0
# A thread pool that keeps waking to look for work would never go quiet.
_POLLING_SECONDS = 5.0
_CLOSE_WAIT_SECONDS = 5


@dataclass(frozen=True)
class RunSettings:
    """With no `steps`, `until` or `duration`, a run ends when the page goes quiet."""

    steps: Steps | None = None
    until: str | None = None
    duration: float | None = None
    timeout: float | None = None
    headed: bool = False
    # As `Isolation.wanted`.
    isolation: bool | None = None
    browser_path: Path | None = None


class PageListener:
    """Told what the page does, from the browser's thread."""

    def console(self, kind: str, text: str) -> None: ...

    def page_error(self, text: str) -> None: ...


class PageRun(threading.Thread):
    """Playwright gets a thread of its own, so that a stuck page cannot block a timeout or Ctrl-C."""

    def __init__(
        self,
        url: str,
        shim: str,
        recording: EmbeddedRecording,
        settings: RunSettings,
        listener: PageListener,
        *,
        script: bool,
    ) -> None:
        super().__init__(name="wasmscope browser", daemon=True)
        self.work_over = threading.Event()
        self.failure: BaseException | None = None
        self.crashed = False
        # Such as `http://localhost/app.wasm (404)`.
        self.failed_loads: list[str] = []
        # What the run is waiting for, to explain a timeout.
        self.waiting_for = "the browser to start"
        self._url = url
        self._shim = shim
        self._recording = recording
        self._sampling = Sampling(recording.live)
        self._settings = settings
        self._listener = listener
        self._is_script = script
        self._released = threading.Event()
        self._browser_pid: int | None = None
        self._requests: set[Request] = set()
        self._last_request_at = time.monotonic()

    def run(self) -> None:
        flags = [] if self._settings.isolation is False else [SHARED_MEMORY_FLAG]
        try:
            with sync_playwright() as playwright:
                browser = launch_chromium(
                    playwright, self._settings.browser_path, headed=self._settings.headed, flags=flags
                )
                self._browser_pid = _process_id(browser)
                self._use(browser)
                self._browser_pid = None
        except BaseException as error:
            self.failure = self.failure or (None if self.work_over.is_set() else error)
        finally:
            self.work_over.set()

    def close(self) -> None:
        """Once the profile is saved. A browser that is still in use is killed, which frees its thread."""
        self._released.set()
        if self.work_over.is_set():
            self.join(_CLOSE_WAIT_SECONDS)
        if self.is_alive() and self._browser_pid:
            with suppress(OSError):
                os.kill(self._browser_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self.join(_CLOSE_WAIT_SECONDS)

    def _use(self, browser: Browser) -> None:
        try:
            page = self._new_page(browser)
            self._work(page)
            # After --duration the page may well be stuck.
            if self._settings.duration is None:
                wait_until_ready(page.context)
            self._sampling.collect()
        except BaseException as error:
            self.failure = error
        self.work_over.set()
        self._released.wait()
        browser.close()

    def _new_page(self, browser: Browser) -> Page:
        context = browser.new_context(
            no_viewport=self._settings.headed, bypass_csp=True, ignore_https_errors=True
        )
        # A public site may otherwise not open a socket to this machine. Older browsers lack the permission.
        with suppress(Error):
            context.grant_permissions(["local-network-access"])
        context.add_init_script(self._shim)
        context.on("console", self._on_console)
        context.on("weberror", lambda event: self._listener.page_error(event.error.message))
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_request_over)
        context.on("requestfailed", self._on_request_over)
        page = context.new_page()
        self._sampling.follow(page)
        context.on("page", self._sampling.follow)
        page.on("crash", lambda _page: setattr(self, "crashed", True))
        return page

    def _work(self, page: Page) -> None:
        settings = self._settings
        self._load(page)
        if self._is_script:
            self.waiting_for = "the script to end"
            self._wait(page, lambda: page.evaluate(f"'{OUTCOME}' in window"))
            if error := page.evaluate(f"{OUTCOME}.error"):
                raise CollectorError(f"The script failed:\n{error.rstrip()}")
        if settings.steps:
            self.waiting_for = "--script to end"
            settings.steps(page, partial(section, self._recording.live, page.context))
        if settings.until is not None:
            self._wait(page, lambda: self._holds(page, str(settings.until)))
        if settings.duration is not None:
            self.waiting_for = "--duration to pass"
            end = time.monotonic() + settings.duration
            self._wait(page, lambda: time.monotonic() >= end)
        if self._is_script or settings.steps or settings.until is not None or settings.duration is not None:
            return
        if settings.headed:
            self.waiting_for = "the window to be closed"
            page.wait_for_event("close", timeout=0)
        else:
            self.waiting_for = "the page to go quiet; say when to stop with --until or --duration"
            self._wait(page, lambda: self._is_quiet(page))

    def _load(self, page: Page) -> None:
        self.waiting_for = "the page to load"
        try:
            response = page.goto(self._url, wait_until="commit", timeout=0)
        except Error as error:
            reason = error.message.splitlines()[0].removeprefix("Page.goto: ").partition(" at ")[0]
            raise CollectorError(
                f"Cannot open {self._url}: {reason}. Check the URL, and that its server is up."
            ) from error
        if response and response.status >= 400:
            raise CollectorError(
                f"{self._url} answered {response.status} {response.status_text}. Check the URL."
            )
        # A page that is busy from the start never fires `load`, and --duration must still end it.
        if self._settings.duration is None or self._settings.steps:
            page.wait_for_load_state("load", timeout=0)

    def _wait(self, page: Page, condition: Callable[[], bool]) -> None:
        while not self._released.is_set() and not condition():
            page.wait_for_timeout(_POLL_MS)

    def _holds(self, page: Page, expression: str) -> bool:
        self.waiting_for = f"--until {expression!r} to be true"
        try:
            return bool(page.evaluate_handle(expression).evaluate("value => Boolean(value)"))
        except Error as error:
            reason = error.message.splitlines()[0].partition(": ")[2]
            if reason.startswith("SyntaxError") and "JSON" not in reason:
                raise UsageError(
                    f"--until {expression!r} is not a JavaScript expression: {reason}."
                ) from error
            # What it names may just not exist yet.
            self.waiting_for += f" (it throws {reason})"
            return False

    def _is_quiet(self, page: Page) -> bool:
        asked_at = time.monotonic()
        # Answered only between the page's tasks. A navigation in the meantime is not quiet either.
        try:
            page.evaluate("0")
        except Error:
            return False
        # A worker that never returns to its event loop does not report the end of a synchronous request.
        is_loading = any(request.resource_type != "xhr" for request in self._requests)
        if is_loading or time.monotonic() - asked_at > _QUIET_SECONDS / 3:
            self._last_request_at = time.monotonic()
        recording = self._recording.live.recording
        polling_for = recording.last_work_at - max(self._last_request_at, recording.last_busy_at)
        if polling_for > _POLLING_SECONDS * (2 if self._requests else 1):
            return True
        if self._requests:
            return False
        idle_for = time.monotonic() - max(self._last_request_at, recording.last_work_at)
        if idle_for < (_QUIET_SECONDS if recording.runtimes else _NO_RUNTIME_SECONDS):
            return False
        # A worker can be busy in a call that reports nothing.
        return self._recording.live.sync(_QUIET_SECONDS) and recording.last_work_at < asked_at

    def _on_console(self, message: ConsoleMessage) -> None:
        # The browser's own line about a failed load leaves out the URL.
        url = message.location.get("url") if message.type == "error" and not message.args else None
        self._listener.console(message.type, f"{message.text} ({url})" if url else message.text)

    def _on_request(self, request: Request) -> None:
        # Streams never finish, and a worker's script is not reported as finished.
        if request.resource_type in ("fetch", "xhr", "document") and request.url.startswith("http"):
            self._requests.add(request)
        self._last_request_at = time.monotonic()

    def _on_request_over(self, request: Request) -> None:
        self._requests.discard(request)
        self._last_request_at = time.monotonic()

    def _on_response(self, response: Response) -> None:
        if response.status >= 400:
            if not response.url.endswith("/favicon.ico"):
                self.failed_loads.append(f"{response.url} ({response.status})")
            # A body that nobody reads is never reported as finished.
            self._on_request_over(response.request)


def _process_id(browser: Browser) -> int | None:
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return next((int(process["id"]) for process in processes if process["type"] == "browser"), None)
