"""What a view, a comparison or an export can go by. A counter becomes one with an entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from collector.analysis.doubt import raw_of_estimate
from collector.base.units import format_bytes, format_duration
from collector.errors import CollectorError, UsageError
from collector.model.counters import (
    ALLOCATED_BYTES,
    BASIC,
    CALLS,
    COUNTERS,
    ESTIMATED_BYTES,
    LIVE_BYTES,
    RAW_SELF_US,
    SELF_US,
)
from collector.model.profile import Profile
from collector.model.tree import CallTree

_FORMATS: dict[str, Callable[[float], str]] = {
    "time": format_duration,
    "bytes": format_bytes,
    "count": "{:,.0f}".format,
}


@dataclass(frozen=True)
class Metric:
    name: str
    counter: str
    title: str
    # The headings for a function with all that it calls, and for the function alone.
    total_heading: str
    own_heading: str
    # Part of it may be known only from samples.
    is_sampled: bool = False

    @property
    def is_cost(self) -> bool:
        """Only a cost can pass from folded code to its caller."""
        return COUNTERS[self.counter].is_cost

    @property
    def unit(self) -> str:
        return COUNTERS[self.counter].unit

    @property
    def is_memory(self) -> bool:
        return self.counter not in BASIC

    def format(self, amount: float, is_rough: object = False) -> str:
        return "~" * bool(is_rough) + _FORMATS[self.unit](amount)

    def is_in(self, profile: Profile) -> bool:
        return self.counter in profile.tree.counts

    def check(self, profile: Profile, which: str = "The profile", option: str = "--memory") -> None:
        if self.is_in(profile):
            return
        remedy = (
            f"It was recorded with {option}, but they could not be followed. Its warnings say why."
            if profile.info.options.get("memory")
            else f"Record it again with {option}."
        )
        raise CollectorError(f"{which} holds no {self.title.lower()}. {remedy}")

    def weighed(self, tree: CallTree) -> CallTree:
        """The tree with this metric in place of time, so that every analysis of time serves it too.

        Its rough figures are the estimates.
        """
        if self.counter == SELF_US:
            return tree
        amounts = tree.counts[self.counter]
        counts = tree.counts.without(RAW_SELF_US).replaced(self_us=amounts)
        if self.is_sampled and ESTIMATED_BYTES in counts:
            counts = counts.replaced(raw_self_us=raw_of_estimate(amounts, counts[ESTIMATED_BYTES]))
        return tree.with_counts(counts)


TIME = Metric("time", SELF_US, "Time", "total", "own")
CALL_COUNT = Metric("calls", CALLS, "Calls", "with callees", "calls")
ALLOCATED = Metric("allocated", ALLOCATED_BYTES, "Allocated bytes", "with callees", "allocated", True)
LIVE = Metric("live", LIVE_BYTES, "Live bytes", "with callees", "live", True)
METRICS = {metric.name: metric for metric in (TIME, CALL_COUNT, ALLOCATED, LIVE)}


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise UsageError(f"Bad metric {name!r}. Use one of: {', '.join(METRICS)}.")
    return METRICS[name]
