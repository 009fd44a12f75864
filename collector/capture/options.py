"""What to record. The same options come from flags, the Python API and pyproject.toml."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from collector.base.text import decode_text
from collector.base.units import parse_duration
from collector.capture.filters.callspec import compile_callspec
from collector.capture.filters.patterns import compile_pattern
from collector.capture.filters.rules import Rule
from collector.capture.instrument.allocator_forms import NamedAllocator, parse_allocators
from collector.errors import UsageError
from collector.model.event_kinds import EVENT_KINDS

EVENT_GROUPS = tuple(dict.fromkeys(kind.group for kind in EVENT_KINDS.values() if kind.group))
# Python raises exceptions for ordinary control flow, so they are recorded only when asked for.
DEFAULT_EVENTS = tuple(group for group in EVENT_GROUPS if group != "exceptions")
FILTER_KINDS = ("include", "exclude", "callspec")
# The keys of a TOML table have no order, so an `exclude` wins wherever it is written.
_FILTER_ORDER = ("include", "filters", "callspec", "exclude")
_TABLES = ("wasmscope", "collector")
_SWITCHES = ("native", "builtins", "marks", "source", "paused", "memory", "js")
_SETTINGS = (
    *FILTER_KINDS,
    "filters",
    "min-duration",
    "symbols",
    "mute-hot",
    "events",
    "lines",
    "allocator",
    *_SWITCHES,
)

# (one of FILTER_KINDS, its text)
FilterTerm = tuple[str, str]


@dataclass(frozen=True)
class RecordingOptions:
    filters: tuple[FilterTerm, ...] = ()
    min_duration_us: int = 200
    native: bool = False
    builtins: bool = False
    symbols: tuple[Path, ...] = ()
    mute_hot: str | None = None
    events: tuple[str, ...] = DEFAULT_EVENTS
    marks: bool = False
    source: bool = True
    paused: bool = False
    memory: bool = False
    # Whether the app's JavaScript is sampled.
    js: bool = True
    # Functions that `memory` follows, besides those that it knows by name.
    allocators: tuple[NamedAllocator, ...] = ()
    # Patterns of the functions whose every line is counted.
    lines: tuple[str, ...] = ()
    # Whether the lines of the app's own functions are timed too, within a budget.
    own_lines: bool = True
    # Worked out from `mute_hot` when a collector starts.
    muting_rules: tuple[Rule, ...] = ()

    @cached_property
    def rules(self) -> list[Rule]:
        return [*compile_filters(self.filters), *self.muting_rules]

    def updated(self, settings: Mapping[str, object], folder: Path = Path()) -> RecordingOptions:
        """Apply settings named as the flags are. Any filter among them replaces all earlier filters."""
        changes: dict[str, Any] = {}
        for key, value in settings.items():
            name = key.replace("_", "-")
            if name in FILTER_KINDS:
                changes["filters"] = (
                    *changes.get("filters", ()),
                    *((name, text) for text in _texts(key, value)),
                )
            elif name == "filters":
                changes["filters"] = (*changes.get("filters", ()), *_filter_terms(value))
            elif name == "min-duration":
                changes["min_duration_us"] = parse_duration(str(value))
            elif name == "symbols":
                changes[name] = tuple(folder / Path(text).expanduser() for text in _texts(key, value))
            elif name == "mute-hot":
                file = folder / (text := _text(key, value))
                changes["mute_hot"] = str(file) if file.is_file() else text
            elif name == "lines":
                changes["own_lines"] = value is not False
                changes[name] = () if isinstance(value, bool) else tuple(_texts(key, value))
                compile_lines(changes[name])
            elif name == "allocator":
                changes["allocators"] = parse_allocators(_texts(key, value))
            elif name == "events":
                changes[name] = _event_groups(_texts(key, value))
            elif name in _SWITCHES:
                if not isinstance(value, bool):
                    raise UsageError(f"{key} is {value!r}. It must be true or false, without quotes.")
                changes[name] = value
            else:
                raise UsageError(f"There is no option {key!r}. {_suggestion(name, _SETTINGS)}")
        compile_filters(changes.get("filters", ()))
        return replace(self, **changes)

    def summary(self) -> dict[str, Any]:
        """As kept in a profile."""
        return {
            "filters": [list(term) for term in self.filters],
            "min_duration_us": self.min_duration_us,
            "mute_hot": self.mute_hot,
            "events": list(self.events),
            "lines": list(self.lines),
            "allocator": list(map(str, self.allocators)),
            "own_lines": self.own_lines,
            **{name: getattr(self, name) for name in _SWITCHES},
        }


def compile_filters(terms: Iterable[FilterTerm]) -> list[Rule]:
    rules = []
    for kind, text in terms:
        rules += (
            compile_callspec(text)
            if kind == "callspec"
            else [compile_pattern(text, include=kind == "include")]
        )
    return rules


def compile_lines(patterns: Iterable[str]) -> list[Rule]:
    return [compile_pattern(pattern, include=True) for pattern in patterns]


def project_options(start: Path | None = None) -> RecordingOptions:
    """The defaults, with the settings in the nearest pyproject.toml at or above `start`."""
    start = (start or Path()).resolve()
    path = next(
        (file for folder in (start, *start.parents) if (file := folder / "pyproject.toml").is_file()), None
    )
    if path is None:
        return RecordingOptions()
    try:
        tables = _own_tables(tomllib.loads(decode_text(path.read_bytes())), path)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path}: {error}. It must be valid TOML, saved as UTF-8.") from error
    try:
        return RecordingOptions().updated(_merged(tables.values()), path.parent)
    except UsageError as error:
        raise UsageError(f"In {' and '.join(tables)} of {path}: {error}") from error


def _own_tables(document: Mapping[str, Any], path: Path) -> dict[str, Mapping[str, object]]:
    tools = tools if isinstance(tools := document.get("tool"), dict) else {}
    others = {f"tool.{name}": name for name in tools if name not in _TABLES} | {key: key for key in document}
    for heading, name in others.items():
        if difflib.get_close_matches(name.lower(), ["wasmscope"], cutoff=0.85):
            raise UsageError(f"{path} has [{heading}], which nothing reads. Did you mean [tool.wasmscope]?")
    for name in _TABLES:
        if not isinstance(tools.get(name, {}), dict):
            raise UsageError(f"In {path}, tool.{name} must be a table: write it as [tool.{name}].")
    return {f"[tool.{name}]": tools[name] for name in _TABLES if name in tools}


def _merged(tables: Iterable[Mapping[str, object]]) -> dict[str, object]:
    settings: dict[str, object] = {}
    for table in tables:
        for key, value in table.items():
            if settings.setdefault(key.replace("_", "-"), value) != value:
                raise UsageError(f"{key} is set twice, to different values. Keep one.")
    return {key: settings[key] for key in _FILTER_ORDER if key in settings} | settings


def _text(key: str, value: object) -> str:
    if not isinstance(value, str | Path):
        raise UsageError(f"{key} holds {value!r}. It must be text, in quotes.")
    return str(value)


def _texts(key: str, value: object) -> list[str]:
    return [_text(key, item) for item in (value if isinstance(value, list | tuple) else [value])]


def _filter_terms(value: object) -> list[FilterTerm]:
    terms = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(item, Mapping) or len(item) != 1 or next(iter(item)) not in FILTER_KINDS:
            raise UsageError(
                f'filters holds {item!r}. Write each as {{ include = "app" }}, or exclude, or callspec.'
            )
        terms += [(kind, _text(kind, text)) for kind, text in item.items()]
    return terms


def _event_groups(texts: list[str]) -> tuple[str, ...]:
    names = {name.strip() for text in texts for name in text.split(",")} - {"", "none"}
    for name in names - {"all", *EVENT_GROUPS}:
        raise UsageError(f"There are no {name!r} events. {_suggestion(name, (*EVENT_GROUPS, 'all', 'none'))}")
    return tuple(group for group in EVENT_GROUPS if group in names or "all" in names)


def _suggestion(name: str, known: tuple[str, ...]) -> str:
    near = difflib.get_close_matches(name, known, 1)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(known)}."
