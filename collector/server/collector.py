"""One collector: the shim, the socket, the page's routes and the UI, on one port."""

from __future__ import annotations

import socket
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp

from collector.base.assets import asset_path
from collector.capture.ingest.hub import Hub, HubListener
from collector.capture.options import RecordingOptions
from collector.capture.samples.fetching import fetch_script
from collector.model.profile import ProfileInfo
from collector.server.http.access import Access, same_secret
from collector.server.http.asgi import (
    from_flask,
    routed,
    text_response,
    with_scope,
)
from collector.server.listener import serving, url_of
from collector.server.page import cell_routes
from collector.server.page.app import create_page_app
from collector.server.page.runtime_services import RuntimeServices
from collector.server.page.shim import shim_script
from collector.server.page.socket import PageSocket
from collector.store.folder import Store

_APP_API_FILES = {"/wasmscope.js": "text/javascript", "/wasmscope.py": "text/x-python"}
_ANY_PAGE = {"cross-origin-resource-policy": "cross-origin"}


class Collector:
    def __init__(
        self,
        listening: socket.socket,
        store: Store,
        options: RecordingOptions,
        access: Access,
        *,
        label: str = "",
        facts: Mapping[str, object] | None = None,
        listener: HubListener | None = None,
        reads_files: bool = False,
    ) -> None:
        """`facts` are added to the options that each profile keeps.

        With `reads_files`, the threads that record are the user's own, and may name scripts on this disk.
        """
        self.url = url_of(listening)
        self.port: int = listening.getsockname()[1]
        self.access = access
        self.store = store
        self._services = RuntimeServices(options, store)
        self.options = self._services.options
        # Anyone who can load the page has its token, and must not choose what this machine asks for.
        admits = access.may_record if reads_files else access.trusts
        fetch = partial(fetch_script, admits=admits, reads_files=reads_files)
        self.hub = Hub(store, self.options, self.describe, self._services.instrumenter.find, listener, fetch)
        self._listening = listening
        self._label = label
        self._facts = facts or {}
        self._page_prefix = f"/page/{access.page_token}" if access.page_token else "/page"
        cells = cell_routes.blueprint(
            self.hub, lambda: bool(self._ui), has_private_names=bool(options.symbols)
        )
        self._page_app = from_flask(create_page_app(self.hub, access, [*self._services.blueprints, cells]))
        self._page_socket = PageSocket(self.hub, access)
        self._ui: ASGIApp | None = None
        asset_path("shim.js")

    @property
    def shim_url(self) -> str:
        return f"{self.url}/shim.js" + (f"?token={self.access.page_token}" if self.access.token else "")

    def endpoint(self, base_url: str | None = None) -> str:
        """Where the page's routes are. `base_url` is this collector as the page reaches it."""
        return f"{base_url or self.url}{self._page_prefix}/"

    def shim(self, base_url: str | None = None, **extra: object) -> str:
        return shim_script(self.options, self.endpoint(base_url), **extra)

    def describe(self, profile_id: str) -> ProfileInfo:
        return ProfileInfo(
            profile_id,
            label=self._label,
            commit=_git_commit(),
            warnings=self._services.notices,
            options={**self.options.summary(), **self._services.facts, **self._facts},
        )

    @contextmanager
    def running(self, ui: ASGIApp | None = None) -> Iterator[Collector]:
        self._ui = ui
        self.hub.start()
        with serving(routed(self._route), self._listening):
            try:
                yield self
            finally:
                self.hub.stop()

    def _route(self, request: HTTPConnection) -> ASGIApp:
        path: str = request["path"]
        for_pages = path == "/shim.js" or path in _APP_API_FILES or path.startswith("/page/")
        if not for_pages and self._ui:
            return self._ui
        if not self.access.accepts_host(request):
            return text_response("wasmscope answers only to localhost, unless it has a --token.", 403)
        if path == "/shim.js":
            return self._shim_response(request)
        if path in _APP_API_FILES:
            text = asset_path(path[1:]).read_text(encoding="utf-8")
            return text_response(text, 200, _APP_API_FILES[path], _ANY_PAGE)
        if not same_secret(path[: len(self._page_prefix) + 1], f"{self._page_prefix}/"):
            return text_response("There is nothing here.", 404)
        if request["type"] == "websocket":
            return self._page_socket
        return with_scope(self._page_app, path=path.removeprefix(self._page_prefix))

    def _shim_response(self, request: HTTPConnection) -> Response:
        if self.access.page_token and not same_secret(
            request.query_params.get("token"), self.access.page_token
        ):
            return text_response("A token is needed. Use the script tag that `collector serve` printed.", 401)
        # For a page whose own server sends `Document-Policy: js-profiling`.
        sampler = {"sampler": "self-profiling"} if "js-profiling" in request.query_params else {}
        script = self.shim(f"http://{request.headers.get('host')}", **sampler)
        # It holds no secret that the request did not, so any page may load it, also as a module.
        return text_response(
            script, 200, "text/javascript", {**_ANY_PAGE, "access-control-allow-origin": "*"}
        )


def _git_commit() -> str | None:
    try:
        result = subprocess.run(
            ["git", "rev-parse", "HEAD"], capture_output=True, text=True, timeout=5, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return result.stdout.strip()
