"""The file that cProfile writes and `pstats` reads: a marshalled dictionary of functions."""

import marshal
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from collector.analysis.totals import function_totals
from collector.errors import CollectorError
from collector.model.profile import Function, Profile
from collector.model.tree import NO_PARENT, CallTree, sum_by
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import marked_place
from collector.present.exports.picked import picked_tree

# Every Python 3.4 or later reads it.
_MARSHAL_VERSION = 4


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    tree = picked_tree(profile, options)
    if not len(tree):
        raise CollectorError(
            "There are no calls to export, and pstats cannot read a file without any. "
            "`collector report` shows what the profile holds."
        )
    # pstats knows a function by file, line and name, so those that share all three are one.
    ids: dict[tuple[str, int, str], int] = {}
    merged = np.array([ids.setdefault(_key(function), len(ids)) for function in profile.functions])
    tree, keys = replace(tree, function=merged[tree.function]), list(ids)
    figures = _figures(tree, len(keys))
    stats: dict[Any, Any] = {}
    for function in np.unique(tree.function).tolist():
        calls, outermost_calls, own, total = figures[function]
        stats[keys[function]] = (outermost_calls, calls, own, total, {})
    # With each pair of caller and callee taken as a function, recursion counts once per pair.
    caller = np.where(tree.parent == NO_PARENT, len(keys), tree.function[tree.parent])
    pairs, pair_of_node = np.unique(caller * len(keys) + tree.function, return_inverse=True)
    figures = _figures(replace(tree, function=pair_of_node), len(pairs))
    for pair, pair_figures in zip(pairs.tolist(), figures, strict=True):
        source, target = divmod(pair, len(keys))
        if source < len(keys):
            stats[keys[target]][-1][keys[source]] = pair_figures
    yield marshal.dumps(stats, _MARSHAL_VERSION)


def _key(function: Function) -> tuple[str, int, str]:
    return (
        marked_place(function, function.file or function.module or function.runtime),
        function.line or 0,
        function.name,
    )


def _figures(tree: CallTree, count: int) -> list[tuple[int, int, float, float]]:
    """Per function: calls, calls that were not recursive, own seconds and total seconds."""
    totals = function_totals(tree, count)
    outermost_calls = sum_by(tree.function, tree.calls * tree.outermost, count)
    columns = (totals.calls, outermost_calls, totals.self_us / 1e6, totals.total_us / 1e6)
    return list(zip(*(column.tolist() for column in columns), strict=True))
