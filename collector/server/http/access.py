"""Who may do what. A profile holds source code, and any website can send requests to localhost."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from collector.errors import UsageError
from collector.server.http.asgi import (
    routed,
    text_response,
)

COOKIE_PREFIX = "wasmscope_token_"
_SHORTEST_TOKEN = 12


def is_loopback(host: str | None) -> bool:
    if not host:
        return False
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return is_localhost(host)


def is_localhost(host: str | None) -> bool:
    return f".{host}".removesuffix(".").endswith(".localhost")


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

    def accepts_host(self, request: HTTPConnection) -> bool:
        """Any other name may be a website's own, pointed at this machine."""
        return self.token is not None or is_loopback(host_name(request.headers.get("host")))

    def may_record(self, origin: str | None) -> bool:
        return self.token is not None or origin is None or self.trusts(origin)

    def trusts(self, origin: str) -> bool:
        """This machine's, or one that the user named."""
        return origin in self.origins or is_loopback(host_name(origin))


def is_same_origin(request: HTTPConnection) -> bool:
    """False for a request made by another origin's page. Following a link to the UI is allowed."""
    headers = request.headers
    if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
        return False
    is_link = headers.get("sec-fetch-dest") == "document" and request.get("method") == "GET"
    return is_link or headers.get("sec-fetch-site") in (None, "none", "same-origin")


def same_secret(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(), secret.encode())


def guarded(app: ASGIApp, access: Access, secret: str | None) -> ASGIApp:
    """Checks `Host`, and asks for any `secret`: once in the URL and then by cookie, or as a bearer token."""

    def check(request: HTTPConnection) -> ASGIApp:
        if not access.accepts_host(request):
            text = (
                "wasmscope answers only to localhost. To use another name, start it with --host and --token."
            )
            return text_response(text, 403)
        if secret is None:
            return app
        cookie = f"{COOKIE_PREFIX}{request['server'][1]}"
        # Not the secret itself, which may hold characters that a cookie cannot.
        proof = hashlib.sha256(f"cookie {secret}".encode()).hexdigest()
        tokens = request.query_params.getlist("token")
        if request["type"] == "http" and any(same_secret(token, secret) for token in tokens):
            response = text_response("", 307, headers={"location": _location_without_token(request)})
            response.set_cookie(cookie, proof, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if same_secret(bearer, secret) or same_secret(request.cookies.get(cookie), proof):
            return app
        return text_response("A token is needed. Open the URL that `collector serve` printed.", 401)

    return routed(check)


def _location_without_token(request: HTTPConnection) -> str:
    """It starts with one slash, since two would name another host."""
    path = request["raw_path"].decode("latin-1").lstrip("/\\")
    query = urlencode([(key, value) for key, value in request.query_params.multi_items() if key != "token"])
    return f"/{path}?{query}" if query else f"/{path}"
