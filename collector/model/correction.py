"""Takes the probes' measured cost out of a call tree's times. docs/true-times.md gives the method."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from collector.model import inlined_cost
from collector.model.costs import CallCost, Costs, Overhead
from collector.model.counters import (
    CALLS,
    CLOCK_READS,
    IN_PROBES_US,
    INLINED,
    RAW_SELF_US,
    RESUMES,
    RETIMED_RAW_US,
    RETIMED_US,
    SELF_US,
    Counts,
)
from collector.model.profile import JS, LINE, PROFILER, Function, Thread
from collector.model.tree import NO_PARENT, CallTree, Floats, Ints, ratio

# Time is seen in ticks of at most about this, so a node's raw time scatters by the root of their number.
_TICK_US = 200
_SCATTER_DEVIATIONS = 2
# These are stored only to be used here.
_INPUTS = (CLOCK_READS, IN_PROBES_US, RETIMED_US, RETIMED_RAW_US)
# After a kind, for functions that call no other. An engine inlines those, unless they have probes.
_LEAF_SUFFIX = "-leaf"
# That of a loop's turn within one line, which is stored as a resume of the line.
_TURN_KIND = "python-turn"


class Correction:
    """For one profile. `stored` has the counters as they were recorded."""

    def __init__(self, stored: CallTree, functions: Sequence[Function], threads: Sequence[Thread]) -> None:
        self._stored = stored
        self._hidden = _INPUTS if np.any(stored.counts.get(INLINED, 0)) else (*_INPUTS, INLINED)
        self._costs = [thread.costs for thread in threads]
        self._is_measured = any(costs.kinds for costs in self._costs)
        if not self._is_measured:
            return
        # A thread that ended before it could measure borrows another's figures.
        self._lender = {kind: cost for costs in self._costs for kind, cost in costs.kinds.items()}
        calls_others = np.zeros(len(functions), np.bool_)
        calls_others[stored.function[stored.parent[stored.parent != NO_PARENT]]] = True
        pairs, pair_of_node = _distinct(stored.thread * len(functions) + stored.function)
        found = [
            self._cost_of(functions[number], thread, is_leaf=not calls_others[number])
            for thread, number in (divmod(pair, len(functions)) for pair in pairs.tolist())
        ]
        table = np.array(
            [
                (0, 0, 0, 1) if cost is None else (cost.caller_ns, cost.callee_ns, cost.least_share, 0)
                for cost in found
            ]
        )
        self._caller_ns, self._callee_ns, self._least_share, self._unmeasured = table.reshape(-1, 4)[
            pair_of_node
        ].T
        self._is_line = np.array([function is LINE for function in functions], np.bool_)[stored.function]
        self._turn_ns = self._whole_ns(_TURN_KIND)
        any_read_ns = max(costs.clock_read_ns for costs in self._costs)
        self._read_ns = np.array([costs.clock_read_ns or any_read_ns for costs in self._costs])[stored.thread]

    def corrected(self, counts: Counts) -> Counts:
        """`counts` are stored ones: of the whole profile, or of a stretch of it."""
        if not self._is_measured:
            return counts.without(*self._hidden)
        if RETIMED_US in self._stored.counts:
            share, whole = self._share_of_whole(counts), self._stored.counts
            own, raw = (_whole_numbers(whole[name] * share) for name in (RETIMED_US, RETIMED_RAW_US))
        else:
            own, raw = self._less_probes(counts), counts[SELF_US]
        return counts.without(*self._hidden).replaced(**{SELF_US: own, RAW_SELF_US: raw})

    def overhead(self, corrected: Counts) -> Overhead | None:
        """None if the profile holds no measurement."""
        if not self._is_measured:
            return None
        stored = self._stored
        entries = _probed_entries(stored.counts)
        # The caller's part of a call from JavaScript is in no function's time.
        outside_us = (entries * self._caller_ns)[stored.parent == NO_PARENT].sum() / 1000
        probes_us = max(0, int(stored.self_us.sum() - corrected[SELF_US].sum() + outside_us))
        own_us = sum(costs.own_us for costs in self._costs)
        inlined = 0 if inlined_cost.KIND in self._lender else stored.counts.get(INLINED, 0)
        return Overhead(probes_us, own_us, int((entries * self._unmeasured + inlined).sum()))

    def _whole_ns(self, kind: str) -> Floats:
        """For each node, what a probe of this kind costs on its thread."""
        found = (costs.kinds.get(kind) or self._lender.get(kind) for costs in self._costs)
        return np.array([cost.caller_ns + cost.callee_ns if cost else 0 for cost in found])[
            self._stored.thread
        ]

    def _cost_of(self, function: Function, thread: int, *, is_leaf: bool) -> CallCost | None:
        if function.runtime == PROFILER or function.sampled:
            return CallCost(0, 0)
        costs = self._costs[thread]
        kind = _kind_of(function, costs)
        if is_leaf and kind + _LEAF_SUFFIX in self._lender:
            kind += _LEAF_SUFFIX
        cost = costs.kinds.get(kind) or self._lender.get(kind)
        # One line follows straight on another, so none of the cost falls in their function's node.
        return CallCost(0, cost.caller_ns + cost.callee_ns) if cost and function is LINE else cost

    def _less_probes(self, counts: Counts) -> Ints:
        tree = self._stored
        entries = _probed_entries(counts)
        in_callee = entries * self._callee_ns / 1000
        if self._turn_ns.any():
            in_callee += counts[RESUMES] * self._is_line * (self._turn_ns - self._callee_ns) / 1000
        in_caller = entries * self._caller_ns / 1000
        in_clock = counts.get(CLOCK_READS, 0) * self._read_ns / 1000
        cost = in_callee + tree.children_sum(in_caller) + in_clock
        if INLINED in counts and counts[INLINED].any():
            counting_ns = (self._whole_ns(kind) for kind in (inlined_cost.KIND, inlined_cost.VARIED_KIND))
            cost += inlined_cost.counting_us(tree, entries, counts[INLINED], *counting_ns)
            cost = inlined_cost.out_of_inlined(tree, cost, counts[INLINED], counts[SELF_US])
        # Set aside first, so that all that follows has only to stay above zero.
        unseen = counts[SELF_US] - counts.get(IN_PROBES_US, 0)
        least = self._least_shares(entries) * np.maximum(unseen - in_clock, 0)
        own = unseen - cost - least
        own = _settle_with_callers(tree, own, in_callee * ~self._is_line)
        own = _settle_with_callees(tree, own, in_caller)
        # A shortfall that chance can explain was charged to a neighbour. A larger one is the measurement's.
        own = np.maximum(own, -_SCATTER_DEVIATIONS * np.sqrt(cost * _TICK_US))
        return _whole_numbers(least + _without_negatives(tree, own))

    def _least_shares(self, entries: Ints) -> Floats:
        """A node's time holds the probes of its own calls and of its callees', so both kinds have a say."""
        weight = entries * (self._least_share > 0)
        of_both = [
            each + self._stored.children_sum(each) for each in (weight * self._least_share, weight * 1.0)
        ]
        return np.where(self._least_share > 0, ratio(*of_both), 0)

    def _share_of_whole(self, counts: Counts) -> Floats:
        """Of each node: by raw time, or by calls if the first pass saw it take none."""
        whole = self._stored
        by_calls = ratio(counts[CALLS] + counts[RESUMES], whole.calls + whole.resumes)
        return np.where(whole.self_us > 0, ratio(counts[SELF_US], whole.self_us), by_calls)


def _distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, but with no sort where the numbers are dense."""
    if numbers.max(initial=0) > len(numbers):
        return np.unique(numbers, return_inverse=True)
    is_there = np.bincount(numbers) > 0
    return np.flatnonzero(is_there), (np.cumsum(is_there) - 1)[numbers]


