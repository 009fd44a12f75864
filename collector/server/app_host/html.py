"""Edits a page as it streams by, whatever its encoding."""

import codecs
import re
from collections.abc import Callable

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^'">])*+"""
# All that may come before a script without changing how the page is parsed. It takes in the page's
# <meta charset>, which counts only within the first 1,024 bytes. A policy stays behind the script.
_PROLOGUE = re.compile(
    rf"""(?:\xef\xbb\xbf|\ufeff)?(?:\s|<!--.*?-->|<\?[^>]*>|<!doctype[^>]*>|<title[\s>].*?</title\s*>
        |<(?:html|head|meta(?![^>]*content-security-policy))(?:\s{_ATTRIBUTES})?>)*+""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
# After the prologue, what the next piece of the page could still make a part of it.
_UNDECIDED = re.compile(rf"""\Z|<!--|<title[\s>]|<{_ATTRIBUTES}(?!>)""", re.IGNORECASE)
_CUT_META_TAG = re.compile(rf"""<(?:m|me|met|meta)?\Z|<meta\s{_ATTRIBUTES}(?!>)""", re.IGNORECASE)
# Text in a script can look like the start of a tag, and then never end.
_LONGEST_META_TAG = 16_384
_LONGEST_MARK = len(codecs.BOM_UTF8)
_WIDE_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WIDE_CHARSET = re.compile(r"""charset\s*=\s*"?utf-16(be)?""", re.IGNORECASE)


class PageEditor:
    """Puts `markup` before the page's scripts, once, and passes its <meta> tags whole through `edit`.

    Both may add only ASCII. Latin-1 carries the bytes of every encoding but UTF-16 through unchanged.
    """

    def __init__(self, markup: str, edit: Callable[[str], str], content_type: str = "") -> None:
        self._markup = markup
        self._edit = edit
        wide = _WIDE_CHARSET.search(content_type)
        self._encoding = f"utf-16-{'be' if wide[1] else 'le'}" if wide else "latin-1"
        self._decoder: codecs.IncrementalDecoder | None = None
        self._first_bytes = b""
        self._held = ""
        self._is_inserted = False

    def __call__(self, piece: bytes, is_last: bool) -> bytes:
        if self._decoder is None:
            piece = self._first_bytes = self._first_bytes + piece
            if len(piece) < _LONGEST_MARK and not is_last:
                return b""
            self._encoding = _WIDE_MARKS.get(piece[:2], self._encoding)
            self._decoder = codecs.getincrementaldecoder(self._encoding)("surrogatepass")
        self._held += self._decoder.decode(piece)
        ready = self._edit(self._take(is_last)).encode(self._encoding, "surrogatepass")
        return ready + self._decoder.getstate()[0] if is_last else ready

    def _take(self, is_last: bool) -> str:
        text = self._held
        if not self._is_inserted:
            at = prologue.end() if (prologue := _PROLOGUE.match(text)) else 0
            if _UNDECIDED.match(text, at) and not is_last:
                return ""
            self._is_inserted = True
            # A service worker may have stored the page as it was once edited, with another nonce.
            if not text.startswith(self._markup.partition(" nonce=")[0], at):
                text = text[:at] + self._markup + text[at:]
        cut = None if is_last else _CUT_META_TAG.search(text, max(0, len(text) - _LONGEST_META_TAG))
        end = cut.start() if cut else len(text)
        self._held = text[end:]
        return text[:end]
