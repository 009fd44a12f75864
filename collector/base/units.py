"""Figures as people read and write them."""

import re

from collector.errors import UsageError

_MICROSECONDS = {"us": 1, "µs": 1, "μs": 1, "ms": 1_000, "s": 1_000_000}


def format_duration(microseconds: float) -> str:
    if microseconds >= 999_500:
        return f"{microseconds / 1e6:.2f} s"
    if microseconds >= 999.5:
        return f"{microseconds / 1e3:.{0 if microseconds >= 99_950 else 1}f} ms"
    return f"{microseconds:.0f} µs"


def format_bytes(count: float) -> str:
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count:.0f} B"


def parse_duration(text: str) -> int:
    """Microseconds in `0.2ms`, `50us` or `1s`. Only zero needs no unit."""
    match = re.fullmatch(r"(\d{1,9}\.?\d*|\.\d+) *(\w*)", text.strip())
    if match and (match[2] in _MICROSECONDS or (not match[2] and float(match[1]) == 0)):
        return round(float(match[1]) * _MICROSECONDS.get(match[2], 0))
    raise UsageError(f"Bad duration {text!r}. Give a number and a unit (us, ms or s), such as 0.2ms, or 0.")
