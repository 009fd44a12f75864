"""The headers that give a page shared memory and full resource timings."""

from functools import partial

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp

from collector.server.http.asgi import routed, with_response_headers


def with_profiling_headers(app: ASGIApp, *, isolate: bool) -> ASGIApp:
    """A header that the app sends itself is left as it is."""

    def add(request: Headers, response: MutableHeaders) -> None:
        response.setdefault("timing-allow-origin", "*")
        if isolate:
            # `credentialless` breaks fewer cross-origin loads, but Safari's engine lacks it.
            agent = request.get("user-agent", "")
            is_webkit = "AppleWebKit" in agent and "Chrome/" not in agent
            response.setdefault("cross-origin-opener-policy", "same-origin")
            response.setdefault(
                "cross-origin-embedder-policy", "require-corp" if is_webkit else "credentialless"
            )

    return routed(lambda request: with_response_headers(app, partial(add, request.headers)))
