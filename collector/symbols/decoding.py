"""Undoes what shells, editors and servers do to a file: compression and byte order marks."""

import zlib

from collector.base.text import NotTextError, decode_text, text_encoding
from collector.symbols.source import MalformedSymbolsError
from collector.wasm.parser import MAX_MODULE_BYTES

__all__ = ["GZIP_MAGIC", "decoded_text", "decompressed", "lossless_text", "opening_text", "text_encoding"]

GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_OPENING_BYTES = 1 << 16


def decompressed(data: bytes, file: str) -> bytes:
    """Data that is not gzip is returned as it is."""
    if not data.startswith(GZIP_MAGIC):
        return data
    parts: list[bytes] = []
    rest, room = data, MAX_MODULE_BYTES
    while rest.startswith(GZIP_MAGIC):
        member = zlib.decompressobj(_GZIP_WINDOW)
        try:
            parts.append(member.decompress(rest, room + 1))
        except zlib.error as error:
            position = f"after byte {len(data) - len(rest)}"
            raise MalformedSymbolsError(file, position, f"the gzip data is damaged ({error})") from error
        room -= len(parts[-1])
        if room < 0:
            position = f"byte {len(data) - len(member.unconsumed_tail)}"
            raise MalformedSymbolsError(file, position, "it unpacks to more than 1 GB")
        if not member.eof:
            raise MalformedSymbolsError(file, f"byte {len(data)}", "the gzip data is cut short")
        rest = member.unused_data
    return b"".join(parts)


def decoded_text(data: bytes, file: str) -> str:
    try:
        # Saving a file again can double its mark, and DOS tools end a file with Ctrl-Z.
        return decode_text(data).lstrip("\ufeff").rstrip("\x1a")
    except NotTextError as error:
        remedy = "Save it as UTF-8, or copy it again from where it was made."
        raise MalformedSymbolsError(file, error.position, error.problem, remedy) from error


def lossless_text(data: bytes, file: str) -> str:
    """For logs, whose other lines may be in any encoding. Encode it again with `surrogateescape`."""
    _, mark = text_encoding(data)
    return decoded_text(data, file) if mark else data.decode(errors="surrogateescape")


def opening_text(data: bytes) -> str:
    """How a file starts, to tell its format by. It never raises."""
    encoding, mark = text_encoding(data)
    return data[mark:_OPENING_BYTES].decode(encoding, "replace").lstrip("\ufeff").lstrip()
