"""Wraps the app's server so that its pages and workers run the shim."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from collector.server.app_host import csp
from collector.server.app_host.editing import with_edited_body
from collector.server.app_host.html import edit_page, insert_first
from collector.server.app_host.worker_scripts import SHIM_PATH, requested_bootstrap, service_worker_with_hook
from collector.server.collector import Collector
from collector.server.http.access import host_name
from collector.server.http.asgi import (
    text_response,
    with_response_headers,
    with_scope,
)
from collector.server.listener import LOOPBACK

# Where runtime_hooks/service_worker.ts sends a page that came out of the app's cache.
_EDIT_PATH = "/__wasmscope__/page"
_EDITED_AS_DATA = {"content-type": "application/octet-stream", "x-wasmscope": "edited"}
_PAGE_DESTINATIONS = ("document", "iframe", "frame", "embed", "object")


@dataclass(frozen=True)
class Injection:
    app: ASGIApp
    collector: Collector
    # False where the browser's driver puts the shim into pages.
    into_pages: bool = True
    # Added to the shim's configuration.
    config: Mapping[str, object] = field(default_factory=dict)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope, receive)
        name = host_name(request.headers.get("host")) or LOOPBACK
        collector_url = f"http://{f'[{name}]' if ':' in name else name}:{self.collector.port}"
        widen = partial(csp.widen_headers, collector_url=collector_url)
        with suppress(ClientDisconnect):
            await with_response_headers(await self._route(request, collector_url), widen)(
                scope, receive, send
            )

    async def _route(self, request: Request, collector_url: str) -> ASGIApp:
        with_shim = partial(_with_shim, collector_url=collector_url)
        if request["path"] == SHIM_PATH:
            hosted = f"http://{request.headers.get('host', '')}"
            shim = self.collector.shim(collector_url, hosted=hosted, **self.config)
            return text_response(shim, media_type="text/javascript")
        if request["path"] == _EDIT_PATH and request.headers.get("x-wasmscope"):
            page = await request.body()
            return Response(with_shim(page) if self.into_pages else page, headers=_EDITED_AS_DATA)
        if bootstrap := requested_bootstrap(request.scope):
            # The app is still asked, because its answer's status and headers decide how the worker runs.
            own_script = with_scope(self.app, query_string=bootstrap.query)
            return with_edited_body(own_script, _is_script, lambda _script: bootstrap.script)
        if request.headers.get("service-worker"):
            hook = partial(service_worker_with_hook, endpoint=self.collector.endpoint(collector_url))
            return with_edited_body(self.app, _is_script, hook)
        if self.into_pages and _wants_page(request):
            return with_edited_body(self.app, _is_page, with_shim)
        return self.app


def _with_shim(page: bytes, collector_url: str) -> bytes:
    tag = f'<script src="{SHIM_PATH}" nonce="{csp.NONCE}"></script>'

    def edit(text: str) -> str:
        text = csp.widen_meta_tags(text, collector_url)
        return text if f'<script src="{SHIM_PATH}"' in text else insert_first(text, tag)

    return edit_page(page, edit)


def _wants_page(request: Request) -> bool:
    """HTML that a script fetches is the app's data, and is left as it is."""
    destination = request.headers.get("sec-fetch-dest")
    # A navigation that a service worker passes on has lost its destination, but not its Accept.
    return request.method != "HEAD" and (
        destination is None
        or destination in _PAGE_DESTINATIONS
        or "application/xhtml+xml" in request.headers.get("accept", "")
    )


def _is_page(status: int, headers: Headers) -> bool:
    is_html = headers.get("content-type", "").lower().startswith("text/html")
    is_download = headers.get("content-disposition", "").lower().startswith("attachment")
    return is_html and status not in (204, 304) and not is_download


def _is_script(status: int, headers: Headers) -> bool:
    return status == 200 and "script" in headers.get("content-type", "").lower()
