"""Attaches the profiler to a Playwright page or context."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Unpack

from playwright import async_api, sync_api
from playwright.sync_api import Error

from collector.automation.results import Results
from collector.automation.session import Session
from collector.automation.settings import Settings
from collector.browser.sections import IS_READY, READY_WAIT_MS, section, wait_until_ready
from collector.errors import UsageError
from collector.server.embedded import ANSWER_WAIT_SECONDS

# A public site may otherwise not open a socket to this machine.
_LOOPBACK_PERMISSION = ["local-network-access"]
_BYPASS_CSP = ("Page.setBypassCSP", {"enabled": True})


class Recording:
    """Made by `record`."""

    def __init__(self, session: Session, target: sync_api.Page | sync_api.BrowserContext) -> None:
        self._session = session
        self._target = target

    @property
    def path(self) -> Path | None:
        """The saved profile, once the recording has ended. None if no page loaded WebAssembly."""
        return self._session.path

    @contextmanager
    def section(self, name: str) -> Iterator[None]:
        """Name what runs inside the `with` block. Wait there until the app has finished the step."""
        _check_open(self._session)
        with section(self._session.embedded.live, self._target, name):
            yield

    def results(self, section: str | None = None) -> Results:
        """What has been recorded so far, or only in the sections or interactions of that name."""
        if not self._session.closed:
            wait_until_ready(self._target)
        return self._session.results(section)


class AsyncRecording:
    """Made by `record_async`. As `Recording`, but awaited."""

    def __init__(self, session: Session, target: async_api.Page | async_api.BrowserContext) -> None:
        self._session = session
        self._target = target

    @property
    def path(self) -> Path | None:
        return self._session.path

    @asynccontextmanager
    async def section(self, name: str) -> AsyncIterator[None]:
        _check_open(self._session)
        start_us = await self._boundary()
        try:
            yield
        finally:
            self._session.embedded.live.add_section(name, start_us, await self._boundary())

    async def results(self, section: str | None = None) -> Results:
        if not self._session.closed:
            await _wait_until_ready(self._target)
        return await asyncio.to_thread(self._session.results, section)

    async def _boundary(self) -> int:
        await _wait_until_ready(self._target)
        return await asyncio.to_thread(self._session.embedded.live.boundary, ANSWER_WAIT_SECONDS)


@contextmanager
def record(
    target: sync_api.Page | sync_api.BrowserContext, **settings: Unpack[Settings]
) -> Iterator[Recording]:
    """Profile every page load inside the `with` block. The profile is saved however the block ends."""
    if not isinstance(target, sync_api.Page | sync_api.BrowserContext):
        raise UsageError(
            "record() needs a Page or BrowserContext of playwright.sync_api. See record_async()."
        )
    session = Session(settings)
    try:
        with ExitStack() as attached:
            _attach(target, session.embedded.shim(), attached)
            yield Recording(session, target)
            wait_until_ready(target)
    except BaseException as error:
        session.close(error)
        raise
    session.close(None)


@asynccontextmanager
async def record_async(
    target: async_api.Page | async_api.BrowserContext, **settings: Unpack[Settings]
) -> AsyncIterator[AsyncRecording]:
    """As `record`, for Playwright's async API."""
    if not isinstance(target, async_api.Page | async_api.BrowserContext):
        raise UsageError(
            "record_async() needs a Page or BrowserContext of playwright.async_api. See record()."
        )
    session = await asyncio.to_thread(Session, settings)
    try:
        async with AsyncExitStack() as attached:
            await _attach_async(target, session.embedded.shim(), attached)
            yield AsyncRecording(session, target)
            await _wait_until_ready(target)
    except BaseException as error:
        await asyncio.to_thread(session.close, error)
        raise
    await asyncio.to_thread(session.close, None)


def _attach(target: sync_api.Page | sync_api.BrowserContext, shim: str, attached: ExitStack) -> None:
    context = target.context if isinstance(target, sync_api.Page) else target
    script = target.add_init_script(shim)

    def remove_shim() -> None:
        with suppress(Error):  # The page has been closed.
            script.__exit__(None, None, None)

    def bypass_csp(page: sync_api.Page) -> None:
        with suppress(Error):
            context.new_cdp_session(page).send(*_BYPASS_CSP)

    attached.callback(remove_shim)
    if _is_chromium(context):
        with suppress(Error):
            context.grant_permissions(_LOOPBACK_PERMISSION)
        for page in [target] if isinstance(target, sync_api.Page) else context.pages:
            bypass_csp(page)
        if target is context:
            context.on("page", bypass_csp)
            attached.callback(context.remove_listener, "page", bypass_csp)


async def _attach_async(
    target: async_api.Page | async_api.BrowserContext, shim: str, attached: AsyncExitStack
) -> None:
    context = target.context if isinstance(target, async_api.Page) else target
    script = await target.add_init_script(shim)

    async def remove_shim() -> None:
        with suppress(Error):
            await script.__aexit__(None, None, None)

    async def bypass_csp(page: async_api.Page) -> None:
        with suppress(Error):
            await (await context.new_cdp_session(page)).send(*_BYPASS_CSP)

    attached.push_async_callback(remove_shim)
    if _is_chromium(context):
        with suppress(Error):
            await context.grant_permissions(_LOOPBACK_PERMISSION)
        for page in [target] if isinstance(target, async_api.Page) else context.pages:
            await bypass_csp(page)
        if target is context:
            context.on("page", bypass_csp)
            attached.callback(context.remove_listener, "page", bypass_csp)


async def _wait_until_ready(target: async_api.Page | async_api.BrowserContext) -> None:
    for page in [target] if isinstance(target, async_api.Page) else target.pages:
        with suppress(Error):
            await page.wait_for_function(IS_READY, timeout=READY_WAIT_MS)


def _is_chromium(context: sync_api.BrowserContext | async_api.BrowserContext) -> bool:
    return context.browser is not None and context.browser.browser_type.name == "chromium"


def _check_open(session: Session) -> None:
    if session.closed:
        raise UsageError("The recording has ended. Open sections inside its `with` block.")
