"""The figures that each node of a call tree can have."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

CALLS = "calls"
RESUMES = "resumes"
INLINED = "inlined"
SELF_US = "self_us"
RAW_SELF_US = "raw_self_us"
CLOCK_READS = "clock_reads"
IN_PROBES_US = "in_probes_us"
RETIMED_US = "retimed_us"
RETIMED_RAW_US = "retimed_raw_us"
SAMPLED_US = "sampled_us"
SAMPLED_CALLS = "sampled_calls"
GROWN_BYTES = "grown_bytes"
ALLOCATIONS = "allocations"
ALLOCATED_BYTES = "allocated_bytes"
LIVE_BYTES = "live_bytes"
FREED_BYTES = "freed_bytes"
ESTIMATED_BYTES = "estimated_bytes"
PROXIES = "proxies"
LIVE_PROXIES = "live_proxies"
FREED_PROXIES = "freed_proxies"


@dataclass(frozen=True)
class Counter:
    """A figure that adds up: over time, over call paths and over threads."""

    # Its column on the wire, in the file and in the UI's answers. A time's name ends in `_us`.
    name: str
    title: str
    hint: str
    unit: Literal["count", "time", "bytes"]
    # A cost passes to the caller when its function is hidden. A count of entries does not.
    is_cost: bool = True
    # The others serve the correction of times, and get no column in a view.
    is_shown: bool = True

    @property
    def json_key(self) -> str:
        return f"{self.name.removesuffix('_us')}_ms" if self.unit == "time" else self.name

    def json_values(self, column: Ints) -> list[float]:
        values: list[float] = (column / 1000 if self.unit == "time" else column).tolist()
        return values


COUNTERS = {
    counter.name: counter
    for counter in (
        Counter(CALLS, "Calls", "How often it was called. Exact.", "count", is_cost=False),
        Counter(RESUMES, "Resumes", "How often it went on after a yield or await", "count", is_cost=False),
        Counter(INLINED, "Inlined", "Calls whose time is their caller's own", "count", is_cost=False),
        Counter(SELF_US, "Own", "Time in its own code", "time"),
        Counter(RAW_SELF_US, "Raw own", "Own time with the probes' cost in it", "time", is_shown=False),
        Counter(CLOCK_READS, "Clock reads", "How often a probe read the real clock", "count", is_shown=False),
        Counter(IN_PROBES_US, "In probes", "Own time that was seen to be a probe's", "time", is_shown=False),
        Counter(RETIMED_US, "Retimed", "Own time by the second pass", "time", is_shown=False),
        Counter(RETIMED_RAW_US, "Raw retimed", "The same, with the probes' cost", "time", is_shown=False),
        Counter(SAMPLED_US, "Sampled", "Time that samples put here", "time", is_shown=False),
        Counter(SAMPLED_CALLS, "Placed calls", "Calls that samples put here", "count", is_shown=False),
        Counter(GROWN_BYTES, "Grew", "By how much its own code made wasm memories grow", "bytes"),
        Counter(ALLOCATIONS, "Allocations", "Blocks that its own code allocated", "count"),
        Counter(ALLOCATED_BYTES, "Allocated", "Bytes that its own code allocated", "bytes"),
        Counter(LIVE_BYTES, "Live", "Of the bytes that it allocated, those not yet freed", "bytes"),
        Counter(FREED_BYTES, "Freed", "Of the bytes that it allocated, those freed", "bytes", is_shown=False),
        Counter(ESTIMATED_BYTES, "Estimated", "Allocated bytes known from samples", "bytes", is_shown=False),
        Counter(PROXIES, "Proxies", "PyProxy objects that it made", "count", is_shown=False),
        Counter(LIVE_PROXIES, "Live proxies", "PyProxy objects that it made, and nobody destroyed", "count"),
        Counter(FREED_PROXIES, "Freed proxies", "Those that were destroyed", "count", is_shown=False),
    )
}
# Every profile has these. It has any other only if that was recorded.
BASIC = (CALLS, RESUMES, SELF_US)


class Counts(Mapping[str, Ints]):
    """A column for each counter, all of one length. Columns that are not in COUNTERS are left out."""

    def __init__(self, rows: int, columns: Mapping[str, Ints] | None = None) -> None:
        self.rows = rows
        given = columns or {}
        self._columns = {
            name: given[name] if name in given else np.zeros(rows, np.int64)
            for name in COUNTERS
            if name in given or name in BASIC
        }

    @classmethod
    def of(cls, /, **columns: Ints) -> Counts:
        return cls(len(next(iter(columns.values()))), columns)

    def __getitem__(self, name: str) -> Ints:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    @property
    def extras(self) -> list[Counter]:
        """The counters here that not every profile has."""
        return [COUNTERS[name] for name in self if name not in BASIC and COUNTERS[name].is_shown]

    @property
    def raw(self) -> Counts:
        """With the probes' cost in the times. Counts that are not corrected are their own."""
        return self.without(RAW_SELF_US).replaced(self_us=self[RAW_SELF_US]) if RAW_SELF_US in self else self

    @property
    def shown(self) -> Counts:
        return self.without(*(name for name in self if not COUNTERS[name].is_shown))

    def map(self, change: Callable[[Ints], Ints]) -> Counts:
        return Counts.of(**{name: change(column) for name, column in self.items()})

    def without(self, *names: str) -> Counts:
        return Counts(self.rows, {name: column for name, column in self.items() if name not in names})

    def replaced(self, **columns: Ints) -> Counts:
        return Counts(self.rows, {**self, **columns})

    def take(self, rows: Ints | NDArray[np.bool_] | slice) -> Counts:
        return self.map(lambda column: column[rows])

    def any(self) -> NDArray[np.bool_]:
        """True for each row that is not all zeros."""
        return np.asarray(np.any([column != 0 for column in self.values()], axis=0))

    def add_at(self, rows: Ints, added: Counts) -> None:
        """In place. `rows` has no row twice."""
        for name, column in added.items():
            if name not in self._columns:
                self._columns[name] = np.zeros(self.rows, np.int64)
            self._columns[name][rows] += column

    @classmethod
    def joined(cls, parts: list[Counts]) -> Counts:
        """One after the other. The parts have the same counters."""
        return cls.of(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
