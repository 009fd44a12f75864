"""The headers that give a page shared memory and full resource timings."""

from collector.server.http.asgi import App, Message, Receive, Scope, Send, header


def with_profiling_headers(app: App, *, isolate: bool) -> App:
    """A header that the app sends itself is left as it is."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                present = {key.lower() for key, _ in message["headers"]}
                own = [(key, value) for key, value in _headers(scope, isolate).items() if key not in present]
                message = {**message, "headers": [*message["headers"], *own]}
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


def _headers(scope: Scope, isolate: bool) -> dict[bytes, bytes]:
    headers = {b"timing-allow-origin": b"*"}
    if isolate:
        # `credentialless` breaks fewer cross-origin loads, but Safari's engine lacks it.
        agent = header(scope["headers"], "user-agent") or ""
        is_webkit = "AppleWebKit" in agent and "Chrome/" not in agent
        headers[b"cross-origin-opener-policy"] = b"same-origin"
        headers[b"cross-origin-embedder-policy"] = b"require-corp" if is_webkit else b"credentialless"
    return headers
