"""Writes profile files from the counters of each call path, for tests of lines and memory."""

import numpy as np

from collector.model.counters import Counts
from collector.model.profile import Function, ProfileInfo, Thread
from collector.store.reader import PARTIAL_LINES
from collector.store.writer import ProfileWriter

MS, MB = 1000, 1_000_000


def own(name, line=1):
    """A function of the app, in the source that has the key `app`."""
    return Function(f"app.{name}", "python", "app", "/home/app.py", line, source="app")


def library(name):
    return Function(name, "python", name.partition(".")[0], "lib.py", 1, library=True)


def spent(calls=1, ms=0, allocated=None, freed=0, **more):
    """For a line, `calls` are its hits."""
    memory = (
        {} if allocated is None else {"allocations": 1, "allocated_bytes": allocated, "freed_bytes": freed}
    )
    return {"calls": calls, "self_us": round(ms * MS), **memory, **more}


def write_counted(path, *slices, source=None, partial=(), events=(), **info):
    """Slice N is second N, and maps paths to counters. A number in a path is a line of its function."""
    writer, functions, nodes = ProfileWriter(path), {}, {}

    def node_of(steps):
        if steps not in nodes:
            parent = node_of(steps[:-1])[0] if steps[1:] else -1
            last = steps[-1]
            function = -last if isinstance(last, int) else functions.setdefault(last, len(functions))
            nodes[steps] = len(nodes), parent, function
        return nodes[steps]

    for second, paths in enumerate(slices):
        rows = sorted((node_of(steps)[0], counters) for steps, counters in paths.items())
        names = {name for _, counters in rows for name in counters}
        counts = Counts.of(**{name: np.array([one.get(name, 0) for _, one in rows]) for name in names})
        start = second * 1000 * MS
        writer.add_slice(0, start, start + 1000 * MS, np.array([node for node, _ in rows]), counts)
    writer.add_nodes(0, *np.array(list(nodes.values())).T[1:])
    duration_us = len(slices) * 1000 * MS
    writer.set_thread(0, Thread("main", "", duration_us))
    for function, number in functions.items():
        writer.set_function(number, function)
    for event in events:
        writer.add_event(event)
    if source is not None:
        writer.set_source("app", source)
    writer.set_meta(PARTIAL_LINES, [functions[function] for function in partial])
    defaults = {"id": path.stem, "url": "http://localhost/", "complete": True, "end_reason": "finished"}
    writer.set_info(ProfileInfo(**{**defaults, "duration_us": duration_us, **info}))
    writer.commit()
    return path
