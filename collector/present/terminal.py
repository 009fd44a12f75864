"""Results go to standard output; progress, warnings and errors go to standard error."""

import re

from rich.console import Console
from rich.text import Text

# Markup is off because names and messages come from the app.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out control characters, so that the app's text cannot steer the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_labelled(label: str, style: str, message: str) -> None:
    lines = "\n".join(printable(line) for line in message.split("\n"))
    err.print(Text.assemble((f"{label}: ", style), lines))


def print_warning(message: str) -> None:
    print_labelled("warning", "bold yellow", message)


def print_error(message: str) -> None:
    print_labelled("error", "bold red", message)
