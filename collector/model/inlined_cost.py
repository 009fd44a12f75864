"""What it cost to count the calls that .NET has inlined, in the code of the methods that hold them."""

from __future__ import annotations

import numpy as np

from collector.model.tree import NO_PARENT, CallTree, Floats, Ints, Mask, ratio

# The two rehearsals, and the inlined calls in a turn of each one's loop. In the longer loop the processor
# cannot predict the interpreter's jumps, so the same counting costs more.
KIND, VARIED_KIND = "inlined", "inlined-varied"
_CALLS_IN_TURN = (4, 128)
# How deep inlined code nests.
_DEPTH = 12
# Counting costs only where it is interpreted, which is around calls that have probes: .NET compiles the
# longer stretches between them. This many inlined calls are taken to be interpreted, for each such call.
_INTERPRETED_PER_CALL = 16


def counting_us(tree: CallTree, entries: Ints, inlined: Ints, tight_ns: Floats, varied_ns: Floats) -> Floats:
    """For each node, the cost in its code. `entries` are those that had probes."""
    passes_up = (inlined > entries) & (tree.parent != NO_PARENT)

    def in_code(of_callees: Floats) -> Floats:
        return _passed_up(tree, tree.children_sum(of_callees), passes_up, np.zeros(len(tree), np.int64))

    probed = entries.astype(np.float64)
    varied = probed * _variety(tree, entries + inlined, inlined)
    around, varied_around = probed + in_code(probed), varied + in_code(varied)
    interpreted = np.minimum(in_code(inlined.astype(np.float64)), _INTERPRETED_PER_CALL * around)
    return (
        interpreted * (tight_ns + ratio(varied_around, around) * np.maximum(varied_ns - tight_ns, 0)) / 1000
    )


def _variety(tree: CallTree, calls: Ints, inlined: Ints) -> Floats:
    """From 0 for calls in a loop as short as the first rehearsal's, to 1 in one as long as the second's.

    Of the calls that one call of a caller makes, the first is in whatever loop that is in. The others are
    turns of the caller's own loop.
    """
    in_turn = ratio(tree.of_parents(tree.subtree_sum(inlined.astype(np.float64))), calls)
    of_callers_loop = np.where(tree.parent == NO_PARENT, 1, np.interp(in_turn, _CALLS_IN_TURN, (0, 1)))
    first = np.minimum(1, ratio(tree.of_parents(calls.astype(np.float64)), calls))
    return tree.path_blend((1 - first) * of_callers_loop, first)


def out_of_inlined(tree: CallTree, cost: Floats, inlined: Ints, self_us: Ints) -> Floats:
    """The time of inlined code is its caller's, so what such a node cannot pay passes up."""
    return _passed_up(tree, cost, (inlined > 0) & (tree.parent != NO_PARENT), self_us)


def _passed_up(tree: CallTree, values: Floats, passes_up: Mask, most: Ints) -> Floats:
    """Each node that `passes_up` keeps at most so much, and gives the rest to its parent."""
    values, nodes = values.copy(), np.flatnonzero(passes_up)
    for _ in range(_DEPTH):
        nodes = nodes[values[nodes] > most[nodes]]
        rest = values[nodes] - most[nodes]
        values[nodes] = most[nodes]
        parents, place = np.unique(tree.parent[nodes], return_inverse=True)
        values[parents] += np.bincount(place, rest, len(parents))
        nodes = parents[passes_up[parents]]
    return values
