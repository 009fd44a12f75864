"""A profile and its parts. Functions, threads and nodes are identified by their position."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from collector.model.costs import Costs, Overhead
from collector.model.event_kinds import SECTION, event_kind
from collector.model.lines import Lines
from collector.model.timeline import Event, Spans, TimeRange
from collector.model.tree import CallTree, Ints

PYTHON = "python"
DOTNET = "dotnet"
WASM = "wasm"
JS = "js"
# Frames that stand for something the profiler folded together, not for code.
PROFILER = "profiler"
# How a method of a .NET app that was compiled ahead of time runs, and the frames of calls between the two.
COMPILED, INTERPRETED = "compiled", "interpreted"
TO_COMPILED, TO_INTERPRETED = "[interpreted → compiled]", "[compiled → interpreted]"
# The `probe` of a function that has none.
SAMPLED = "sampled"


@dataclass(frozen=True)
class Function:
    name: str
    runtime: str
    module: str = ""
    file: str | None = None
    line: int | None = None
    # A wasm function is known by its module's SHA-256 and its index there, imports included.
    index: int | None = None
    module_hash: str | None = None
    name_source: str = "runtime"
    # The key of its text, for `Detail.source`.
    source: str | None = None
    # Part of the language's standard library or of an installed package, not of the app.
    library: bool = False
    # The kind of its probes, in `Costs`. Empty for the usual kind of its runtime or its wasm module.
    probe: str = ""
    # Tells apart functions that have all else in common, as generated ones can.
    variant: str = ""

    @property
    def mode(self) -> str:
        """COMPILED or INTERPRETED, for a method of an app that has both. Otherwise empty."""
        if self.runtime != DOTNET:
            return ""
        return COMPILED if self.module_hash else INTERPRETED if self.variant == INTERPRETED else ""

    @property
    def marked_name(self) -> str:
        """For plain text."""
        return self.name + " (sampled)" * self.sampled

    @property
    def sampled(self) -> bool:
        """Its time comes from samples, and its calls are unknown."""
        return self.probe == SAMPLED


# Stands for any line, where lines are nodes of a tree.
LINE = Function("(line)", PYTHON, probe="python-line")


def with_line_function(tree: CallTree, functions: Sequence[Function]) -> tuple[CallTree, list[Function]]:
    """For a stored tree. Its lines become calls of one more function."""
    if tree.function.min(initial=0) >= 0:
        return tree, list(functions)
    return replace(tree, function=np.where(tree.function < 0, len(functions), tree.function)), [
        *functions,
        LINE,
    ]


@dataclass(frozen=True)
class Module:
    """A wasm module that was probed. `facts` is JSON: what is needed to name it later without its bytes."""

    hash: str
    name: str
    url: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Thread:
    name: str
    url: str = ""
    end_us: int = 0
    # (node, start_us) of the calls running at `end_us`, outermost first.
    stack: Sequence[tuple[int, int]] = ()
    costs: Costs = field(default_factory=Costs)


@dataclass(frozen=True)
class Notice:
    """Something that was dropped, repaired or guessed. Make one with a function of `model/notices.py`."""

    # Its kind.
    code: str
    # The sentence, with the remedy. Code reads the kind and the fields, never this.
    message: str
    # JSON values. They are not compared, so that a sentence is said only once.
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class ProfileInfo:
    id: str
    url: str = ""
    label: str = ""
    commit: str | None = None
    browser: str = ""
    # Unix time, in seconds, of the timeline's zero.
    started_at: float = 0.0
    duration_us: int = 0
    complete: bool = False
    # Why recording stopped. Empty while it runs, or if the collector died first.
    end_reason: str = ""
    clock: str = "performance"
    clock_step_us: int = 0
    dropped_events: int = 0
    repaired_events: int = 0
    warnings: Sequence[Notice] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outline:
    """The calls of a thread that can be seen where a pixel is `cell_us` or more."""

    spans: Spans
    cell_us: int
    # It also has every call of depth 0.
    has_all_roots: bool


class Detail(Protocol):
    """The bulky parts of a profile, read on demand."""

    def events(self) -> list[Event]:
        """Every event, by start time."""

    def spans(self, thread: int, within: TimeRange | None = None) -> Iterator[Spans]:
        """The thread's timeline in chunks, ending with the calls that were still running.

        With `within`, chunks that hold nothing from that range are skipped.
        """

    def outline(self, thread: int) -> Outline | None:
        """None unless the file keeps one of the thread's timeline as it is now."""

    def span_count(self) -> int: ...

    def tree_during(self, ranges: Sequence[TimeRange]) -> CallTree:
        """The same nodes, counting only these ranges. Exact for sections, else to about 100 ms."""

    def lines(self, ranges: Sequence[TimeRange] | None = None) -> Lines:
        """Of the whole profile, or of the same stretches as `tree_during`."""

    def unprofiled_us(self, ranges: Sequence[TimeRange] | None = None) -> Ints:
        """By thread, the time in which a sampler saw it busy in no function."""

    def slice_times(self) -> Ints:
        """Rows of thread, start and end, a column for each slice. `tree_during` goes by their middles."""

    def source(self, key: str) -> str | None: ...

    def attachments(self, kind: str) -> list[str]:
        """What an adapter has kept for an export."""


@dataclass(frozen=True, eq=False)
class Profile:
    info: ProfileInfo
    threads: Sequence[Thread]
    modules: Sequence[Module]
    functions: Sequence[Function]
    tree: CallTree
    detail: Detail
    # None if the probes' cost was not measured. Otherwise the times of its trees are corrected for it.
    overhead: Overhead | None = None

    @cached_property
    def events(self) -> list[Event]:
        return self.detail.events()

    @cached_property
    def sections(self) -> list[Event]:
        """An app that names its own frames would otherwise have each twice."""
        taken = {event.name for event in self.events if event.kind == SECTION}
        kinds = {name: event_kind(name) for name in {event.kind for event in self.events}}
        return [
            event
            for event in self.events
            if kinds[event.kind].is_section and not (kinds[event.kind].is_steady and event.name in taken)
        ]
