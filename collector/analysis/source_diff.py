"""How the source of one function differs between two profiles."""

import ast
import re
import warnings
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from collector.analysis.compare import identity, under_new_names
from collector.analysis.source_text import SourceText
from collector.model.profile import PYTHON, Function, Profile

_CONTEXT_LINES = 2
# Comments, strings and characters, whose braces do not count; then the braces that do.
_TOKENS = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|[{}]""", re.DOTALL)
_PYTHON_CODE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.GeneratorExp)


@dataclass(frozen=True)
class DiffLine:
    """`sign` is " ", "+", "-", or "…" for lines that are the same and left out."""

    sign: str
    base_line: int | None
    new_line: int | None
    text: str


def source_diff(base: Profile, new: Profile, function: Function) -> list[DiffLine]:
    """Empty if its text is the same, or if either profile lacks it."""
    before, after = _text_of(under_new_names(base, new), function), _text_of(new, function)
    if before is None or after is None:
        return []
    (old_first, old), (new_first, now) = before, after
    lines: list[DiffLine] = []
    for hunk in SequenceMatcher(None, old, now).get_grouped_opcodes(_CONTEXT_LINES):
        if lines:
            lines.append(DiffLine("…", None, None, ""))
        for tag, old_start, old_end, start, end in hunk:
            if tag == "equal":
                shift = old_first + old_start - start
                lines += [DiffLine(" ", shift + n, new_first + n, now[n]) for n in range(start, end)]
            else:
                lines += [DiffLine("-", old_first + n, None, old[n]) for n in range(old_start, old_end)]
                lines += [DiffLine("+", None, new_first + n, now[n]) for n in range(start, end)]
    return lines


def _text_of(profile: Profile, wanted: Function) -> tuple[int, list[str]] | None:
    """Its first line's number, and its lines."""
    key = identity(wanted)
    places = {(f.source, f.line) for f in profile.functions if f.name == wanted.name and identity(f) == key}
    # Of several functions with one name, none is the one that changed.
    if len(places) != 1:
        return None
    ((source, first),) = places
    if not first or first < 1 or not (lines := SourceText(profile).of(replace(wanted, source=source))):
        return None
    if wanted.runtime != PYTHON:
        last = _closing_line(lines, first)
    elif wanted.name.endswith("<module>"):
        first, last = 1, len(lines)
    else:
        last = _last_python_line(lines, first)
    return None if last is None else (first, lines[first - 1 : last])


def _last_python_line(lines: list[str], first: int) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The app's Python may be newer than this one.
        return _last_indented_line(lines, first)
    for node in ast.walk(module):
        if isinstance(node, _PYTHON_CODE) and first in [
            part.lineno for part in (node, *getattr(node, "decorator_list", ()))
        ]:
            return node.end_lineno
    return None


def _last_indented_line(lines: list[str], first: int) -> int | None:
    depths = [
        (number, len(line) - len(line.lstrip()))
        for number, line in enumerate(lines[first - 1 :], first)
        if line.strip() and not line.lstrip().startswith(("#", ")"))
    ]
    last = None
    for number, depth in depths[1:]:
        if depth > depths[0][1]:
            last = number
        elif last:
            break
    return last


def _closing_line(lines: list[str], first: int) -> int | None:
    """In a language with braces."""
    text, depth = "\n".join(lines[first - 1 :]), 0
    for token in _TOKENS.finditer(text):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth <= 0 and token[0] == "}":
            return first + text.count("\n", 0, token.end())
    return None
