"""Wraps the app's server: adds the shim to each page, and the isolation headers to everything."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import httpx

from collector.app_host.html import edit_page, insert_first
from collector.server.asgi import App, Headers, Message, Receive, Scope, Send, header, respond, without

SHIM_PATH = "/__wasmscope__/shim.js"
_PAGE_DESTINATIONS = ("document", "iframe", "frame", "embed", "object")


@dataclass(frozen=True)
class Injection:
    app: App
    # Gives the shim for a request's `Host`. None where the browser's driver adds it instead.
    shim_for: Callable[[str], str] | None
    isolate: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": self._with_own_headers(scope, message["headers"])}
            await send(message)

        if self.shim_for and scope["path"] == SHIM_PATH:
            shim = self.shim_for(header(scope["headers"], "host") or "")
            return await respond(scope, send_with_headers, 200, shim, "text/javascript")
        if not self.shim_for or not _wants_page(scope):
            return await self.app(scope, receive, send_with_headers)
        # The whole page is needed: not a part, not "unchanged", and in an encoding that can be read.
        headers = without(scope["headers"], "accept-encoding", "if-none-match", "if-modified-since", "range")
        scope = {**scope, "headers": [*headers, (b"accept-encoding", b"identity")]}
        return await self.app(scope, receive, _PageEditor(scope, send_with_headers))

    def _with_own_headers(self, scope: Scope, headers: Headers) -> Headers:
        own = {b"timing-allow-origin": b"*"}
        if self.isolate:
            # `credentialless` breaks fewer cross-origin loads, but Safari's engine lacks it.
            agent = header(scope["headers"], "user-agent") or ""
            is_webkit = "AppleWebKit" in agent and "Chrome/" not in agent
            own[b"cross-origin-opener-policy"] = b"same-origin"
            own[b"cross-origin-embedder-policy"] = b"require-corp" if is_webkit else b"credentialless"
        present = {key.lower() for key, _ in headers}
        return [*headers, *((key, value) for key, value in own.items() if key not in present)]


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


class _PageEditor:
    """An ASGI `send` that holds back an HTML response until it is whole."""

    def __init__(self, scope: Scope, send: Send) -> None:
        self._scope = scope
        self._send = send
        self._start: Message | None = None
        self._chunks: list[bytes] = []

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start" and _is_page(message):
            self._start = message
        elif self._start is None:
            await self._send(message)
        else:
            self._chunks.append(message.get("body", b""))
            if not message.get("more_body"):
                await self._send_edited(self._start)

    async def _send_edited(self, start: Message) -> None:
        # Some servers compress whether asked to or not.
        page = httpx.Response(200, headers=start["headers"], content=b"".join(self._chunks)).content
        page = edit_page(page, lambda text: insert_first(text, f'<script src="{SHIM_PATH}"></script>'))
        headers = without(start["headers"], "content-length", "content-encoding", "etag", "last-modified")
        headers.append((b"content-length", str(len(page)).encode()))
        await self._send({**start, "headers": headers})
        await self._send({"type": "http.response.body", "body": page})


def _is_page(start: Message) -> bool:
    kind = (header(start["headers"], "content-type") or "").lower()
    is_download = (header(start["headers"], "content-disposition") or "").lower().startswith("attachment")
    return kind.startswith("text/html") and start["status"] not in (204, 304) and not is_download
