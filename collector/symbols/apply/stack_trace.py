"""Stack traces from V8, Firefox, Safari, the DevTools console and wasmtime, in any surrounding text."""

import re

from collector.symbols.apply.frames import Frame, FrameNamer, Named, Rewritten
from collector.symbols.decoding import decoded_text, lossless_text

_INDEX = r"(?P<index>\d{1,9})"
_OFFSET = r"0x(?P<offset>[0-9a-fA-F]{1,8})\b"
_PLACE = rf"(?P<place>(?P<module>(?:\S*?|\S+ line \d+ > \S+?)):?wasm-function\[{_INDEX}\](?::{_OFFSET})?)"
_FILE_PLACE = rf"(?P<place>(?P<module>[^\s(@]+\.wasm|[0-9a-f]{{8}}):{_OFFSET})"
_FUNC = rf"(?:\$func{_INDEX}|\S+?)"
_LONGEST_LINE = 4000
_WORTH_A_LOOK = re.compile(r"wasm|\$func\d")
_ADDED_LOCATION = re.compile(r" \[[^\[\]]+\]$")

# The first that matches a line wins. Each has what the matched text becomes.
_STYLES = [
    (re.compile(pattern), template)
    for pattern, template in [
        (rf"\bat\s(?:.+\s)?\({_PLACE}\)", "at {name} ({place})"),
        (rf"\bat\s{_PLACE}", "at {name} ({place})"),
        (rf"\bat\s(?:{_FUNC}\s)?\(?{_FILE_PLACE}\)?", "at {name} ({place})"),
        (rf"(?<!\S){_FUNC}\s@\s{_FILE_PLACE}", "{name} @ {place}"),
        (rf"(?<!\S)[^\s@]*wasm-function\[{_INDEX}\]@\[wasm code\]", "{name}@[wasm code]"),
        (rf"(?<!\S)[^\s@]*@{_PLACE}", "{name}@{place}"),
        (rf"(?P<place>{_OFFSET} - (?P<module>\S+)!)<wasm function {_INDEX}>", "{place}{name}"),
    ]
]
_BARE = re.compile(rf"(?:wasm-function\[|\$func|<wasm function ){_INDEX}[\]>]?(?=:{_OFFSET}|)")


def rewrite_stack_trace(data: bytes, file: str, namer: FrameNamer) -> Rewritten:
    lines = re.split(r"([\r\n]+)", lossless_text(data, file))
    found = {number: _find(line) for number, line in enumerate(lines) if _WORTH_A_LOOK.search(line)}
    if not found and b"\0" in data:
        # No frames is the lesser problem: this raises, with the encoding as the cause.
        decoded_text(data, file)
    names = namer.names((_frame(match) for matches, _ in found.values() for match in matches), file)
    for number, (matches, template) in found.items():
        line = lines[number]
        for match in reversed(matches):
            if named := names.get(_frame(match)):
                text = template.format_map(match.groupdict() | {"name": named.name})
                rest = line[match.end() :]
                if match.re is not _BARE and not _ADDED_LOCATION.fullmatch(rest):
                    text += _location_text(named)
                line = line[: match.start()] + text + rest
        lines[number] = line
    return Rewritten("".join(lines).encode(errors="surrogateescape"))


def _find(line: str) -> tuple[list[re.Match[str]], str]:
    """A long line, or one with several frames (collapsed stacks, a trace inside JSON), gets plain swaps."""
    bare = list(_BARE.finditer(line))
    if len(line) <= _LONGEST_LINE and len({match["index"] for match in bare}) <= 1:
        for pattern, template in _STYLES:
            if match := pattern.search(line):
                return [match], template
    return bare, "{name}"


def _frame(match: re.Match[str]) -> Frame:
    parts = match.groupdict()
    index, offset = parts.get("index"), parts.get("offset")
    return Frame(
        parts.get("module") or "", int(index) if index else None, int(offset, 16) if offset else None
    )


def _location_text(named: Named) -> str:
    if not named.location:
        return ""
    file, line = named.location
    return f" [{file}:{line}]" if line else f" [{file}]"
