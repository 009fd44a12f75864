"""Writes profiles that are too large or too deep to record in a benchmark's time."""

from pathlib import Path

import numpy as np

from collector.model.costs import CallCost, Costs
from collector.model.counters import Counts
from collector.model.event_kinds import INTERACTION
from collector.model.profile import DOTNET, PYTHON, Function, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.store.history.summary import keep_summary
from collector.store.writer import ProfileWriter

LOADS = 500
_FUNCTIONS = 20_000
_SPANS_PER_CHUNK = 65_536
_PAUSE_US = 200_000
_START_US = 600_000
# So that reading it corrects its times, as for a real one.
_COSTS = Costs(kinds={PYTHON: CallCost(caller_ns=50, callee_ns=50)})


def bushy_parents(node_count: int) -> Ints:
    """A few dozen levels, with some nodes of very many children, as real programs have."""
    random = np.random.default_rng(1)
    reach = random.random(node_count) ** np.where(random.random(node_count) < 0.03, 6, 0.4)
    parent: Ints = (np.arange(node_count) * reach).astype(np.int64)
    parent[0] = NO_PARENT
    return parent


def _function(number: int, *, as_app: bool) -> Function:
    module = f"package{number % 12}.module{number % 300}"
    if as_app and number % 100 == 0:
        return Function(f"App.Page{number}.BuildRenderTree", DOTNET, "App")
    name = f"{module}.Class{number % 41}.function_{number}"
    return Function(name, PYTHON, module, f"{module}.py", 1 + number % 900, library=as_app and number % 3 > 0)


def write_large_profile(path: Path, parent: Ints, passes: int, *, as_app: bool = False) -> Path:
    """Each pass is an interaction that calls every node once, and puts every call on the timeline.

    `as_app` adds what only some profiles have: libraries, Blazor's components, and a start.
    """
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
        writer.set_function(number, _function(number, as_app=as_app))
    for number in range(LOADS if as_app else 0):
        writer.add_event(Event(0, "resource", f"file{number}.wasm", number * 1000, 20_000))
        writer.add_event(Event(0, "import", f"package{number % 12}.module{number}", number * 1000, 900))
    writer.add_nodes(0, parent, function)
    first_us = _START_US if as_app else 0
    duration_us = first_us + passes * (length + _PAUSE_US)
    for begin in range(first_us, duration_us, length + _PAUSE_US):
        writer.add_slice(0, begin, begin + length, np.arange(count), counts)
        writer.add_event(Event(0, INTERACTION, "click button#run", begin, length))
        for nodes in np.array_split(leaving, -(-count // _SPANS_PER_CHUNK)):
            entered = begin + start[nodes]
            writer.add_spans(Spans(0, nodes, tree.depth[nodes], entered, entered + tree.total_us[nodes]))
    writer.set_totals(counts.map(lambda column: column * passes))
    writer.set_thread(0, Thread("main", "", duration_us, costs=_COSTS))
    writer.set_info(ProfileInfo(path.stem, duration_us=duration_us, complete=True, end_reason="finished"))
    writer.commit()
    # As the end of a recording does.
    keep_summary(path)
    return path
