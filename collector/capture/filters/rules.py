"""Ready-made filter rules, evaluated the same way here and in the page (runtime_hooks/filter.ts)."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Rule:
    """Matches a function if every condition does.

    A condition maps a field of the function (`name`, `runtime`, `module`, or one that only its
    runtime has) to a regular expression that means the same in Python and JavaScript. It is
    matched from the start of the field, and `.` matches a newline too.
    """

    text: str
    include: bool
    conditions: Mapping[str, str]

    def matches(self, function: Mapping[str, str]) -> bool:
        return all(field in function and pattern.match(function[field]) for field, pattern in self._compiled)

    @cached_property
    def _compiled(self) -> list[tuple[str, re.Pattern[str]]]:
        return [(field, re.compile(source, re.DOTALL)) for field, source in self.conditions.items()]


def selects(rules: Sequence[Rule], function: Mapping[str, str], matched: set[str] | None = None) -> bool:
    """The last matching rule wins. If the first rule includes, everything starts excluded.

    The text of every rule that matches is added to `matched`.
    """
    matching = [rule for rule in rules if rule.matches(function)]
    if matched is not None:
        matched.update(rule.text for rule in matching)
    return matching[-1].include if matching else not (rules and rules[0].include)


def literal(text: str) -> str:
    """Like `re.escape`, but with only the escapes that JavaScript accepts too."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
