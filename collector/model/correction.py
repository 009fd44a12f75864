"""Takes the probes' measured cost out of a call tree's times. docs/true-times.md gives the method."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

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
from collector.model.tree import NO_PARENT, CallTree, Ints, Mask

Floats = NDArray[np.float64]

# Time is seen in ticks of at most about this, so a node's raw time scatters by the root of their number.
_TICK_US = 200
_SCATTER_DEVIATIONS = 2
# These are stored only to be used here.
_INPUTS = (CLOCK_READS, IN_PROBES_US, RETIMED_US, RETIMED_RAW_US)
# The kind of probe that only counts, in code that the runtime has inlined; and how deep such code nests.
_INLINED_KIND = "inlined"
_INLINED_DEPTH = 12
# After a kind, for functions that call no other. An engine inlines those, unless they have probes.
_LEAF_SUFFIX = "-leaf"
# That of a loop's turn within one line, which is stored as a resume of the line.
_TURN_KIND = "python-turn"
# Counting costs only where it is interpreted, which is around calls that have probes: .NET compiles the
# longer stretches between them. This many inlined calls are taken to be interpreted, for each such call.
_INTERPRETED_PER_CALL = 4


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
        self._inlined_ns, self._turn_ns = (self._whole_ns(kind) for kind in (_INLINED_KIND, _TURN_KIND))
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
        inlined = 0 if _INLINED_KIND in self._lender else stored.counts.get(INLINED, 0)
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
        cost = in_callee + _to_parents(tree, in_caller) + in_clock
        if INLINED in counts and counts[INLINED].any():
            cost = _out_of_inlined(tree, cost + _interpreted(tree, counts) * self._inlined_ns / 1000, counts)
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
            each + _to_parents(self._stored, each) for each in (weight * self._least_share, weight * 1.0)
        ]
        return np.where(self._least_share > 0, _ratio(*of_both), 0)

    def _share_of_whole(self, counts: Counts) -> Floats:
        """Of each node: by raw time, or by calls if the first pass saw it take none."""
        whole = self._stored
        by_calls = _ratio(counts[CALLS] + counts[RESUMES], whole.calls + whole.resumes)
        return np.where(whole.self_us > 0, _ratio(counts[SELF_US], whole.self_us), by_calls)


def _distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, but with no sort where the numbers are dense."""
    if numbers.max(initial=0) > len(numbers):
        return np.unique(numbers, return_inverse=True)
    is_there = np.bincount(numbers) > 0
    return np.flatnonzero(is_there), (np.cumsum(is_there) - 1)[numbers]


def _probed_entries(counts: Counts) -> Ints:
    return counts[CALLS] + counts[RESUMES] - counts.get(INLINED, 0)


def _interpreted(tree: CallTree, counts: Counts) -> Floats:
    """How many inlined calls were interpreted in each node's code."""
    entries = _probed_entries(counts).astype(np.float64)
    passes_up = (counts[INLINED] > entries) & (tree.parent != NO_PARENT)

    def in_code(of_callees: Floats) -> Floats:
        return _passed_up(tree, _to_parents(tree, of_callees), passes_up, np.zeros(len(tree), np.int64))

    most = _INTERPRETED_PER_CALL * (entries + in_code(entries))
    return np.minimum(in_code(counts[INLINED].astype(np.float64)), most)


def _out_of_inlined(tree: CallTree, cost: Floats, counts: Counts) -> Floats:
    """The time of inlined code is its caller's, so what such a node cannot pay passes up."""
    passes_up = (counts[INLINED] > 0) & (tree.parent != NO_PARENT)
    return _passed_up(tree, cost, passes_up, counts[SELF_US])


def _passed_up(tree: CallTree, values: Floats, passes_up: Mask, most: Ints) -> Floats:
    """Each node that `passes_up` keeps at most so much, and gives the rest to its parent."""
    values, nodes = values.copy(), np.flatnonzero(passes_up)
    for _ in range(_INLINED_DEPTH):
        nodes = nodes[values[nodes] > most[nodes]]
        rest = values[nodes] - most[nodes]
        values[nodes] = most[nodes]
        parents, place = np.unique(tree.parent[nodes], return_inverse=True)
        values[parents] += np.bincount(place, rest, len(parents))
        nodes = parents[passes_up[parents]]
    return values


def _kind_of(function: Function, costs: Costs) -> str:
    of_module = costs.modules.get(function.module_hash or "") if function.runtime != JS else None
    return of_module or function.probe or function.runtime


# Where a call's cost is split between caller and callee is less sure than its sum. So before anything else
# pays for a node's shortfall, the other side of its calls does, up to the part that is in doubt.


def _settle_with_callers(tree: CallTree, own: Floats, in_callee: Floats) -> Floats:
    asked = np.clip(-own, 0, in_callee)
    granted = np.minimum(1, _ratio(np.maximum(own, 0), _to_parents(tree, asked)))
    moved = asked * _of_parents(tree, granted)
    return own + moved - _to_parents(tree, moved)


def _settle_with_callees(tree: CallTree, own: Floats, in_caller: Floats) -> Floats:
    offered = np.clip(own, 0, in_caller)
    needed = np.minimum(1, _ratio(np.maximum(-own, 0), _to_parents(tree, offered)))
    moved = offered * _of_parents(tree, needed)
    return own - moved + _to_parents(tree, moved)


def _without_negatives(tree: CallTree, own: Floats) -> Floats:
    """Keeps each root's total. Under each node, the parts that are above zero shrink to pay for the rest."""
    totals = np.maximum(tree.subtree_sum(own), 0)
    own = np.maximum(own, 0)
    shrinking = np.minimum(1, _ratio(totals, own + _to_parents(tree, totals)))
    return np.asarray(own * np.exp(tree.path_sum(np.log(np.maximum(shrinking, np.finfo(float).tiny)))))


def _to_parents(tree: CallTree, values: Floats) -> Floats:
    return np.bincount(tree.parent + 1, values, len(tree) + 1)[1:].astype(np.float64, copy=False)


def _of_parents(tree: CallTree, values: Floats) -> Floats:
    return np.append(values, 0)[tree.parent]


def _ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """0 where `below` is 0."""
    return np.asarray(np.divide(above, below, out=np.zeros(len(below)), where=below > 0))


def _whole_numbers(values: Floats) -> Ints:
    return np.rint(values).astype(np.int64)
