"""The dev server that the proxy talks to."""

from __future__ import annotations

import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from collector.server.http.access import is_localhost, is_loopback

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Upstream:
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Upstream | None:
        """None for a URL that is relative, malformed or not HTTP."""
        try:
            parts = urlsplit(url)
            if not parts.hostname or parts.scheme not in _DEFAULT_PORTS:
                return None
            host = parts.hostname.encode("idna").decode()
            return cls(parts.scheme, host, parts.port or _DEFAULT_PORTS[parts.scheme])
        except ValueError:
            return None

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def address(self) -> str:
        """Browsers take every `*.localhost` to be this machine. Many systems' resolvers do not."""
        return "localhost" if is_localhost(self.host) else self.host

    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if is_loopback(self.host):
            # Dev servers sign their own certificates.
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context

    def secure_twin(self, target: str, location: str) -> Upstream | None:
        """The same app over https, if that is where a redirect of `target` leads.

        Another path on another port is rather some other server, such as one for signing in.
        """
        other = Upstream.of(location)
        if not other or (self.scheme, other.scheme, other.host) != ("http", "https", self.host):
            return None
        is_same_path = path_of(location) == path_of(self.origin + target)
        return (
            other if is_same_path or (self.port, other.port) in ((80, 443), (self.port, self.port)) else None
        )


def path_of(url: str) -> str:
    """All that follows the origin."""
    parts = urlsplit(url)
    return parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()
