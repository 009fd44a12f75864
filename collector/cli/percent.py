"""Percentages in options."""

import re
from fractions import Fraction

from collector.errors import UsageError


def parse_percent(text: str, option: str) -> Fraction:
    """The share that `10%` stands for. The sign is required, since 0.1 could mean 10% or 0.1%."""
    if match := re.fullmatch(r"(\d{1,9}\.?\d{0,9}|\.\d{1,9}) *%|0", text.strip()):
        return Fraction(match[1] or 0) / 100
    raise UsageError(f"Bad {option} {text!r}. Give a percentage with its sign, such as 10%.")
