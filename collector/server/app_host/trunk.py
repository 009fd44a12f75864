"""Pages that `trunk serve` or `trunk watch` built. Without Trunk's server, they retry a socket for ever."""

from urllib.parse import quote

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

RELOAD_SOCKETS = ("/.well-known/trunk/ws", "/_trunk/ws")
_ADDRESS = b"{{__TRUNK_ADDRESS__}}"
_BASE = b"{{__TRUNK_WS_BASE__}}"


def with_address(page: bytes, host: str) -> bytes:
    """Fills the blanks that Trunk leaves for its server."""
    return page.replace(_ADDRESS, quote(host, safe=":[]").encode()).replace(_BASE, b"/")


async def silent_socket(scope: Scope, receive: Receive, send: Send) -> None:
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    while (await socket.receive())["type"] == "websocket.receive":
        pass
