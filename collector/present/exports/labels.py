"""How threads, places and names are spelled in an export."""

from __future__ import annotations

import re
from collections import Counter

from collector.model.profile import Function, Profile

_LINE_BREAKING = r"\\\x00-\x1f\x7f-\x9f\u2028\u2029"
_SHORT_ESCAPES = {"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def thread_labels(profile: Profile) -> list[str]:
    """Thread names, numbered where several threads share one."""
    names = [thread.name or "thread" for thread in profile.threads]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{thread}" for thread, name in enumerate(names)]


def source_position(function: Function) -> str:
    """`file:line`, as far as it is known."""
    return f"{function.file}:{function.line}" if function.file and function.line else function.file or ""


def marked_place(function: Function, place: str | None) -> str:
    """For a format whose only room for the mark is beside the function's file."""
    return f"{place or ''} (sampled)".lstrip() if function.sampled else place or ""


def escape_field(text: str, separator: str = "") -> str:
    """For formats with no quoting of their own: backslash escapes, which can be undone."""
    return re.sub(f"[{_LINE_BREAKING}{separator}]", _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _SHORT_ESCAPES.get(match[0]) or (f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}")
