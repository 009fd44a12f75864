"""Who may do what. A profile holds source code, and any website can send requests to localhost."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from werkzeug.http import parse_cookie

from collector.errors import UsageError
from collector.server.http.asgi import App, Receive, Scope, Send, header, respond

COOKIE_PREFIX = "wasmscope_token_"
_SHORTEST_TOKEN = 12


def is_loopback(host: str | None) -> bool:
    if not host:
        return False
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def host_name(authority_or_url: str | None) -> str | None:
    text = authority_or_url or ""
    try:
        return urlsplit(text if "//" in text else f"//{text}").hostname
    except ValueError:
        return None


def normal_origin(text: str) -> str:
    if text == "null":
        return text
    try:
        parts = urlsplit(text.lower())
        port = None if (parts.scheme, parts.port) in (("http", 80), ("https", 443)) else parts.port
    except ValueError:
        parts, port = urlsplit(""), None
    if not parts.scheme or not parts.hostname or "*" in text:
        raise UsageError(f"--allow-origin {text} is not an origin. Write it as https://app.example.com.")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}" + (f":{port}" if port else "")


@dataclass(frozen=True)
class Access:
    """With a token, it alone decides. Without one, only this machine's own names and pages are trusted."""

    origins: frozenset[str] = frozenset()
    token: str | None = None

    @classmethod
    def for_host(cls, host: str, origins: Iterable[str] = (), token: str | None = None) -> Access:
        if token is None and not is_loopback(host):
            raise UsageError(
                f"--host {host} would let other machines read your profiles and source code. "
                "Add --token with a long secret, or set WASMSCOPE_TOKEN."
            )
        if token is not None and len(token) < _SHORTEST_TOKEN:
            raise UsageError(f"The token is too short to be safe. Use at least {_SHORTEST_TOKEN} characters.")
        return cls(frozenset(map(normal_origin, origins)), token)

    @property
    def page_token(self) -> str | None:
        """Lets a page record. The app sees it, so it must not lead back to the token that reads profiles."""
        return self.token and hashlib.sha256(f"page {self.token}".encode()).hexdigest()[:32]

    def accepts_host(self, scope: Scope) -> bool:
        """Any other name may be a website's own, pointed at this machine."""
        return self.token is not None or is_loopback(host_name(header(scope["headers"], "host")))

    def may_record(self, origin: str | None) -> bool:
        return (
            self.token is not None
            or origin is None
            or origin in self.origins
            or is_loopback(host_name(origin))
        )


def is_same_origin(scope: Scope) -> bool:
    """False for a request made by another origin's page. Following a link to the UI is allowed."""
    headers = scope["headers"]
    origin = header(headers, "origin")
    if origin is not None and origin.partition("://")[2] != header(headers, "host"):
        return False
    is_link = header(headers, "sec-fetch-dest") == "document" and scope.get("method") == "GET"
    return is_link or header(headers, "sec-fetch-site") in (None, "none", "same-origin")


def same_secret(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(), secret.encode())


def guarded(app: App, access: Access, secret: str | None) -> App:
    """Checks `Host`, and asks for any `secret`: once in the URL and then by cookie, or as a bearer token."""

    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        if not access.accepts_host(scope):
            text = (
                "wasmscope answers only to localhost. To use another name, start it with --host and --token."
            )
            return await respond(scope, send, 403, text)
        if secret is None:
            return await app(scope, receive, send)
        cookie = f"{COOKIE_PREFIX}{scope['server'][1]}"
        # Not the secret itself, which may hold characters that a cookie cannot.
        proof = hashlib.sha256(f"cookie {secret}".encode()).hexdigest()
        bearer = (header(scope["headers"], "authorization") or "").removeprefix("Bearer ")
        cookies = parse_cookie(header(scope["headers"], "cookie"))
        query = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        if scope["type"] == "http" and any(
            key == "token" and same_secret(value, secret) for key, value in query
        ):
            rest = urlencode([(key, value) for key, value in query if key != "token"])
            location = b"/" + scope["raw_path"].lstrip(b"/\\") + (f"?{rest}" if rest else "").encode()
            remember = f"{cookie}={proof}; Path=/; HttpOnly; SameSite=Lax".encode()
            return await respond(
                scope, send, 307, "", headers=[(b"location", location), (b"set-cookie", remember)]
            )
        if same_secret(bearer, secret) or same_secret(cookies.get(cookie), proof):
            return await app(scope, receive, send)
        return await respond(
            scope, send, 401, "A token is needed. Open the URL that `collector serve` printed."
        )

    return check
