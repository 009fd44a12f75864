"""The headers that give a page shared memory and full resource timings."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp

from collector.server.http.asgi import routed, with_response_headers

_OPENER, _EMBEDDER = "cross-origin-opener-policy", "cross-origin-embedder-policy"
# It isolates a page from its frames and pop-ups without blocking them. Desktop Chromium has it from 137.
_DOCUMENT = "document-isolation-policy"
_FIRST_WITH_DOCUMENT_POLICY = 137
# See ISOLATION_MARK in runtime_hooks/protocol.ts.
MARK = "by=wasmscope"


@dataclass
class Isolation:
    """`wanted` is the user's choice. Without one, a page is isolated for as long as that does it no harm."""

    wanted: bool | None = None
    # The app is known to do without shared memory, so it is not to find any.
    is_needless: bool = False
    warn: Callable[[str], None] = lambda _message: None
    is_apps_own: bool = False

    def shim_config(self, user_agent: str) -> dict[str, object]:
        """`Config.isolation` of the shim."""
        if self.wanted is False or self.is_apps_own:
            return {}
        is_harmless, is_ours = _has_document_policy(user_agent), self.wanted is None
        by = "document-policy" if is_harmless else "embedder-policy"
        hidden, may_end = is_ours and self.is_needless, is_ours and not is_harmless
        return {"isolation": {"by": by, "isHidden": hidden, "mayEnd": may_end}}

    def end(self, blocked_url: str) -> None:
        if self.wanted is None:
            self.wanted = False
            self.warn(
                f"In this browser, isolating the page can block {blocked_url}. The app is served without "
                "isolation from now on, so each call costs more. Use Chrome or Edge, or insist with "
                "--isolation."
            )

    def add_headers(self, request: Headers, response: MutableHeaders) -> None:
        """One that the app sends itself is left as it is."""
        response.setdefault("timing-allow-origin", "*")
        if _DOCUMENT in response or (_EMBEDDER in response and _OPENER in response):
            self.is_apps_own = True
        if self.wanted is False:
            return
        agent = request.get("user-agent", "")
        # Frames can reach each other only if they are isolated in the same way.
        if _DOCUMENT in response or (_has_document_policy(agent) and not self.is_apps_own):
            response.setdefault(_DOCUMENT, "isolate-and-credentialless")
            return
        # `credentialless` breaks fewer cross-origin loads, but Safari's engine lacks it.
        is_webkit = "AppleWebKit" in agent and "Chrome/" not in agent
        response.setdefault(_OPENER, "same-origin")
        response.setdefault(_EMBEDDER, f"{'require-corp' if is_webkit else 'credentialless'};{MARK}")


def with_profiling_headers(app: ASGIApp, isolation: Isolation) -> ASGIApp:
    return routed(lambda request: with_response_headers(app, partial(isolation.add_headers, request.headers)))


def _has_document_policy(user_agent: str) -> bool:
    version = re.search(r"Chrome/(\d{1,6})", user_agent)
    return bool(version and int(version[1]) >= _FIRST_WITH_DOCUMENT_POLICY and "Android" not in user_agent)
