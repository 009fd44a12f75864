"""Wraps the app's server so that its pages and workers run the shim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from collector.server.app_host import csp
from collector.server.app_host.editing import edit_response
from collector.server.app_host.html import edit_page, insert_first
from collector.server.app_host.worker_scripts import SHIM_PATH, requested_bootstrap, service_worker_with_hook
from collector.server.collector import Collector
from collector.server.http.access import host_name
from collector.server.http.asgi import App, Message, Receive, Scope, Send, header, request_body, respond
from collector.server.listener import LOOPBACK

# Where runtime_hooks/service_worker.ts sends a page that came out of the app's cache.
_EDIT_PATH = "/__wasmscope__/page"
_PAGE_DESTINATIONS = ("document", "iframe", "frame", "embed", "object")


@dataclass(frozen=True)
class Injection:
    app: App
    collector: Collector
    # False where the browser's driver puts the shim into pages.
    into_pages: bool = True
    # Added to the shim's configuration.
    config: Mapping[str, object] = field(default_factory=dict)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        host = header(scope["headers"], "host") or ""
        name = host_name(host) or LOOPBACK
        collector_url = f"http://{f'[{name}]' if ':' in name else name}:{self.collector.port}"
        send = partial(_send_with_wider_policy, send, collector_url)
        editing = partial(edit_response, self.app, receive=receive, send=send)
        if scope["path"] == SHIM_PATH:
            shim = self.collector.shim(collector_url, hosted=f"http://{host}", **self.config)
            await respond(scope, send, 200, shim, "text/javascript")
        elif scope["path"] == _EDIT_PATH and header(scope["headers"], "x-wasmscope"):
            page = b"".join([chunk async for chunk in request_body(receive)])
            await _send_as_data(send, _with_shim(page, collector_url) if self.into_pages else page)
        elif bootstrap := requested_bootstrap(scope):
            # The app is still asked, because its answer's status and headers decide how the worker runs.
            own_request = {**scope, "query_string": bootstrap.query}
            await editing(own_request, applies=_is_script, edit=lambda _script: bootstrap.script)
        elif header(scope["headers"], "service-worker"):
            hook = partial(service_worker_with_hook, endpoint=self.collector.endpoint(collector_url))
            await editing(scope, applies=_is_script, edit=hook)
        elif self.into_pages and _wants_page(scope):
            await editing(scope, applies=_is_page, edit=lambda page: _with_shim(page, collector_url))
        else:
            await self.app(scope, receive, send)
        return None


async def _send_with_wider_policy(send: Send, collector_url: str, message: Message) -> None:
    if message["type"] == "http.response.start":
        headers = [
            (key, csp.widen(value.decode("latin-1"), collector_url).encode("latin-1"))
            if key.lower() in csp.HEADERS
            else (key, value)
            for key, value in message["headers"]
        ]
        message = {**message, "headers": headers}
    await send(message)


def _with_shim(page: bytes, collector_url: str) -> bytes:
    tag = f'<script src="{SHIM_PATH}" nonce="{csp.NONCE}"></script>'

    def edit(text: str) -> str:
        text = csp.widen_meta_tags(text, collector_url)
        return text if f'<script src="{SHIM_PATH}"' in text else insert_first(text, tag)

    return edit_page(page, edit)


async def _send_as_data(send: Send, body: bytes) -> None:
    headers = [(b"content-type", b"application/octet-stream"), (b"x-wasmscope", b"edited")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _wants_page(scope: Scope) -> bool:
    """HTML that a script fetches is the app's data, and is left as it is."""
    headers = scope["headers"]
    destination = header(headers, "sec-fetch-dest")
    if scope["method"] == "HEAD":
        return False
    # A navigation that a service worker passes on has lost its destination, but not its Accept.
    return (
        destination is None
        or destination in _PAGE_DESTINATIONS
        or ("application/xhtml+xml" in (header(headers, "accept") or ""))
    )


def _is_page(start: Message) -> bool:
    is_download = (header(start["headers"], "content-disposition") or "").lower().startswith("attachment")
    return (
        _content_type(start).startswith("text/html") and start["status"] not in (204, 304) and not is_download
    )


def _is_script(start: Message) -> bool:
    return start["status"] == 200 and "script" in _content_type(start)


def _content_type(start: Message) -> str:
    return (header(start["headers"], "content-type") or "").lower()
