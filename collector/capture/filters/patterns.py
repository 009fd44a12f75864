"""Compiles `--include` and `--exclude` patterns."""

import re
from typing import NoReturn

from collector.capture.filters.rules import Rule, literal
from collector.errors import UsageError
from collector.runtimes.registry import RUNTIMES

_SEPARATOR = r"(?:\.|::)"
# A part ends at a separator, or where its generic arguments or parameters begin, or a note on shared code.
_END_OF_PART = r"(?=$|\.|::|[(<>\[]| as | \(or )"
# A Rust trait method, `<app::Grid as Debug>::fmt`, belongs to its type.
_LEAD_IN = r"(?:<+(?:&(?:mut )?|dyn )?)?"
# `List.Add` also matches `List<int>.Add`.
_TYPE_ARGUMENTS = r"(?:<.*>)?"
_RUNTIME_PREFIX = re.compile(r"(\w+):(?!:)")
_BRACKETED = re.compile(r"[(<\[].*[)>\]]|operator.*")
# Each wildcard multiplies the work of a failed match by the length of the name.
_MAX_WILDCARDS = 4


def compile_pattern(text: str, *, include: bool) -> Rule:
    conditions = {}
    pattern = text.strip()
    if prefix := _RUNTIME_PREFIX.match(pattern):
        if prefix[1] not in RUNTIMES:
            known = ", ".join(f"{runtime}:" for runtime in RUNTIMES)
            _refuse(text, f"{prefix[0]!r} is not a runtime. Use one of {known}, or no prefix")
        conditions["runtime"] = f"{prefix[1]}$"
        pattern = pattern[prefix.end() :] or "*"
    _check_syntax(text, pattern)
    parts = (".*".join(map(literal, re.split(r"\*+", part))) for part in re.split(_SEPARATOR, pattern))
    conditions["name"] = _LEAD_IN + f"{_TYPE_ARGUMENTS}{_SEPARATOR}".join(parts) + _END_OF_PART
    return Rule(text, include, conditions)


def _check_syntax(text: str, pattern: str) -> None:
    plain = _BRACKETED.sub("_", pattern)
    if not pattern:
        _refuse(text, "it is empty. Give a namespace, such as myapp.grid")
    if "" in re.split(_SEPARATOR, plain):
        _refuse(text, "it has an empty part. Write namespace parts with one . or :: between them")
    if re.search(r"^\^|\$$|[\\|?\[(]", plain):
        _refuse(text, "patterns are not regular expressions. Give a namespace; * is the only wildcard")
    if "," in plain:
        _refuse(text, "it holds a comma. Repeat the option, once for each pattern")
    if re.search(r"\.(py|cs)$", plain) and "/" in plain:
        _refuse(text, "it is a file. Give the dotted name, such as myapp.grid for myapp/grid.py")
    if len(re.findall(r"\*+", pattern)) > _MAX_WILDCARDS:
        _refuse(text, f"it has more than {_MAX_WILDCARDS} wildcards. Use fewer; * also crosses dots")


def _refuse(text: str, reason: str) -> NoReturn:
    raise UsageError(f"Bad pattern {text!r}: {reason}.")
