"""Wraps the app's server so that its pages and workers run the shim."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from collector.server.app_host import csp
from collector.server.app_host.editing import Editor, whole, with_edited_body
from collector.server.app_host.html import PageEditor
from collector.server.app_host.isolation import Isolation, with_profiling_headers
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
_ISOLATION_PATH = "/__wasmscope__/isolation"
# Only a script of this origin can send it. Its values are in runtime_hooks/protocol.ts.
_OWN_HEADER, _GUESS, _ISOLATED_BY_APP = "x-wasmscope", "guess", "isolated"
_LONGEST_URL = 200
_EDITED_AS_DATA = {"content-type": "application/octet-stream", "x-wasmscope": "edited"}
_PAGE_DESTINATIONS = ("document", "iframe", "frame", "embed", "object")
# They would block the shim, whose text differs from one request to the next.
_INTEGRITY_POLICIES = ("integrity-policy", "integrity-policy-report-only")
_STALE_WORKER = Path(__file__).with_name("stale_worker.js")


@dataclass(frozen=True)
class Injection:
    app: ASGIApp
    collector: Collector
    isolation: Isolation
    # False where the browser's driver puts the shim into pages.
    into_pages: bool = True
    # Added to the shim's configuration.
    config: Mapping[str, object] = field(default_factory=dict)
    # Browsers, by `Host` and `User-Agent`, that have fetched the shim or been rid of a stale service worker.
    _reached: set[tuple[str | None, ...]] = field(default_factory=set, init=False, repr=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope, receive)
        name = host_name(request.headers.get("host")) or LOOPBACK
        collector_url = f"http://{f'[{name}]' if ':' in name else name}:{self.collector.port}"
        widen = partial(_admit_shim, collector_url=collector_url)
        with suppress(ClientDisconnect):
            app = with_response_headers(await self._route(request, collector_url), widen)
            if self.into_pages and self.collector.options.js:
                app = with_response_headers(app, _allow_self_profiling)
            await with_profiling_headers(app, self.isolation)(scope, receive, send)

    async def _route(self, request: Request, collector_url: str) -> ASGIApp:
        browser = (request.headers.get("host"), request.headers.get("user-agent"))
        if request["path"] == SHIM_PATH:
            self._reached.add(browser)
            hosted = f"http://{request.headers.get('host', '')}"
            config = {**self.isolation.shim_config(request.headers.get("user-agent", "")), **self.config}
            config = {"sampler": "self-profiling", **config}
            shim = self.collector.shim(collector_url, hosted=hosted, **config)
            return text_response(shim, media_type="text/javascript")
        said = request.headers.get(_OWN_HEADER)
        if said == _GUESS:
            return _with_no_errors(self.app)
        if request["path"] == _ISOLATION_PATH and said:
            self.isolation.end(repr((await request.body())[:_LONGEST_URL].decode(errors="replace")))
            return Response(status_code=204)
        if request["path"] == _EDIT_PATH and said:
            self.isolation.is_apps_own |= said == _ISOLATED_BY_APP
            page = await request.body()
            edited = _shim_inserter(collector_url)(page, True) if self.into_pages else page
            return Response(edited, headers=_EDITED_AS_DATA)
        if bootstrap := requested_bootstrap(request.scope):
            # The app is still asked, because its answer's status and headers decide how the worker runs.
            own_script = with_scope(self.app, query_string=bootstrap.query)
            return with_edited_body(own_script, partial(_script_editor, lambda _script: bootstrap.script))
        if request.headers.get("service-worker"):
            if self.into_pages and browser not in self._reached:
                # A worker from an earlier visit served the page. Only its check for an update gets here.
                self._reached.add(browser)
                script = _STALE_WORKER.read_text(encoding="utf-8")
                return text_response(script, 200, "text/javascript", {"service-worker-allowed": "/"})
            hook = partial(service_worker_with_hook, endpoint=self.collector.endpoint(collector_url))
            return with_edited_body(self.app, partial(_script_editor, hook))
        if self.into_pages and _wants_page(request):
            return with_edited_body(self.app, partial(_page_editor, collector_url))
        return self.app


def _with_no_errors(app: ASGIApp) -> ASGIApp:
    async def quiet(scope: Scope, receive: Receive, send: Send) -> None:
        has_failed = False

        async def send_unless_failed(message: Message) -> None:
            nonlocal has_failed
            has_failed |= message.get("status", 0) >= 400
            if not has_failed:
                await send(message)

        await app(scope, receive, send_unless_failed)
        if has_failed:
            await Response(status_code=204, headers={"cache-control": "no-store"})(scope, receive, send)

    return quiet


def _admit_shim(headers: MutableHeaders, collector_url: str) -> None:
    csp.widen_headers(headers, collector_url)
    for name in _INTEGRITY_POLICIES:
        del headers[name]


def _allow_self_profiling(headers: MutableHeaders) -> None:
    headers.append("document-policy", "js-profiling")


def _shim_inserter(collector_url: str, content_type: str = "") -> Editor:
    tag = f'<script src="{SHIM_PATH}" nonce="{csp.NONCE}"></script>'
    return PageEditor(tag, partial(csp.widen_meta_tags, collector_url=collector_url), content_type)


def _wants_page(request: Request) -> bool:
    """HTML that a script fetches is the app's data, and is left as it is."""
    destination = request.headers.get("sec-fetch-dest")
    # A navigation that a service worker passes on has lost its destination, but not its Accept.
    return request.method != "HEAD" and (
        destination is None
        or destination in _PAGE_DESTINATIONS
        or "application/xhtml+xml" in request.headers.get("accept", "")
    )


def _page_editor(collector_url: str, status: int, headers: Headers) -> Editor | None:
    content_type = headers.get("content-type", "").lower()
    is_download = headers.get("content-disposition", "").lower().startswith("attachment")
    is_page = content_type.startswith("text/html") and status not in (204, 206, 304) and not is_download
    return _shim_inserter(collector_url, content_type) if is_page else None


def _script_editor(edit: Callable[[bytes], bytes], status: int, headers: Headers) -> Editor | None:
    return whole(edit) if status == 200 and "script" in headers.get("content-type", "").lower() else None
