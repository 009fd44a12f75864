"""speedscope's own format. Each thread has its exact tree by time and by calls, and its timeline."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np

from collector.model.profile import Function, Profile
from collector.model.tree import CallTree, Ints
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import marked_place, thread_labels
from collector.present.exports.picked import picked_tree
from collector.present.exports.records import Templates, in_pieces, to_json, without_first_comma
from collector.present.exports.steps import Steps, steps_of
from collector.present.exports.timeline import Timeline

_SCHEMA = "https://www.speedscope.app/file-format-schema.json"
_STEP_TEMPLATES = (',\n{"type":"C","frame":%d,"at":%d}', ',\n{"type":"O","frame":%d,"at":%d}')


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    tree = picked_tree(profile, options)
    header = {
        "$schema": _SCHEMA,
        "name": profile.info.label or profile.info.url or profile.info.id,
        "exporter": f"wasmscope@{version('wasmscope')}",
        "activeProfileIndex": 0,
    }
    yield f'{to_json(header)[:-1]},"shared":{{"frames":['.encode()
    yield from without_first_comma(in_pieces(f",\n{to_json(_frame(f))}".encode() for f in profile.functions))
    yield b'\n]},"profiles":['
    yield from without_first_comma(_profiles(tree, Timeline(profile, options)))
    yield b"\n]}\n"


def _frame(function: Function) -> dict[str, Any]:
    place = {"file": marked_place(function, function.file), "line": function.line}
    return {"name": function.name, **{key: value for key, value in place.items() if value}}


def _profiles(tree: CallTree, timeline: Timeline) -> Iterator[bytes]:
    labels = thread_labels(timeline.profile)
    busy_us = np.bincount(tree.thread, tree.self_us + 1)
    # The busiest thread first, since that is the one which opens.
    for thread in np.argsort(-busy_us, kind="stable")[: np.count_nonzero(busy_us)].tolist():
        label = labels[thread]
        yield from _evented(f"{label}: time", "microseconds", [_laid_out(tree, thread, tree.self_us)])
        yield from _evented(f"{label}: calls", "none", [_laid_out(tree, thread, tree.calls)])
        steps = steps_of(timeline, thread)
        if first := next(steps, None):
            yield from _evented(f"{label}: timeline", "microseconds", chain([first], steps), first)
    if not len(tree):
        # speedscope cannot open a file without any profile.
        yield from _evented("no calls", "microseconds", [])


def _laid_out(tree: CallTree, thread: int, weights: Ints) -> Steps:
    """The tree as a flame graph. As samples it would repeat a whole stack for each node."""
    on_thread = tree.thread == thread
    widths = tree.subtree_sum(weights * on_thread)
    nodes = np.flatnonzero(on_thread)
    starts = tree.sibling_offsets(widths)[nodes]
    # In a depth-first walk, every earlier node has been entered, and left unless it is an ancestor.
    enter = 2 * tree.preorder[nodes] - tree.depth[nodes]
    order = np.argsort(np.concatenate([enter, enter + 2 * tree.size[nodes] - 1]))
    times = np.concatenate([starts, starts + widths[nodes]])
    return Steps(order < len(nodes), np.tile(tree.function[nodes], 2)[order], times[order])


def _evented(name: str, unit: str, batches: Iterable[Steps], first: Steps | None = None) -> Iterator[bytes]:
    templates = Templates(len(_STEP_TEMPLATES), _STEP_TEMPLATES.__getitem__)
    start = end = int(first.time_us[0]) if first else 0

    def events() -> Iterator[bytes]:
        nonlocal end
        for steps in batches:
            yield from templates.fill(steps.is_enter.astype(np.int64), [steps.function, steps.time_us])
            end = int(steps.time_us[-1])

    header = {"type": "evented", "name": name, "unit": unit, "startValue": start}
    yield f',\n{to_json(header)[:-1]},"events":['.encode()
    yield from without_first_comma(events())
    yield b'\n],"endValue":%d}' % end
