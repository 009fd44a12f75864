"""A script's functions, as its authors wrote them."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

import sourcemap  # type: ignore[import-untyped]

from collector.capture.samples.cpu_profile import Frame

# The library takes about a second and 100 MB for each.
MAX_MAPPINGS_MB = 12
_NAME = re.compile(r"(?:(?:async|function|get|set|static)\b[\s*]*)*(#?[\w$]+)")
# What may lie between a function's name and its parameters, as in `name = async function (`.
_BEFORE_PARAMETERS = r"(\s*[=:]\s*(async\s*)?(function[\s*]*)?)?\s*$"
_MALFORMED = (
    json.JSONDecodeError,
    sourcemap.SourceMapDecodeError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
)
_LONGEST_HEAD = 200
_LINE_END = re.compile("\r\n|[\n\r\u2028\u2029]")


@dataclass(frozen=True)
class Original:
    # None if the map does not tell.
    name: str | None
    url: str
    line: int
    text: str | None


class ScriptMap:
    def __init__(self, script: str, text: str, url: str) -> None:
        """`text` is the source map at `url`. Raises ValueError, with the cause."""
        try:
            document = json.loads(text.removeprefix(")]}'"))
            if "sections" in document:
                raise ValueError("it is an index of other maps")
            if len(document["mappings"]) > MAX_MAPPINGS_MB << 20:
                raise ValueError(f"it has over {MAX_MAPPINGS_MB} MB of mappings")
            root = document.get("sourceRoot")
            prefix = f"{root.rstrip('/')}/" if root else ""
            sources = [urljoin(url, prefix + (source or "")) for source in document["sources"]]
            contents = zip(sources, document.get("sourcesContent") or (), strict=False)
            self._texts = {source: content for source, content in contents if isinstance(content, str)}
            plain = {"sources": sources, "names": document.get("names", []), "mappings": document["mappings"]}
            self._index = sourcemap.loads(json.dumps(plain))
        except _MALFORMED as error:
            raise ValueError("it is not a source map") from error
        self._lines = _LINE_END.split(script)
        self._source_lines: dict[str, list[str]] = {}

    def original(self, frame: Frame) -> Original | None:
        column = self._column_of_name(frame)
        token = self._token(frame.line, frame.column if column is None else column)
        if token is None:
            return None
        name = self._name_of(token) if token.dst_col == column else None
        return Original(name, token.src, token.src_line + 1, self._texts.get(token.src))

    def _column_of_name(self, frame: Frame) -> int | None:
        """V8 gives where the parameters begin, and the map names what comes before them."""
        name = re.split(r"[. ]", frame.name)[-1]
        if not name or not 0 <= frame.line < len(self._lines):
            return None
        # Columns count UTF-16 units.
        units = self._lines[frame.line].encode("utf-16-le", "replace")
        head = units[2 * max(0, frame.column - _LONGEST_HEAD) : 2 * frame.column].decode(
            "utf-16-le", "replace"
        )
        found = re.search(rf"(?<![\w$]){re.escape(name)}{_BEFORE_PARAMETERS}", head)
        return frame.column - len(found[0]) if found else None

    def _token(self, line: int, column: int) -> Any:
        with suppress(IndexError):
            if line >= 0 and (token := self._index.lookup(line, column)).src is not None:
                return token
        return None

    def _name_of(self, token: Any) -> str | None:
        if token.name:
            return str(token.name)
        # Some tools list no names.
        if token.src not in self._source_lines:
            self._source_lines[token.src] = _LINE_END.split(self._texts.get(token.src, ""))
        line = self._source_lines[token.src][token.src_line : token.src_line + 1]
        found = _NAME.match(line[0], token.src_col) if line else None
        return found[1] if found else None
