"""Small random call trees, and a plain way to read them for expected values."""

import numpy as np
from hypothesis import strategies as st

from collector.model.counters import Counts
from collector.model.tree import CallTree

FUNCTION_COUNT = 4

_paths = st.lists(
    st.lists(st.integers(0, FUNCTION_COUNT - 1), min_size=1, max_size=7), min_size=1, max_size=8
)


@st.composite
def call_trees(draw):
    """Few functions, so that most trees recurse."""
    paths = list(dict.fromkeys(tuple(path[: n + 1]) for path in draw(_paths) for n in range(len(path))))
    parent = [paths.index(path[:-1]) if path[:-1] else -1 for path in paths]
    counts = st.lists(st.integers(1, 50), min_size=len(paths), max_size=len(paths))
    zeros = [0] * len(paths)
    columns = (parent, [path[-1] for path in paths], zeros, draw(counts), draw(counts))
    *places, calls, own = (np.array(column, np.int64) for column in columns)
    return CallTree(*places, Counts.of(calls=calls, self_us=own))


def path_of(tree, node):
    return tuple(tree.function[tree.path(node)].tolist())


def by_path(tree):
    """Each path of functions with its calls and own time."""
    figures = {path_of(tree, node): (tree.calls[node], tree.self_us[node]) for node in range(len(tree))}
    assert len(figures) == len(tree), "two nodes have the same path"
    return figures


def add_up(rows):
    sums = {}
    for path, figures in rows:
        sums[path] = tuple(a + b for a, b in zip(sums.get(path, (0, 0)), figures, strict=True))
    return sums
