"""What a report can rank by. A counter becomes one with an entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from collector.base.units import format_duration
from collector.model.counters import CALLS, COUNTERS, RAW_SELF_US, SELF_US
from collector.model.tree import CallTree


@dataclass(frozen=True)
class Metric:
    name: str
    counter: str
    # The headings for a function with all that it calls, and for the function alone.
    total_heading: str
    own_heading: str
    format: Callable[[int], str]

    @property
    def is_cost(self) -> bool:
        """Only a cost can pass from folded code to its caller."""
        return COUNTERS[self.counter].is_cost

    def weighed(self, tree: CallTree) -> CallTree:
        """The tree with this metric in place of time, so that every analysis of time serves it too."""
        if self.counter == SELF_US:
            return tree
        return tree.with_counts(tree.counts.without(RAW_SELF_US).replaced(self_us=tree.counts[self.counter]))


TIME = Metric("time", SELF_US, "total", "own", format_duration)
METRICS = {
    metric.name: metric for metric in (TIME, Metric("calls", CALLS, "with callees", "calls", "{:,}".format))
}
