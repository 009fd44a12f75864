"""The part of a profile, or of two that are compared, that a view shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from collector.analysis import libraries, reshape
from collector.analysis.metrics import TIME, Metric
from collector.analysis.totals import FunctionTotals, function_totals
from collector.analysis.transforms import Regrouping
from collector.model.profile import Function
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

# Above any function's id, and below the thread's bits in a key.
_FOLDED_BIT = 1 << 27


@dataclass(frozen=True, eq=False)
class Selection:
    """`base`, in a comparison, has the nodes of `tree` and the other profile's counts."""

    functions: Sequence[Function]
    tree: CallTree
    base: CallTree | None = None
    # What was left out on purpose, and what makes the figures doubtful.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # More calls may have been made than it says.
    is_lower_bound: bool = False
    # The step that left nothing.
    unmatched: str | None = None
    # For each node of the profile, the one here that shows its calls. None if they are the same.
    places: Ints | None = None
    is_folded: bool = False
    # What the trees hold in place of time.
    metric: Metric = TIME
    # Busy time that is in no function. A focus has none.
    unprofiled_us: int = 0

    @property
    def whole_us(self) -> int:
        """What shares are of."""
        return int(self.tree.self_us.sum()) + self.unprofiled_us

    @cached_property
    def library(self) -> Mask:
        return libraries.library_mask(self.functions)

    @cached_property
    def keys(self) -> Ints:
        """A folded frame stands for more than the unfolded one does, so it has another key."""
        if not self.is_folded:
            return reshape.path_keys(self.tree)
        function = self.tree.function + self.library[self.tree.function] * _FOLDED_BIT
        return reshape.path_keys(replace(self.tree, function=function))

    @cached_property
    def totals(self) -> FunctionTotals:
        return function_totals(self.tree, len(self.functions))

    @cached_property
    def folds_by_default(self) -> bool:
        trees = [tree for tree in (self.tree, self.base) if tree is not None and self.library.any()]
        return any(libraries.folds_by_default(tree, self.functions) for tree in trees)

    @cached_property
    def folded(self) -> Selection:
        """For views of call paths: a library is the one frame that enters it."""
        return replace(self.regrouped(reshape.folding(self.tree, self.library)), is_folded=True)

    @cached_property
    def charged(self) -> Selection:
        """For views that rank functions: the app's own hold the time of the libraries that they call."""
        return replace(self.regrouped(reshape.charging(self.tree, self.library)), is_folded=True)

    def regrouped(self, plan: Regrouping) -> Selection:
        return replace(
            self,
            tree=plan.of(self.tree),
            base=None if self.base is None else plan.of(self.base),
            places=plan.calls_to if self.places is None else plan.follow(self.places),
        )

    def shows(self, nodes: Ints) -> Mask:
        """Of these nodes of the profile, the ones whose calls are here."""
        return np.ones(len(nodes), np.bool_) if self.places is None else self.places[nodes] != NO_PARENT

    def at_path(self, key: int) -> Mask:
        """The nodes that a row or a bar stood for, whether or not libraries were folded then."""
        found: Mask = self.keys == key
        if found.any() or not self.library.any():
            return found
        folded = replace(self, places=None).folded
        return np.asarray(np.append(folded.keys == key, False)[folded.places])
