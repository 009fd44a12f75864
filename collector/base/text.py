"""Turns the bytes of a user's file into text: UTF-8, unless a byte order mark says otherwise."""

import codecs

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class NotTextError(ValueError):
    def __init__(self, position: str, problem: str) -> None:
        super().__init__(f"{position}: {problem}")
        self.position = position
        self.problem = problem


def text_encoding(data: bytes) -> tuple[str, int]:
    """The encoding, and the length of the byte order mark."""
    return next(((name, len(mark)) for mark, name in _MARKS.items() if data.startswith(mark)), ("utf-8", 0))


def decode_text(data: bytes) -> str:
    """Raises `NotTextError`."""
    encoding, mark = text_encoding(data)
    # Zeros are valid UTF-8, so without this check a parser would be left to blame the syntax.
    if not mark and (zero := data.find(0)) >= 0:
        problem = "it is not UTF-8 text: it has a zero byte, as UTF-16 without a byte order mark does"
        raise NotTextError(_position(data, zero, encoding), problem)
    try:
        return data[mark:].decode(encoding)
    except UnicodeDecodeError as error:
        problem = f"it is not {encoding.upper()} text, or is cut short"
        raise NotTextError(_position(data, mark + error.start, encoding), problem) from error


def _position(data: bytes, offset: int, encoding: str) -> str:
    line = data[:offset].decode(encoding, "replace").count("\n") + 1
    return f"line {line} (byte {offset})"
