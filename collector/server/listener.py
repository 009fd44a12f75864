"""Binds a port and serves an app on it, from a background thread."""

from __future__ import annotations

import asyncio
import errno
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from collector.capture.ingest.wire import MAX_MESSAGE_BYTES
from collector.errors import CollectorError

LOOPBACK = "127.0.0.1"


def bind(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Connections wait from now on, so a URL may be printed before serving begins."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CollectorError(
                f"Port {port} is in use, perhaps by another collector. Stop that program, "
                f"or choose another port with {flag} ({flag} 0 picks a free one)."
            ) from error
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise CollectorError(
            f"Cannot listen on {host}, port {port}: {reason}. Check --host and {flag}."
        ) from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def url_of(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    """Given a socket, Uvicorn asks for the system's name. From Python 3.12 that is a WMI query on Windows,
    which under Wine ends the process. So the socket is attached here instead."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        protocol: Callable[..., asyncio.Protocol] = self.config.http_protocol_class
        create = partial(protocol, config=self.config, server_state=self.server_state, app_state={})
        for listening in sockets or ():
            loop = asyncio.get_running_loop()
            self.servers.append(await loop.create_server(create, sock=listening, backlog=self.config.backlog))


@contextmanager
def serving(app: ASGIApp, listening: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        # A page stopped in a debugger answers no ping, and is not gone.
        ws_ping_interval=None,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        access_log=False,
        log_config=None,
        log_level="error",
    )
    server = _Server(config)
    thread = threading.Thread(target=server.run, args=([listening],), name="wasmscope server", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        # A response that never ends, such as a dev server's event stream, must not hold up the exit.
        thread.join(1)
        listening.close()
