"""Names JavaScript frames, from their scripts and those scripts' source maps."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import urlopen

from collector.capture.samples.cpu_profile import Frame
from collector.capture.samples.source_maps import ScriptMap
from collector.model.notices import source_map_unread
from collector.model.profile import JS, SAMPLED, Function, Notice
from collector.runtimes.registry import runtime_named

# Gives the text at a URL, or None if that is not to be read. Raises OSError, with the cause.
Fetch = Callable[[str], str | None]

_MAX_SCRIPTS = 5000
_MAX_SOURCE_LENGTH = 1_000_000
_MINIFIED_LINE_LENGTH = 500
_MAP_COMMENT = re.compile(r"^//[#@] ?sourceMappingURL=(\S+)\s*$", re.MULTILINE)
_LOCAL = re.compile(r"^(https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(?=/)|file://)")


@dataclass(frozen=True)
class _Script:
    # None if it could not be read, or is not worth showing.
    text: str | None = None
    map: ScriptMap | None = None


class ScriptNames:
    """Each script is fetched once. That can be slow, so it is not to be done under a lock."""

    def __init__(self, fetch: Fetch, *, keep_source: bool = True) -> None:
        self._fetch = fetch
        self._keep_source = keep_source
        self._scripts: dict[str, _Script] = {}
        self._functions: dict[tuple[str, str, int, int], Function] = {}
        self._keys: dict[str, str] = {}
        self._sources: dict[str, str] = {}
        self._notices: list[Notice] = []

    def function(self, frame: Frame, page_url: str = "") -> Function:
        """The page itself is not fetched again, since that may do more than give its text."""
        key = (frame.name, frame.url, frame.line, frame.column)
        if key not in self._functions:
            is_inline = frame.url.partition("#")[0] == page_url.partition("#")[0]
            self._functions[key] = self._name(frame, _Script() if is_inline else self._script(frame.url))
        return self._functions[key]

    def take_news(self) -> tuple[dict[str, str], list[Notice]]:
        """The source texts, by key, and the warnings that came since the last call."""
        news = self._sources, self._notices
        self._sources, self._notices = {}, []
        return news

    def _name(self, frame: Frame, script: _Script) -> Function:
        is_top = bool(frame.url) and not frame.name and (frame.line, frame.column) <= (0, 0)
        name = frame.name or ("(top level)" if is_top else "(anonymous)")
        url, line, text = frame.url, frame.line + 1, script.text
        if script.map and not is_top and (original := script.map.original(frame)):
            name, url, line, text = original.name or name, original.url, original.line, original.text
        file = _file_of(url)
        module = PurePosixPath(file or "").name
        function = Function(name, JS, module, file, line or None, probe=SAMPLED)
        is_library = not frame.url or _is_library(frame.url) or _is_library(url)
        return replace(function, library=is_library, source=self._source_key(text))

    def _source_key(self, text: str | None) -> str | None:
        if not text or not self._keep_source or len(text) > _MAX_SOURCE_LENGTH:
            return None
        if text not in self._keys:
            self._keys[text] = f"js {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
            self._sources[self._keys[text]] = text
        return self._keys[text]

    def _script(self, url: str) -> _Script:
        if url not in self._scripts and len(self._scripts) < _MAX_SCRIPTS:
            self._scripts[url] = self._load(url)
        return self._scripts.get(url) or _Script()

    def _load(self, url: str) -> _Script:
        try:
            text = self._fetch(url)
        except (OSError, ValueError):
            text = None
        if text is None:
            return _Script()
        is_minified = len(text) > _MINIFIED_LINE_LENGTH * (text.count("\n") + 1)
        script = _Script(None if is_minified else text)
        for reference in _MAP_COMMENT.findall(text)[-1:]:
            try:
                return replace(script, map=self._read_map(text, url, reference))
            except (OSError, ValueError) as error:
                # Packages often name a map that they do not ship.
                if not _is_library(url):
                    self._notices.append(source_map_unread(script=_file_of(url) or url, reason=str(error)))
        return script

    def _read_map(self, script: str, url: str, reference: str) -> ScriptMap:
        if reference.startswith("data:"):
            with urlopen(reference) as inline:
                return ScriptMap(script, inline.read().decode(errors="replace"), url)
        map_url = urljoin(url, reference)
        if (text := self._fetch(map_url)) is None:
            raise ValueError("--allow-origin does not name its server")
        return ScriptMap(script, text, map_url)


def _is_library(url: str) -> bool:
    return runtime_named(JS).is_library(Function("", JS, file=_file_of(url)))


def _file_of(url: str) -> str | None:
    """Without what changes from run to run: a local server's port, a query, a blob's name."""
    if not url or url.startswith(("blob:", "data:")):
        return None
    plain = re.split(r"[?#]", url, maxsplit=1)[0]
    plain += "(index)" * plain.endswith("/")
    return unquote(urlsplit(plain).path) if _LOCAL.match(plain) else plain
