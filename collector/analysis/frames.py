"""Animation frames: how long they take, and what a slow one did that a usual one does not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from collector.analysis.libraries import folds_by_default, library_mask
from collector.analysis.reshape import collapsing, folding
from collector.analysis.sections import SectionRuns, summary_of, tree_of_runs
from collector.analysis.transforms import active_nodes, keeping
from collector.model.event_kinds import FRAME
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import NO_PARENT, CallTree, Ints

_REFRESH_RATES = np.array([60, 75, 90, 120, 144, 165, 240])
# Fewer frames do not tell the display's rate.
_FRAMES_FOR_RATE = 30
# A sampler sees little of one short frame, so the usual frame is the mean of so many.
_USUAL_FRAMES = 100
# The shares of a frame's extra time from which a root, and then each callee, is its cause.
_ROOT_SHARE, _CALLEE_SHARE = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class AgainstUsual:
    """One frame. Both trees have the same nodes, and `usual` is the mean of the frames nearest the median."""

    number: int
    frame: Event
    usual_us: int
    tree: CallTree
    usual: CallTree

    @cached_property
    def extra_us(self) -> Ints:
        return self.tree.total_us - self.usual.total_us

    @property
    def probe_us(self) -> int:
        return int(self.tree.raw.self_us.sum() - self.tree.self_us.sum())

    @cached_property
    def cause(self) -> list[int]:
        """The path of nodes that holds most of its extra time. Empty if no recorded function does."""
        tree, path = self.tree, list[int]()
        # With the probes, as the frame's own time is.
        extra = tree.raw.total_us - self.usual.raw.total_us
        least = max(_ROOT_SHARE * (self.frame.duration_us - self.usual_us), 1)
        while len(callees := np.flatnonzero(tree.parent == (path[-1] if path else NO_PARENT))):
            node = int(callees[extra[callees].argmax()])
            if extra[node] < least:
                break
            path.append(node)
            least = _CALLEE_SHARE * extra[path[0]]
        return path

    def paths(self, limit: int | None) -> Ints:
        """The heaviest nodes of either tree, depth first, with the sibling that grew most first."""
        tree = self.tree
        weight = np.maximum(tree.total_us, self.usual.total_us)
        # A parent weighs no less than its child, and comes before it.
        chosen = np.argsort(-weight, kind="stable")[:limit]
        order = tree.sibling_offsets(tree.size, -self.extra_us) + tree.depth
        return chosen[np.argsort(order[chosen])]


@dataclass(frozen=True, eq=False)
class Frames:
    """Times are elapsed ones. Frames are numbered from 1."""

    profile: Profile
    runs: Sequence[Event]

    @cached_property
    def summary(self) -> SectionRuns:
        return summary_of(self.runs)

    @cached_property
    def durations_us(self) -> Ints:
        return np.array([run.duration_us for run in self.runs], np.int64)

    @cached_property
    def rate(self) -> int:
        """The display's, judged by the time from one frame to the next. At least 60 a second."""
        starts = [run.start_us for run in self.runs if run.thread == self.runs[0].thread]
        seen = 1e6 / max(float(np.median(np.diff(starts))), 1) if len(starts) >= _FRAMES_FOR_RATE else 0
        return int(_REFRESH_RATES[np.abs(_REFRESH_RATES - seen).argmin()])

    @property
    def budget_us(self) -> int:
        return round(1e6 / self.rate)

    @cached_property
    def over_budget(self) -> list[int]:
        """The slowest first."""
        slow = np.flatnonzero(self.durations_us > self.budget_us)
        return [int(place) + 1 for place in slow[np.argsort(-self.durations_us[slow], kind="stable")]]

    def strip(self, bars: int) -> Ints:
        """The number of the slowest frame in each of up to so many stretches."""
        stretches = np.array_split(np.arange(len(self.runs)), min(bars, len(self.runs)))
        return np.array([one[self.durations_us[one].argmax()] + 1 for one in stretches], np.int64)

    def against_usual(self, number: int) -> AgainstUsual:
        frame, functions = self.runs[number - 1], self.profile.functions
        trees = (tree_of_runs(self.profile, [frame]), self._usual)
        plan = keeping(trees[0], active_nodes(trees[0]) | active_nodes(trees[1]))
        tree, usual = map(plan.of, trees)
        if folds_by_default(tree, functions):
            tree, usual = map(folding(tree, library_mask(functions)).of, (tree, usual))
        tree, usual = map(collapsing(tree).of, (tree, usual))
        return AgainstUsual(number, frame, self.summary.median_us, tree, usual)

    @cached_property
    def _usual(self) -> CallTree:
        count = min(_USUAL_FRAMES, max(len(self.runs) // 4, 1))
        nearest = np.argsort(np.abs(self.durations_us - self.summary.median_us), kind="stable")[:count]
        total = tree_of_runs(self.profile, [self.runs[place] for place in nearest.tolist()])
        return total.with_counts(total.counts.map(lambda column: (column + count // 2) // count))


def frames_of(profile: Profile) -> Frames | None:
    runs = [section for section in profile.sections if section.name == FRAME]
    return Frames(profile, runs) if runs else None
