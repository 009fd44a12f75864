"""The steps that reshape a selection, by the names that they have in a link."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from collector.analysis import reshape
from collector.model.tree import CallTree, Mask
from collector.present.reshape_notes import focus_note, hidden_roots_note
from collector.present.views.selection import Selection
from collector.runtimes.namespaces import is_within
from collector.runtimes.registry import namespace_of


def apply_step(step: str, before: Selection, narrowed: CallTree) -> Selection:
    """`narrowed` is the tree before any step."""
    if before.unmatched:
        return before
    action, _, argument = step.partition(":")
    if action not in _FOCUSES:
        return _RESHAPINGS[action](before, argument)
    after = before.regrouped(reshape.focusing(before.tree, _FOCUSES[action](before, argument)))
    function = int(argument.rpartition(":")[2])
    name = before.functions[function].name if function < len(before.functions) else "a function"
    note = focus_note(name, function, narrowed, before.tree, after.tree, before.metric)
    return replace(_noted(after, note), unmatched=None if len(after.tree) else step, unprofiled_us=0)


def _calls_of(selection: Selection, function: str) -> Mask:
    return np.equal(selection.tree.function, int(function))


def _calls_within(selection: Selection, namespace: str) -> Mask:
    within = [is_within(namespace_of(function), namespace) for function in selection.functions]
    return np.array(within, np.bool_)[selection.tree.function]


def _hidden(selection: Selection, nodes: Mask) -> Selection:
    after = selection.regrouped(reshape.hiding(selection.tree, nodes))
    return _noted(after, hidden_roots_note(selection.tree, nodes))


def _noted(selection: Selection, note: str) -> Selection:
    return (
        replace(selection, notes=(*selection.notes, note))
        if note not in ("", *selection.notes)
        else selection
    )


_FOCUSES: dict[str, Callable[[Selection, str], Mask]] = {
    "focus": lambda selection, path: selection.at_path(int(path.partition(":")[0])),
    "focus-function": _calls_of,
}
_RESHAPINGS: dict[str, Callable[[Selection, str], Selection]] = {
    "collapse": lambda selection, _: selection.regrouped(reshape.collapsing(selection.tree)),
    # The UI now folds after all steps, but earlier links have it as one of them.
    "fold": lambda selection, _: selection.regrouped(reshape.folding(selection.tree, selection.library)),
    "hide": lambda selection, function: _hidden(selection, _calls_of(selection, function)),
    "hide-namespace": lambda selection, namespace: _hidden(selection, _calls_within(selection, namespace)),
}
