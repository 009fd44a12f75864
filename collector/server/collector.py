"""One collector: the shim, the socket, the page's routes and the UI, on one port."""

from __future__ import annotations

import socket
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import parse_qs

from collector.base.assets import asset_path
from collector.capture.ingest.hub import Hub, HubListener
from collector.capture.options import RecordingOptions
from collector.model.profile import ProfileInfo
from collector.server.http.access import Access, same_secret
from collector.server.http.asgi import App, Receive, Scope, Send, from_flask, header, respond
from collector.server.listener import serving, url_of
from collector.server.page.app import create_page_app
from collector.server.page.runtime_services import RuntimeServices
from collector.server.page.shim import shim_script
from collector.server.page.socket import PageSocket
from collector.store.folder import Store

_APP_API_FILES = {"/wasmscope.js": "text/javascript", "/wasmscope.py": "text/x-python"}
_ANY_PAGE = [(b"cross-origin-resource-policy", b"cross-origin")]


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
    ) -> None:
        """`facts` are added to the options that each profile keeps."""
        self.url = url_of(listening)
        self.port: int = listening.getsockname()[1]
        self.access = access
        self.store = store
        self._services = RuntimeServices(options, store)
        self.options = self._services.options
        self.hub = Hub(store, self.options, self.describe, self._services.instrumenter.find, listener)
        self._listening = listening
        self._label = label
        self._facts = facts or {}
        self._page_prefix = f"/page/{access.page_token}" if access.page_token else "/page"
        self._page_app = from_flask(create_page_app(self.hub, access, self._services.blueprints))
        self._page_socket = PageSocket(self.hub, access)
        self._ui: App | None = None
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
    def running(self, ui: App | None = None) -> Iterator[Collector]:
        self._ui = ui
        self.hub.start()
        with serving(self._route, self._listening):
            try:
                yield self
            finally:
                self.hub.stop()

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        path: str = scope["path"]
        for_pages = path == "/shim.js" or path in _APP_API_FILES or path.startswith("/page/")
        if not for_pages and self._ui:
            await self._ui(scope, receive, send)
        elif not self.access.accepts_host(scope):
            await respond(scope, send, 403, "wasmscope answers only to localhost, unless it has a --token.")
        elif path == "/shim.js":
            await self._send_shim(scope, send)
        elif path in _APP_API_FILES:
            text = asset_path(path[1:]).read_text(encoding="utf-8")
            await respond(scope, send, 200, text, _APP_API_FILES[path], _ANY_PAGE)
        elif not same_secret(path[: len(self._page_prefix) + 1], f"{self._page_prefix}/"):
            await respond(scope, send, 404, "There is nothing here.")
        elif scope["type"] == "websocket":
            await self._page_socket(scope, receive, send)
        else:
            await self._page_app({**scope, "path": path.removeprefix(self._page_prefix)}, receive, send)

    async def _send_shim(self, scope: Scope, send: Send) -> None:
        token = parse_qs(scope["query_string"].decode("latin-1")).get("token", [None])[0]
        if self.access.page_token and not same_secret(token, self.access.page_token):
            await respond(
                scope, send, 401, "A token is needed. Use the script tag that `collector serve` printed."
            )
            return
        script = self.shim(f"http://{header(scope['headers'], 'host')}")
        # It holds no secret that the request did not, so any page may load it, also as a module.
        await respond(
            scope, send, 200, script, "text/javascript", [*_ANY_PAGE, (b"access-control-allow-origin", b"*")]
        )


def _git_commit() -> str | None:
    try:
        result = subprocess.run(
            ["git", "rev-parse", "HEAD"], capture_output=True, text=True, timeout=5, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return result.stdout.strip()
