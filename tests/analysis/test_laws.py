"""The laws of docs/report.md, against a reference that rewrites each stack as a plain tuple."""

import random
from collections import Counter

import numpy as np
import pytest

from collector.analysis import reshape
from collector.analysis.bottom_up import bottom_up
from collector.analysis.lanes import flame_lane
from collector.analysis.totals import function_totals
from collector.model.counters import Counts
from collector.model.tree import NO_PARENT, CallTree
from tests.support.random_trees import path_of

FUNCTIONS = 5


def random_tree(rng):
    """Two threads, and so few functions that most paths recurse."""
    places = {}
    for _ in range(rng.randint(0, 8)):
        thread, path = rng.randrange(2), tuple(rng.choices(range(FUNCTIONS), k=rng.randint(1, 8)))
        for length in range(1, len(path) + 1):
            places.setdefault((thread, path[:length]), len(places))
    rows = [
        (places.get((thread, path[:-1]), -1), path[-1], thread, rng.randint(1, 9), rng.randint(0, 50))
        for thread, path in places
    ]
    *shape, calls, own = np.array(rows, np.int64).reshape(-1, 5).T
    return CallTree(*shape, Counts.of(calls=calls, self_us=own))


# Each takes a stack, and gives the stack that gets its time, and whether that gets its calls too.


def focused(path, chosen):
    start = next((place for place, function in enumerate(path) if function in chosen), None)
    return (None, False) if start is None else (path[start:], True)


def hidden(path, chosen):
    return tuple(f for f in path if f not in chosen) or path[:1], path[-1] not in chosen or len(path) == 1


def folded(path, chosen):
    return _without(path, [n > 0 and {f, path[n - 1]} <= chosen for n, f in enumerate(path)])


def charged(path, chosen):
    return _without(path, [f in chosen and not set(path[:n]) <= chosen for n, f in enumerate(path)])


def collapsed(path, _chosen):
    stack = ()
    for function in path:
        harmless = [n for n, f in enumerate(stack) if f == function and set(stack[: n + 1]) == set(stack)]
        stack = stack[: harmless[0] + 1] if harmless else (*stack, function)
    return stack, True


def _without(path, gone):
    return tuple(f for f, is_gone in zip(path, gone, strict=True) if not is_gone), not gone[-1]


TRANSFORMS = {
    focused: lambda tree, mask: reshape.focusing(tree, mask[tree.function]),
    hidden: lambda tree, mask: reshape.hiding(tree, mask[tree.function]),
    folded: reshape.folding,
    charged: reshape.charging,
    collapsed: lambda tree, _mask: reshape.collapsing(tree),
}


def stacks(tree):
    return [(int(tree.thread[node]), path_of(tree, node)) for node in range(len(tree))]


def per_function(tree):
    """Calls, own time and total time."""
    figures = np.zeros((3, FUNCTIONS), np.int64)
    for (_, path), calls, own in zip(stacks(tree), tree.calls, tree.self_us, strict=True):
        figures[:2, path[-1]] += (calls, own)
        figures[2, list(set(path))] += own
    return figures


def assert_views_agree(tree):
    expected, whole = per_function(tree), tree.self_us.sum()
    is_root = tree.parent == NO_PARENT
    assert tree.total_us[is_root].sum() == whole
    flat = function_totals(tree, FUNCTIONS)
    assert np.array_equal([flat.calls, flat.self_us, flat.total_us], expected)
    inverted = bottom_up(tree, max_depth=1)
    assert np.array_equal(
        [inverted.calls, inverted.self_us, inverted.total_us], expected[:, inverted.function]
    )
    assert inverted.self_us.sum() == whole
    lane = flame_lane(tree, tree.total_us)
    bars = lane.bars(np.arange(len(lane)))
    assert (bars.end - bars.start)[bars.row == 0].sum() == bars.end.max(initial=0) == whole


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in (0, 50, 100)], ids=str)
def test_any_sequence_of_transforms_obeys_the_laws(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        tree = random_tree(rng)
        for reference in rng.choices(list(TRANSFORMS), k=4):
            chosen = set(rng.sample(range(FUNCTIONS), rng.randint(1, 2)))
            mask = np.isin(np.arange(FUNCTIONS), list(chosen))
            plan = TRANSFORMS[reference](tree, mask)
            result = plan.of(tree)
            case = f"seed {seed}, {reference.__name__} {chosen}"

            calls, own, found = Counter(), Counter(), stacks(result)
            for node, (thread, path) in enumerate(stacks(tree)):
                stack, gets_calls = reference(path, chosen)
                if stack:
                    own[thread, stack] += tree.self_us[node]
                    calls[thread, stack] += tree.calls[node] * gets_calls
                # This is how the slowest calls follow a focus.
                assert plan.calls_to[node] == (found.index((thread, stack)) if gets_calls else -1), case
            assert sorted(found) == sorted(own), case
            assert [(calls[key], own[key]) for key in found] == list(
                zip(result.calls, result.self_us, strict=True)
            )
            assert (result.parent < np.arange(len(result))).all(), case

            before, after = per_function(tree), per_function(result)
            if reference is collapsed:
                assert np.array_equal(before, after), case
            if reference is not focused:
                assert result.self_us.sum() == tree.self_us.sum(), case
                # Neither the calls nor the total of a function that was not chosen.
                assert np.array_equal(before[::2, ~mask], after[::2, ~mask]), case
            assert_views_agree(result)
            tree = result


def chain(*functions):
    """Each calls the next, once, and takes 10 µs itself."""
    ones = np.ones(len(functions), np.int64)
    return CallTree(
        np.cumsum(ones) - 2, np.array(functions), ones * 0, Counts.of(calls=ones, self_us=ones * 10)
    )


def test_collapsing_mutual_recursion_keeps_the_inner_functions_total():
    tree = chain(0, 1, 0, 1, 0, 2)
    result = reshape.collapsing(tree).of(tree)
    assert path_of(result, len(result) - 1) == (0, 1, 0, 2)
    assert function_totals(result, 3).total_us.tolist() == [60, 50, 10]


def test_a_hidden_root_keeps_the_time_that_no_caller_can_take():
    tree = chain(0, 0, 1)
    result = reshape.hiding(tree, tree.function == 0).of(tree)
    assert (stacks(result), result.self_us.tolist()) == ([(0, (0,)), (0, (1,))], [20, 10])
