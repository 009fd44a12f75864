"""Changes the body of a response on its way out."""

from __future__ import annotations

import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]
import zstandard
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from collector.server.http.asgi import without

# Takes each piece of a body, and whether it is the last. Gives what can be sent by now.
Editor = Callable[[bytes, bool], bytes]

_OF_THE_OLD_BODY = ("content-length", "content-encoding", "etag", "last-modified", "accept-ranges")
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
# Some servers compress whether asked to or not.
_DECODERS: dict[str, Callable[[], Callable[[bytes], bytes]]] = {
    "identity": lambda: bytes,
    "gzip": lambda: zlib.decompressobj(_GZIP_OR_ZLIB).decompress,
    "deflate": lambda: zlib.decompressobj(_GZIP_OR_ZLIB).decompress,
    "br": lambda: brotli.Decompressor().process,
    "zstd": lambda: zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress,
}


def whole(edit: Callable[[bytes], bytes]) -> Editor:
    """Holds a body back until it is complete."""
    pieces: list[bytes] = []

    def editor(piece: bytes, is_last: bool) -> bytes:
        pieces.append(piece)
        return edit(b"".join(pieces)) if is_last else b""

    return editor


def with_edited_body(app: ASGIApp, editor_for: Callable[[int, Headers], Editor | None]) -> ASGIApp:
    """`editor_for` judges by status and headers, and gives None to leave a response alone."""

    async def edited(scope: Scope, receive: Receive, send: Send) -> None:
        editor: Editor | None = None
        decode = _DECODERS["identity"]()

        async def send_edited(message: Message) -> None:
            nonlocal editor, decode
            if message["type"] == "http.response.start":
                headers = Headers(scope=message)
                decoder = _DECODERS.get(headers.get("content-encoding", "identity").lower())
                if decoder and (editor := editor_for(message["status"], headers)):
                    decode = decoder()
                    message = {**message, "headers": without(headers, *_OF_THE_OLD_BODY).raw}
            elif editor:
                piece = message.get("body", b"")
                message = {**message, "body": editor(piece and decode(piece), not message.get("more_body"))}
            await send(message)

        # "Unchanged" would leave the browser with a copy that may never have been edited.
        headers = without(Headers(scope=scope), "if-none-match", "if-modified-since")
        headers["accept-encoding"] = "identity"
        await app({**scope, "headers": headers.raw}, receive, send_edited)

    return edited
