"""Column arithmetic against plain walks over the same trees."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.analysis.totals import function_totals
from collector.analysis.transforms import merging, splice_out, without_idle_nodes
from collector.model.counters import Counts
from collector.model.tree import CallTree

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@st.composite
def trees(draw):
    rows = []
    for node in range(draw(st.integers(0, 40))):
        parent = draw(st.one_of(st.just(node - 1), st.integers(-1, node - 1)))
        thread = rows[parent][2] if parent >= 0 else draw(st.integers(0, 1))
        function, calls, own = (draw(st.integers(0, 3)) for _ in range(3))
        rows.append((parent, function, thread, calls, own))
    *places, calls, own = np.array(rows, np.int64).reshape(-1, 5).T
    return CallTree(*places, Counts.of(calls=calls, self_us=own))


def by_path(tree, column, hidden=()):
    sums = Counter()
    for node in range(len(tree)):
        path = tuple(f for f in tree.function[tree.path(node)].tolist() if f not in hidden)
        if path:
            sums[int(tree.thread[node]), path] += int(column[node])
    return +sums


@seeded
@given(trees())
def test_totals_depth_and_order(tree):
    paths = [tree.path(node) for node in range(len(tree))]
    assert tree.depth.tolist() == [len(path) - 1 for path in paths]
    assert tree.total_us.tolist() == [
        sum(tree.self_us[path[-1]] for path in paths if node in path) for node in range(len(tree))
    ]
    assert np.argsort(tree.preorder).tolist() == [path[-1] for path in sorted(paths)]


@seeded
@given(trees())
def test_figures_pass_between_parents_and_children(tree):
    values, inherited = tree.self_us.astype(float), tree.calls / 4
    blended, of_parents, of_children = [], [], [0] * len(tree)
    for node, parent in enumerate(tree.parent):
        blended.append(values[node] + (inherited[node] * blended[parent] if parent >= 0 else 0))
        of_parents.append(values[parent] if parent >= 0 else 0)
        if parent >= 0:
            of_children[parent] += values[node]
    assert np.allclose(tree.path_blend(values, inherited), blended)
    assert tree.of_parents(values).tolist() == of_parents
    assert tree.children_sum(values).tolist() == of_children


@seeded
@given(trees())
def test_recursion_counts_once(tree):
    expected = [
        sum(own for node, own in enumerate(tree.self_us) if function in tree.function[tree.path(node)])
        for function in range(4)
    ]
    assert function_totals(tree, 4).total_us.tolist() == expected


@seeded
@given(trees())
def test_merging_and_pruning_keep_every_path(tree):
    merged = without_idle_nodes(merging(tree).of(tree))
    assert by_path(merged, merged.calls) == by_path(tree, tree.calls)
    assert set(by_path(merged, np.ones(len(merged))).values()) <= {1}


@seeded
@given(trees())
def test_spliced_time_goes_to_the_caller(tree):
    spliced = splice_out(tree, tree.function == 0)
    assert by_path(spliced, spliced.self_us) == by_path(tree, tree.self_us, hidden={0})
    assert by_path(spliced, spliced.calls) == by_path(tree, tree.calls * (tree.function != 0), hidden={0})
