"""Puts the shim into every page that a Playwright page or context loads."""

from contextlib import AsyncExitStack, ExitStack, suppress

from playwright import async_api, sync_api
from playwright.sync_api import Error

# A public site may otherwise not open a socket to this machine.
_LOOPBACK_PERMISSION = ["local-network-access"]
_BYPASS_CSP = ("Page.setBypassCSP", {"enabled": True})


def attach(target: sync_api.Page | sync_api.BrowserContext, shim: str, attached: ExitStack) -> None:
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


async def attach_async(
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


def _is_chromium(context: sync_api.BrowserContext | async_api.BrowserContext) -> bool:
    return context.browser is not None and context.browser.browser_type.name == "chromium"
