import numpy as np
from hypothesis import given, settings

from collector.analysis.bottom_up import bottom_up, with_callers
from collector.analysis.callers import call_edges
from collector.model.counters import Counts
from collector.model.tree import CallTree
from tests.support.random_trees import add_up, by_path, call_trees, path_of

examples = settings(deadline=None, max_examples=60)


def time_with(tree, run):
    """The time during which this run of functions was somewhere on the stack."""
    return sum(
        own
        for path, (_, own) in by_path(tree).items()
        if any(path[start : start + len(run)] == run for start in range(len(path)))
    )


@examples
@given(call_trees())
def test_each_chain_of_callers_has_the_figures_of_the_stacks_that_hold_it(tree):
    inverted = bottom_up(tree)
    stacks = by_path(tree).items()
    assert by_path(inverted) == add_up(
        (path[::-1][: length + 1], figures) for path, figures in stacks for length in range(len(path))
    )
    for node in range(len(inverted)):
        assert inverted.total_us[node] == time_with(tree, path_of(inverted, node)[::-1])
    assert not inverted.truncated.any()


@examples
@given(call_trees())
def test_filling_in_callers_on_demand_gives_the_whole_tree(tree):
    inverted = bottom_up(tree, max_depth=1)
    assert (inverted.parent == -1).all()
    while inverted.truncated.any():
        inverted = with_callers(inverted, tree, path_of(inverted, int(inverted.truncated.argmax())))
    whole = bottom_up(tree)
    assert by_path(inverted) == by_path(whole)
    assert sorted(inverted.total_us) == sorted(whole.total_us)


@examples
@given(call_trees())
def test_an_edge_counts_its_calls_and_its_time_once(tree):
    edges = call_edges(tree)
    expected = add_up(((-1, *path)[-2:], figures) for path, figures in by_path(tree).items())
    pairs = list(zip(edges.caller.tolist(), edges.callee.tolist(), strict=True))
    assert dict(zip(pairs, edges.calls, strict=True)) == {
        pair: calls for pair, (calls, _) in expected.items()
    }
    for pair, total in zip(pairs, edges.total_us, strict=True):
        assert pair[0] == -1 or total == time_with(tree, pair)
    of_one = call_edges(tree, 0)
    assert list(zip(of_one.caller, of_one.callee, strict=True)) == [pair for pair in pairs if 0 in pair]


def test_limits_bound_a_deep_chain_and_a_chain_that_is_not_there_changes_nothing():
    nodes = np.arange(5000)
    ones = np.ones_like(nodes)
    tree = CallTree(nodes - 1, nodes, ones - 1, Counts.of(calls=ones, self_us=ones))
    inverted = bottom_up(tree, max_nodes=12_000)
    assert 12_000 <= len(inverted) < 17_000
    assert inverted.truncated.any()
    assert with_callers(inverted, tree, [3, 4, 99999]) is inverted
    assert len(bottom_up(CallTree(*[nodes[:0]] * 3, Counts(0)))) == 0
