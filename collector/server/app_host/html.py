"""Edits a page's bytes, whatever its encoding."""

import codecs
import re
from collections.abc import Callable

# All that may come before a script without changing how the page is parsed.
_PROLOGUE = re.compile(
    r"""(?:\xef\xbb\xbf|\ufeff)?(?:\s|<!--.*?-->|<\?[^>]*>|<!doctype[^>]*>
        |<(?:html|head)(?:\s(?:"[^"]*"|'[^']*'|[^'">])*+)?>)*+""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def edit_page(page: bytes, edit: Callable[[str], str]) -> bytes:
    """`edit` may add only ASCII. Latin-1 carries the bytes of every other encoding through unchanged."""
    encoding = _WIDE_ENCODINGS.get(page[:2], "latin-1")
    try:
        return edit(page.decode(encoding)).encode(encoding)
    except UnicodeError:
        return page


def insert_first(page: str, markup: str) -> str:
    prologue = _PROLOGUE.match(page)
    at = prologue.end() if prologue else 0
    return page[:at] + markup + page[at:]