def _probed_entries(counts: Counts) -> Ints:
    return counts[CALLS] + counts[RESUMES] - counts.get(INLINED, 0)


def _kind_of(function: Function, costs: Costs) -> str:
    of_module = costs.modules.get(function.module_hash or "") if function.runtime != JS else None
    return of_module or function.probe or function.runtime


# Where a call's cost is split between caller and callee is less sure than its sum. So before anything else
# pays for a node's shortfall, the other side of its calls does, up to the part that is in doubt.


def _settle_with_callers(tree: CallTree, own: Floats, in_callee: Floats) -> Floats:
    asked = np.clip(-own, 0, in_callee)
    granted = np.minimum(1, ratio(np.maximum(own, 0), tree.children_sum(asked)))
    moved = asked * tree.of_parents(granted)
    return own + moved - tree.children_sum(moved)


def _settle_with_callees(tree: CallTree, own: Floats, in_caller: Floats) -> Floats:
    offered = np.clip(own, 0, in_caller)
    needed = np.minimum(1, ratio(np.maximum(-own, 0), tree.children_sum(offered)))
    moved = offered * tree.of_parents(needed)
    return own - moved + tree.children_sum(moved)


def _without_negatives(tree: CallTree, own: Floats) -> Floats:
    """Keeps each root's total. Under each node, the parts that are above zero shrink to pay for the rest."""
    totals = np.maximum(tree.subtree_sum(own), 0)
    own = np.maximum(own, 0)
    shrinking = np.minimum(1, ratio(totals, own + tree.children_sum(totals)))
    return np.asarray(own * np.exp(tree.path_sum(np.log(np.maximum(shrinking, np.finfo(float).tiny)))))


def _whole_numbers(values: Floats) -> Ints:
    return np.rint(values).astype(np.int64)
