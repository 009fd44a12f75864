"""Puts the shim into every page that a Playwright page or context loads."""

from contextlib import AsyncExitStack, ExitStack, suppress

from playwright import async_api, sync_api
from playwright.sync_api import Error

from collector.browser.sampling import AsyncSampling, Sampling

# A public site may otherwise not open a socket to this machine.
_LOOPBACK_PERMISSION = ["local-network-access"]
_BYPASS_CSP = ("Page.setBypassCSP", {"enabled": True})


def attach(
    target: sync_api.Page | sync_api.BrowserContext, shim: str, sampling: Sampling, attached: ExitStack
) -> None:
    context = target.context if isinstance(target, sync_api.Page) else target
    script = target.add_init_script(shim)

    def remove_shim() -> None:
        with suppress(Error):  # The page has been closed.
            script.__exit__(None, None, None)

    def prepare(page: sync_api.Page) -> None:
        with suppress(Error):
            context.new_cdp_session(page).send(*_BYPASS_CSP)
        sampling.follow(page)

    attached.callback(remove_shim)
    attached.callback(sampling.stop)
    if _is_chromium(context):
        with suppress(Error):
            context.grant_permissions(_LOOPBACK_PERMISSION)
        for page in [target] if isinstance(target, sync_api.Page) else context.pages:
            prepare(page)
        if target is context:
            context.on("page", prepare)
            attached.callback(context.remove_listener, "page", prepare)


async def attach_async(
    target: async_api.Page | async_api.BrowserContext,
    shim: str,
    sampling: AsyncSampling,
    attached: AsyncExitStack,
) -> None:
    context = target.context if isinstance(target, async_api.Page) else target
    script = await target.add_init_script(shim)

    async def remove_shim() -> None:
        with suppress(Error):
            await script.__aexit__(None, None, None)

    async def prepare(page: async_api.Page) -> None:
        with suppress(Error):
            await (await context.new_cdp_session(page)).send(*_BYPASS_CSP)
        await sampling.follow(page)

    attached.push_async_callback(remove_shim)
    attached.push_async_callback(sampling.stop)
    if _is_chromium(context):
        with suppress(Error):
            await context.grant_permissions(_LOOPBACK_PERMISSION)
        for page in [target] if isinstance(target, async_api.Page) else context.pages:
            await prepare(page)
        if target is context:
            context.on("page", prepare)
            attached.callback(context.remove_listener, "page", prepare)


def _is_chromium(context: sync_api.BrowserContext | async_api.BrowserContext) -> bool:
    return context.browser is not None and context.browser.browser_type.name == "chromium"
