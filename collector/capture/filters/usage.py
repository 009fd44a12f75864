"""Finds the patterns that matched nothing, and what may have been meant."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence

from collector.capture.filters.rules import Rule
from collector.model.notices import unmatched_pattern
from collector.model.profile import Notice

_MAX_NAMES = 50_000
_PART_END = re.compile(r"\.|::|[(<]|$")
_PREFIXES = re.compile(r"^[-+]?(\w+:(?!:))?")


class FilterUsage:
    def __init__(self, matched: Iterable[str] = ()) -> None:
        self.matched = set(matched)
        self._names: set[str] = set()

    def add(self, rules: Sequence[Rule], matched: Iterable[str], seen: Sequence[str]) -> None:
        self.matched.update({rule.text for rule in rules}.intersection(matched))
        self._names.update(name[:200] for name in seen[: max(0, _MAX_NAMES - len(self._names))])

    def notices(self, rules: Sequence[Rule]) -> list[Notice]:
        # Rules that a flag made, such as --mute-hot, are not the user's patterns.
        texts = dict.fromkeys(
            rule.text for rule in rules if rule.text not in self.matched and not rule.text.startswith("--")
        )
        return [unmatched_pattern(pattern=text, nearest=self._nearest(text)) for text in texts]

    def _nearest(self, text: str) -> list[str]:
        pattern = _PREFIXES.sub("", text.strip())
        parts = len(_PART_END.findall(pattern))
        namespaces = {_leading_parts(name, parts) for name in self._names}
        # People often leave out the package, so first look for the pattern further in.
        inner = re.compile(rf"(?:\.|::){re.escape(pattern)}(?=\.|::|[(<]|$)", re.IGNORECASE)
        enclosing = sorted({name[: found.end()] for name in self._names if (found := inner.search(name))})
        return enclosing[:3] or difflib.get_close_matches(pattern, namespaces, 3, cutoff=0.3)


def _leading_parts(name: str, count: int) -> str:
    ends = [found.start() for found in _PART_END.finditer(name)]
    return name[: ends[min(count, len(ends)) - 1]]
