"""Tells the page how to draw runtimes, events and counters, so that it knows none of them by name."""

from collections.abc import Sequence
from dataclasses import asdict

from collector.analysis.metrics import METRICS, Metric
from collector.model.event_kinds import event_kind
from collector.model.profile import Profile
from collector.present.views.wire import Answer
from collector.runtimes.registry import runtime_named


def memory_metrics(profiles: Sequence[Profile]) -> list[Metric]:
    """Those that all of the profiles hold."""
    return [one for one in METRICS.values() if one.is_memory and all(map(one.is_in, profiles))]


def legend(*profiles: Profile) -> Answer:
    runtimes = {function.runtime for profile in profiles for function in profile.functions}
    return {
        "runtimes": [
            {
                "name": runtime.name,
                "title": runtime.title,
                "hues": runtime.hues,
            }
            for runtime in map(runtime_named, sorted(runtimes))
        ],
        "event_kinds": [
            asdict(event_kind(name)) for name in sorted({event.kind for event in profiles[0].events})
        ],
        "counters": [asdict(counter) for counter in profiles[0].tree.counts.extras],
        "metrics": [
            {"name": metric.name, "counter": metric.counter, "title": metric.title, "unit": metric.unit}
            for metric in memory_metrics(profiles)
        ],
    }
