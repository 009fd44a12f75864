"""Figures per line of source, whatever the call path."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from collector.analysis.doubt import is_rough
from collector.analysis.libraries import app_mask, library_mask
from collector.analysis.metrics import Metric
from collector.analysis.totals import FunctionTotals, function_totals
from collector.analysis.transforms import keep_nodes
from collector.model.paths import heirs
from collector.model.profile import Profile
from collector.model.timeline import TimeRange
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask, sum_by

# Stands for the part of a function that none of its lines holds: all of it, if it has no lines.
NO_LINE = 0
_LINE_BITS = 32
# The share of its function's time from which a line is the hottest, although only some of its hits are known.
_PARTIAL_SHARE = 0.25


def has_lines(profile: Profile) -> bool:
    """Far quicker to ask than `Places` are to make."""
    return len(profile.detail.lines()) > 0


class Places:
    """A place is a line of a function, or its NO_LINE. Columns are by place, in order of function and line.

    A profile has the same places in every stretch of time.
    """

    def __init__(
        self, profile: Profile, ranges: Sequence[TimeRange] | None = None, nodes: Mask | None = None
    ) -> None:
        """`nodes` are those of the profile's tree that count."""
        self.profile = profile
        lines = profile.detail.lines(ranges)
        self._kept = np.ones(len(lines.tree), np.bool_) if nodes is None else nodes[lines.call_of]
        tree = keep_nodes(lines.tree, self._kept)
        function = profile.tree.function[lines.call_of[self._kept]]
        keys, place = np.unique((function << _LINE_BITS) + (-tree.function).clip(0), return_inverse=True)
        self.function, self.line = np.divmod(keys, 1 << _LINE_BITS)
        self._tree = replace(tree, function=place)
        is_complete = np.zeros(len(lines.tree), np.bool_)
        is_complete[lines.place] = lines.complete
        self.is_complete: Mask = self._sum(is_complete[self._kept].astype(np.int64)) > 0
        # The top of a snippet is the app's too, if the page gave its text.
        has_own_source = np.array(
            [bool(one.source) and not one.library for one in profile.functions], np.bool_
        )
        self.is_app: Mask = (app_mask(profile.functions) | has_own_source)[self.function]
        self.is_line: Mask = self.line != NO_LINE
        # For NO_LINE, the function's calls.
        self.hits = self._sum(tree.calls)
        # The time of any other line is unknown: only its memory was recorded.
        self.is_timed: Mask = self.is_line & (self.hits + self._sum(tree.raw.total_us) > 0)
        # The place that is each one's NO_LINE.
        self.whole = np.searchsorted(self.function, self.function)

    def __len__(self) -> int:
        return len(self.function)

    def has(self, metric: Metric) -> bool:
        return metric.counter in self._tree.counts

    def figures(self, metric: Metric, *, raw: bool = False, folds: Mask | None = None) -> PlaceFigures:
        """`folds` are the functions whose costs are charged to their callers. By default, the libraries."""
        tree = metric.weighed(self._tree.raw if raw else self._tree)
        library = library_mask(self.profile.functions) if folds is None else folds
        if not metric.is_memory:
            # A library's lines are timed only on request, so they are wanted.
            library = library & ~np.isin(np.arange(len(library)), self.function[self.is_timed])
        charged = replace(tree, function=self._payers(library))
        return PlaceFigures(self, metric, *(function_totals(one, len(self)) for one in (tree, charged)))

    def during(self, ranges: Sequence[TimeRange]) -> CallTree:
        """The counts of other stretches, for `charged`."""
        return self._tree.with_counts(self.profile.detail.lines(ranges).tree.counts.take(self._kept))

    def charged(self, by_node: Ints) -> Ints:
        return sum_by(self._library_payers, by_node, len(self))

    @cached_property
    def _library_payers(self) -> Ints:
        return self._payers(library_mask(self.profile.functions))

    def _payers(self, library: Mask) -> Ints:
        """For each node, its place; or for a library's, the nearest place above that is no library's."""
        place = self._tree.function
        in_library = library[self.function[place]]
        heir = heirs(self._tree.parent, in_library)[:-1]
        return np.where(heir == NO_PARENT, place, np.append(place[~in_library], 0)[heir])

    def _sum(self, by_node: Ints) -> Ints:
        return sum_by(self._tree.function, by_node, len(self))


@dataclass(frozen=True, eq=False)
class PlaceFigures:
    """One metric, in place of time. The total of a NO_LINE is that of its function."""

    places: Places
    metric: Metric
    totals: FunctionTotals
    _charged: FunctionTotals

    @property
    def charged(self) -> Ints:
        """Each place's own, with that of the library code which it calls."""
        return self._charged.self_us

    @cached_property
    def is_rough(self) -> Mask:
        """Of `charged`."""
        return is_rough(self.charged, self._charged.raw.self_us)

    @cached_property
    def share_of_function(self) -> NDArray[np.float64]:
        """Both with callees. The function's total also holds what its lines missed."""
        total = self.totals.total_us
        return np.asarray(total / np.maximum(total[self.places.whole], 1))

    @cached_property
    def is_telling(self) -> Mask:
        """The lines that may be called the hottest. A partial one must hold much of its function."""
        places = self.places
        is_sure = places.is_complete | self.metric.is_memory
        return np.asarray(places.is_line & (is_sure | (self.share_of_function >= _PARTIAL_SHARE)))

    def amount(self, chosen: int | Mask) -> str:
        """What these places are charged, as text."""
        amount, raw = (int(np.sum(form.self_us[chosen])) for form in (self._charged, self._charged.raw))
        return self.metric.format(amount, is_rough(amount, raw))

    def ranked(self, chosen: Mask) -> list[int]:
        """Those that are charged anything, the most first."""
        found = np.flatnonzero(chosen & (self.charged > 0))
        order: list[int] = found[np.argsort(-self.charged[found], kind="stable")].tolist()
        return order


def hottest_lines(time: PlaceFigures) -> list[int]:
    """The timed lines, hottest first, as far as no time that lacks a line could have outranked them."""
    places = time.places
    in_question = places.is_app | np.isin(places.function, places.function[places.is_timed])
    unplaced = time.charged[in_question & ~places.is_line].max(initial=0)
    ranked = time.ranked(places.is_timed & (time.charged >= unplaced))
    return list(takewhile(lambda place: time.is_telling[place], ranked))
