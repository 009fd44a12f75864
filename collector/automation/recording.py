"""Records a Playwright page or context."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Unpack

from playwright import async_api, sync_api
from playwright.sync_api import Error

from collector.analysis.sections import Occurrence
from collector.automation.attachment import attach, attach_async
from collector.automation.results import Results
from collector.automation.session import Session
from collector.automation.settings import Settings
from collector.browser.sampling import DEVTOOLS_SAMPLER, AsyncSampling, Sampling
from collector.browser.sections import IS_READY, READY_WAIT_MS, section, wait_until_ready
from collector.capture.passes import second_pass
from collector.errors import UsageError
from collector.server.embedded import ANSWER_WAIT_SECONDS


class Recording:
    """Made by `record`."""

    def __init__(
        self, session: Session, target: sync_api.Page | sync_api.BrowserContext, sampling: Sampling
    ) -> None:
        self._session = session
        self._sampling = sampling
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

    def results(self, section: str | None = None, occurrence: Occurrence | None = None) -> Results:
        """What has been recorded so far, or only in the sections or interactions of that name, or in one."""
        if not self._session.closed:
            wait_until_ready(self._target)
            self._sampling.collect()
        return self._session.results(section, occurrence)


class AsyncRecording:
    """Made by `record_async`. As `Recording`, but awaited."""

    def __init__(
        self, session: Session, target: async_api.Page | async_api.BrowserContext, sampling: AsyncSampling
    ) -> None:
        self._session = session
        self._sampling = sampling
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

    async def results(self, section: str | None = None, occurrence: Occurrence | None = None) -> Results:
        if not self._session.closed:
            await _wait_until_ready(self._target)
            await self._sampling.collect()
        return await asyncio.to_thread(self._session.results, section, occurrence)

    async def _boundary(self) -> int:
        await _wait_until_ready(self._target)
        return await asyncio.to_thread(self._session.embedded.live.boundary, ANSWER_WAIT_SECONDS)


@contextmanager
def record(
    target: sync_api.Page | sync_api.BrowserContext, **settings: Unpack[Settings]
) -> Iterator[Recording]:
    """Profile every page load inside the `with` block. The profile is saved however the block ends."""
    _check_sync(target)
    with _recording(target, Session(settings)) as recording:
        yield recording


def record_passes(
    target: sync_api.Page | sync_api.BrowserContext,
    steps: Callable[[Recording], object],
    **settings: Unpack[Settings],
) -> Recording:
    """Run `steps` twice, each time from a page load: once to count, and once to time. Saves one profile."""
    _check_sync(target)
    session = Session(settings)
    with _recording(target, session) as first:
        steps(first)
    if first.path:
        with (
            second_pass(first.path, session.options) as second,
            _recording(target, Session(settings, second)) as again,
        ):
            steps(again)
    return first


@asynccontextmanager
async def record_async(
    target: async_api.Page | async_api.BrowserContext, **settings: Unpack[Settings]
) -> AsyncIterator[AsyncRecording]:
    """As `record`, for Playwright's async API."""
    _check_async(target)
    async with _recording_async(target, await asyncio.to_thread(Session, settings)) as recording:
        yield recording


async def record_passes_async(
    target: async_api.Page | async_api.BrowserContext,
    steps: Callable[[AsyncRecording], Awaitable[object]],
    **settings: Unpack[Settings],
) -> AsyncRecording:
    """As `record_passes`, for Playwright's async API."""
    _check_async(target)
    session = await asyncio.to_thread(Session, settings)
    async with _recording_async(target, session) as first:
        await steps(first)
    if first.path:
        with second_pass(first.path, session.options) as second:
            async with _recording_async(target, await asyncio.to_thread(Session, settings, second)) as again:
                await steps(again)
    return first


@contextmanager
def _recording(target: sync_api.Page | sync_api.BrowserContext, session: Session) -> Iterator[Recording]:
    try:
        with ExitStack() as attached:
            sampling = Sampling(session.embedded.live)
            attach(target, session.embedded.shim(**DEVTOOLS_SAMPLER), sampling, attached)
            yield Recording(session, target, sampling)
            wait_until_ready(target)
            sampling.collect()
    except BaseException as error:
        session.close(error)
        raise
    session.close(None)


@asynccontextmanager
async def _recording_async(
    target: async_api.Page | async_api.BrowserContext, session: Session
) -> AsyncIterator[AsyncRecording]:
    try:
        async with AsyncExitStack() as attached:
            sampling = AsyncSampling(session.embedded.live)
            await attach_async(target, session.embedded.shim(**DEVTOOLS_SAMPLER), sampling, attached)
            yield AsyncRecording(session, target, sampling)
            await _wait_until_ready(target)
            await sampling.collect()
    except BaseException as error:
        await asyncio.to_thread(session.close, error)
        raise
    await asyncio.to_thread(session.close, None)


def _check_sync(target: object) -> None:
    if not isinstance(target, sync_api.Page | sync_api.BrowserContext):
        raise UsageError(
            "record() needs a Page or BrowserContext of playwright.sync_api. See record_async()."
        )


def _check_async(target: object) -> None:
    if not isinstance(target, async_api.Page | async_api.BrowserContext):
        raise UsageError(
            "record_async() needs a Page or BrowserContext of playwright.async_api. See record()."
        )


async def _wait_until_ready(target: async_api.Page | async_api.BrowserContext) -> None:
    for page in [target] if isinstance(target, async_api.Page) else target.pages:
        with suppress(Error):
            await page.wait_for_function(IS_READY, timeout=READY_WAIT_MS)


def _check_open(session: Session) -> None:
    if session.closed:
        raise UsageError("The recording has ended. Open sections inside its `with` block.")
