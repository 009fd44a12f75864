"""Writes profiles that are too large or too deep to record in a benchmark's time."""

from pathlib import Path

import numpy as np

from collector.model.costs import CallCost, Costs
from collector.model.counters import Counts
from collector.model.event_kinds import INTERACTION
from collector.model.profile import PYTHON, Function, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.store.writer import ProfileWriter

_FUNCTIONS = 20_000
_SPANS_PER_CHUNK = 65_536
_PAUSE_US = 200_000
# So that reading it corrects its times, as for a real one.
_COSTS = Costs(kinds={PYTHON: CallCost(caller_ns=50, callee_ns=50)})


def bushy_parents(node_count: int) -> Ints:
    """A few dozen levels, with some nodes of very many children, as real programs have."""
    random = np.random.default_rng(1)
    reach = random.random(node_count) ** np.where(random.random(node_count) < 0.03, 6, 0.4)
    parent: Ints = (np.arange(node_count) * reach).astype(np.int64)
    parent[0] = NO_PARENT
    return parent


def write_large_profile(path: Path, parent: Ints, passes: int) -> Path:
    """Each pass is an interaction that calls every node once, and puts every call on the timeline."""
    random = np.random.default_rng(2)
    count = len(parent)
    ones = np.ones(count, np.int64)
    self_us = 1 + (random.pareto(1.5, count) * 3).astype(np.int64)
    counts = Counts.of(calls=ones, self_us=self_us)
    tree = CallTree(parent, ones, ones - 1, counts)
    # Siblings get consecutive functions, so that no two call paths are the same.
    function = (tree.sibling_offsets(ones) + parent * 7919) % _FUNCTIONS
    start = tree.sibling_offsets(tree.total_us)
    leaving = np.argsort(tree.preorder + tree.size - tree.depth)
    length = int(self_us.sum())

    writer = ProfileWriter(path)
    for number in range(_FUNCTIONS):
        module = f"package{number % 12}.module{number % 300}"
        name = f"{module}.Class{number % 41}.function_{number}"
        writer.set_function(number, Function(name, PYTHON, module, f"{module}.py", 1 + number % 900))
    writer.add_nodes(0, parent, function)
    for begin in range(0, passes * (length + _PAUSE_US), length + _PAUSE_US):
        writer.add_slice(0, begin, begin + length, np.arange(count), counts)
        writer.add_event(Event(0, INTERACTION, "click button#run", begin, length))
        for nodes in np.array_split(leaving, -(-count // _SPANS_PER_CHUNK)):
            entered = begin + start[nodes]
            writer.add_spans(Spans(0, nodes, tree.depth[nodes], entered, entered + tree.total_us[nodes]))
    duration_us = passes * (length + _PAUSE_US)
    writer.set_totals(counts.map(lambda column: column * passes))
    writer.set_thread(0, Thread("main", "", duration_us, costs=_COSTS))
    writer.set_info(ProfileInfo(path.stem, duration_us=duration_us, complete=True, end_reason="finished"))
    writer.commit()
    return path
