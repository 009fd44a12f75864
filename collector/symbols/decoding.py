"""Undoes what shells, editors and servers do to a file: compression, byte order marks and UTF-16."""

import codecs
import zlib

from collector.symbols.source import MalformedSymbolsError
from collector.wasm.parser import MAX_MODULE_BYTES

GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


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


def text_encoding(data: bytes) -> tuple[str, int]:
    """The encoding, and the length of the byte order mark."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding, len(mark)
    # Every format read here opens with ASCII, so a zero in the first pair of bytes gives UTF-16 away.
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le", 0
    return "utf-8", 0


def decoded_text(data: bytes, file: str) -> str:
    encoding, mark = text_encoding(data)
    try:
        # DOS tools end a file with Ctrl-Z.
        return data[mark:].decode(encoding).lstrip("\ufeff").rstrip("\x1a")
    except UnicodeDecodeError as error:
        line = data[mark : mark + error.start].decode(encoding, "replace").count("\n") + 1
        position = f"line {line} (byte {mark + error.start})"
        problem = f"it is not {encoding.upper()} text, or is cut short"
        raise MalformedSymbolsError(file, position, problem) from error


def lossless_text(data: bytes, file: str) -> str:
    """For logs, whose other lines may be in any encoding. Encode it again with `surrogateescape`."""
    if text_encoding(data) == ("utf-8", 0):
        return data.decode(errors="surrogateescape")
    return decoded_text(data, file)
