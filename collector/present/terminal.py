"""Results go to standard output; progress, warnings and errors go to standard error."""

import codecs
import io
import re
import sys

from rich.console import Console
from rich.text import Text

# Markup is off because names and messages come from the app.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# For the signs that our own output is drawn with.
_PLAIN_SIGNS = dict(zip("─│├└·×µμ›’", "-|+`-xuu>'", strict=True)) | {"…": "...", "→": "->", "≥": ">="}
_SPELL_OUT = "wasmscope.spell_out"


def tolerate_any_encoding() -> None:
    """From now on, what the standard streams cannot encode is written in ASCII."""
    codecs.register_error(_SPELL_OUT, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELL_OUT)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    signs = error.object[error.start : error.end]
    return "".join(
        _PLAIN_SIGNS.get(sign) or sign.encode("unicode_escape").decode() for sign in signs
    ), error.end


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
