"""Writes profile files from a description of the calls, for tests that need exact times."""

from dataclasses import dataclass, field

import numpy as np

from collector.model.costs import Costs
from collector.model.counters import Counts
from collector.model.profile import Function, ProfileInfo, Thread
from collector.model.timeline import Spans
from collector.store.writer import ProfileWriter


@dataclass
class Call:
    """`function` is a name or a Function. A call with no end was still running."""

    function: object
    start_us: int
    end_us: int | None
    children: list = field(default_factory=list)


def write_profile(
    path, threads, *, events=(), sources=None, modules=(), duration_us=None, costs=None, **info
):
    """`threads` maps a name to its top-level calls. Each of those calls is one slice."""
    writer = ProfileWriter(path)
    functions, nodes = {}, {}
    ends = [call.end_us or call.start_us for calls in threads.values() for call in calls]
    duration_us = max(ends, default=0) if duration_us is None else duration_us

    def end_of(call):
        return duration_us if call.end_us is None else call.end_us

    def node_of(thread, parent, function):
        if isinstance(function, str):
            function = Function(function, "python", function.rpartition(".")[0], "app.py", 1)
        function_id = functions.setdefault(function, len(functions))
        return nodes.setdefault((thread, parent, function_id), len(nodes))

    for thread, (name, calls) in enumerate(threads.items()):
        first_node, spans, running = len(nodes), [], []
        for top in calls:
            counts, todo = {}, [(top, -1, 0, None)]
            while todo:
                call, parent, depth, node = todo.pop()
                if node is None:
                    node = node_of(thread, parent, call.function)
                    inside = sum(end_of(child) - child.start_us for child in call.children)
                    own = end_of(call) - call.start_us - inside
                    counts[node] = counts.get(node, 0) + np.array([1, own])
                    todo.append((call, parent, depth, node))
                    todo.extend((child, node, depth + 1, None) for child in reversed(call.children))
                elif call.end_us is None:
                    running.insert(0, (node, call.start_us))
                else:
                    spans.append((node, depth, call.start_us, call.end_us))
            called, own = np.array(list(counts.values())).T
            rows = Counts.of(calls=called, self_us=own)
            writer.add_slice(thread, top.start_us, end_of(top), np.array(list(counts)), rows)
        _, parents, function_ids = np.array(list(nodes)[first_node:], np.int64).reshape(-1, 3).T
        writer.add_nodes(thread, parents, function_ids)
        if spans:
            writer.add_spans(Spans(thread, *np.array(spans).T))
        writer.set_thread(thread, Thread(name, "", duration_us, running, costs or Costs()))
    for function, function_id in functions.items():
        writer.set_function(function_id, function)
    for event in events:
        writer.add_event(event)
    for module in modules:
        writer.set_module(module)
    for key, text in (sources or {}).items():
        writer.set_source(key, text)
    defaults = {"id": path.stem, "url": "http://localhost/", "complete": True, "end_reason": "finished"}
    writer.set_info(ProfileInfo(**{**defaults, "duration_us": duration_us, **info}))
    writer.commit()
    return path
