"""What each run of a repeated section leaves behind. docs/report.md gives the rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from collector.analysis.doubt import is_rough
from collector.analysis.lines import Places
from collector.analysis.metrics import LIVE, Metric
from collector.analysis.sections import runs_by_name
from collector.model.counters import GROWN_BYTES, LIVE_PROXIES
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import CallTree, Ints

PROXIES_LEFT = Metric("proxies", LIVE_PROXIES, "Undestroyed proxies", "with callees", "proxies")
GROWTH = Metric("grown", GROWN_BYTES, "Growth", "with callees", "grown")

LEAST_RUNS = 3
# The later runs are judged in so many batches, and a leak shows in each.
_BATCHES = 3
# Reading a stretch costs a pass over the tree, so only the names that ran most often are judged.
_NAMES_JUDGED = 12
# What is worth saying: so much from one run, or so much from all the later ones.
_LEAST = {LIVE: (1000, 100_000), PROXIES_LEFT: (0.5, 10)}


@dataclass(frozen=True)
class Leftover:
    section: Event
    metric: Metric
    runs: int
    # How many of the last runs it goes by.
    judged: int
    per_run: float
    is_estimate: bool
    # The place that keeps most, and how much of each run.
    place: int
    of_place: float


def leftovers(places: Places, name: str | None = None) -> list[Leftover]:
    """The most first, and bytes before proxies. `places` are of the whole profile."""
    held = {metric: places.figures(metric).charged for metric in _LEAST if places.has(metric)}
    repeated = _repeated(places.profile, name) if held else []
    found = [one for runs in repeated for one in _left_by(places, runs, held)]
    return sorted(found, key=lambda one: (one.metric != LIVE, -one.per_run))


def _repeated(profile: Profile, name: str | None) -> list[list[Event]]:
    chosen = (runs for each, runs in runs_by_name(profile).items() if name in (None, each))
    repeated = [runs for runs in chosen if len(runs) >= LEAST_RUNS]
    return sorted(repeated, key=len, reverse=True)[:_NAMES_JUDGED]


def _batch_edges(runs: int) -> list[int]:
    """Of the later half. The first runs fill caches."""
    first = runs // 2
    batches = min(_BATCHES, runs - first)
    return [first + (runs - first) * batch // batches for batch in range(batches + 1)]


def _left_by(places: Places, runs: Sequence[Event], held: dict[Metric, Ints]) -> Iterator[Leftover]:
    edges = _batch_edges(len(runs))
    judged = len(runs) - edges[0]
    batches = [_batch(places, runs, first, last) for first, last in pairwise(edges)]
    for metric, at_end in held.items():
        added = [[metric.weighed(tree) for tree in batch] for batch in batches]
        kept = np.array([places.charged(np.minimum(one.self_us, net.self_us)) for one, net in added])
        steady = np.minimum(kept.sum(axis=0), at_end) * kept.all(axis=0)
        total, (least_per_run, least) = int(steady.sum()), _LEAST[metric]
        if total >= min(least_per_run * judged, least):
            amount, raw = (
                sum(int(places.charged(tree.self_us)[steady > 0].sum()) for tree in trees)
                for trees in ([one for one, _ in added], [one.raw for one, _ in added])
            )
            place, is_estimate = int(steady.argmax()), bool(is_rough(amount, raw))
            yield Leftover(
                runs[0], metric, len(runs), judged, total / judged, is_estimate, place, steady[place] / judged
            )


def _batch(places: Places, runs: Sequence[Event], first: int, last: int) -> tuple[CallTree, CallTree]:
    """What these runs added; and the same less what was freed between them, and until the next."""
    end_us = max(run.end_us for run in runs[first:last])
    until_us = runs[last].start_us if last < len(runs) else places.profile.info.duration_us
    inside = [(run.start_us, run.end_us) for run in runs[first:last]]
    return places.during(inside), places.during([(runs[first].start_us, max(end_us, until_us))])
