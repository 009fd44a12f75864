import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.model.correction import Correction
from collector.model.costs import CallCost, Costs, Overhead
from collector.model.counters import Counts
from collector.model.profile import LINE, Function, Thread
from collector.model.tree import CallTree
from tests.support.random_trees import FUNCTION_COUNT, call_trees

PYTHON = Function("f", "python")
# A call adds 2 µs to its caller and 3 to itself.
COSTS = Costs(own_us=70, clock_read_ns=500, kinds={"python": CallCost(2000, 3000)})


def tree_of(parent, function=None, thread=None, **columns):
    zeros = [0] * len(parent)
    counts = Counts.of(**{name: np.array(values) for name, values in columns.items()})
    return CallTree(np.array(parent), np.array(function or zeros), np.array(thread or zeros), counts)


def correct(tree, functions=(PYTHON,), costs=(COSTS,)):
    correction = Correction(tree, functions, [Thread("main", costs=each) for each in costs])
    counts = correction.corrected(tree.counts)
    return tree.with_counts(counts), correction.overhead(counts)


def test_each_part_is_taken_from_where_it_fell():
    tree = tree_of([-1, 0], calls=[1, 600], resumes=[0, 400], self_us=[9000, 8000], clock_reads=[20, 2000])
    corrected, overhead = correct(tree)
    assert corrected.self_us.tolist() == [9000 - 3 - 2000 - 10, 8000 - 3000 - 1000]
    assert corrected.raw.self_us.tolist() == [9000, 8000]
    assert overhead == Overhead(probes_us=1001 * 5 + 1010, own_us=70)


def test_inlined_calls_cost_their_own_kind_and_the_code_that_holds_them_pays():
    costs = Costs(kinds={**COSTS.kinds, "inlined": CallCost(100, 0)})
    tree = tree_of(
        [-1, 0, 1, 2], calls=[0, 1010, 2000, 50], inlined=[0, 1000, 2000, 0], self_us=[9000, 30, 0, 400]
    )
    corrected, _ = correct(tree, costs=[costs])
    assert corrected.self_us.tolist() == [9000 - 10 * 2 - 16 * (10 + 50) * 0.1 - 50 * 2, 0, 0, 400 - 50 * 3]
    among_calls = tree_of([-1, 0], calls=[1000, 3000], inlined=[0, 3000], self_us=[9000, 0])
    assert correct(among_calls, costs=[costs])[0].self_us.tolist() == [9000 - 1000 * 3 - 3000 * 0.1, 0]
    assert "inlined" not in correct(tree_of([-1], calls=[1], inlined=[0]))[0].counts


@pytest.mark.parametrize(("methods", "cost_ns"), [(1, 10), (16, 10 + 20 * 60 / 124), (32, 30), (100, 30)])
def test_counting_costs_more_in_a_loop_of_many_inlined_calls(methods, cost_ns):
    """Each turn of a loop calls one method, which calls so many others, which make 4 inlined calls each."""
    turns = 100_000
    kinds = {"python": CallCost(0, 0), "inlined": CallCost(0, 10), "inlined-varied": CallCost(0, 30)}
    holders = range(2, 2 + methods)
    tree = tree_of(
        [-1, 0, *[1] * methods, *holders],
        calls=[1, turns, *[turns] * methods, *[4 * turns] * methods],
        inlined=[0, 0, *[0] * methods, *[4 * turns] * methods],
        self_us=[0, 0, *[50_000] * methods, *[0] * methods],
    )
    corrected, _ = correct(tree, costs=[Costs(kinds=kinds)])
    expected = [50_000 - 4 * turns * cost_ns / 1000] * methods
    assert corrected.self_us[holders].tolist() == pytest.approx(expected, abs=1)


def test_inlined_calls_whose_cost_was_not_measured_are_reported():
    tree = tree_of([-1, 0], calls=[1, 3000], inlined=[0, 2000], self_us=[9000, 9000])
    assert correct(tree)[1].unmeasured_calls == 2000


def test_time_that_was_seen_in_probes_is_taken_out_and_stays_in_the_raw_time():
    tree = tree_of([-1, 0], calls=[0, 1000], self_us=[9000, 8000], in_probes_us=[4000, 0])
    corrected, overhead = correct(tree)
    assert corrected.self_us.tolist() == [9000 - 4000 - 2000, 8000 - 3000]
    assert corrected.raw.self_us.tolist() == [9000, 8000]
    assert overhead.probes_us == 4000 + 5000
    assert "in_probes_us" not in corrected.counts


def test_a_function_that_calls_no_other_on_any_path_has_the_cost_of_a_leaf():
    functions = [Function(name, "wasm") for name in ("main", "sometimes", "leaf")]
    costs = Costs(kinds={"wasm": CallCost(0, 1000), "wasm-leaf": CallCost(0, 3000)})
    tree = tree_of([-1, 0, 1, -1], [0, 1, 2, 1], calls=[100] * 4, self_us=[1000] * 4)
    assert correct(tree, functions, [costs])[0].self_us.tolist() == [900, 900, 700, 900]


def test_a_loop_over_leaves_keeps_their_least_share():
    functions = [Function(name, "wasm") for name in ("loop", "leaf")]
    costs = Costs(kinds={"wasm": CallCost(0, 1000, 0.5), "wasm-leaf": CallCost(3000, 3000, 0.1)})
    tree = tree_of([-1, 0], [0, 1], calls=[1, 10**6], self_us=[10**6, 10**6])
    assert correct(tree, functions, [costs])[0].self_us.tolist() == [10**5, 10**5]


def test_a_profile_with_no_measurement_keeps_its_times():
    corrected, overhead = correct(tree_of([-1], calls=[1000], self_us=[9000]), costs=[Costs(own_us=5)])
    assert (corrected.self_us.tolist(), corrected.raw, overhead) == ([9000], corrected, None)


def test_a_function_has_the_kind_of_its_definition_its_module_or_its_runtime():
    functions = [
        Function("a", "python", probe="builtin"),
        Function("b", "wasm", module_hash="m"),
        Function("c", "js", module_hash="m"),
        Function("d", "dotnet"),
    ]
    kinds = {kind: CallCost(0, ns) for kind, ns in {"builtin": 1000, "inline": 2000, "js": 3000}.items()}
    tree = tree_of([-1] * 4, [0, 1, 2, 3], calls=[100] * 4, self_us=[1000] * 4)
    corrected, overhead = correct(tree, functions, [Costs(kinds=kinds, modules={"m": "inline"})])
    assert corrected.self_us.tolist() == [900, 800, 700, 1000]
    assert overhead.unmeasured_calls == 100


def test_a_thread_uses_its_own_measurement_and_borrows_where_it_has_none():
    slower = Costs(kinds={"python": CallCost(0, 5000)})
    tree = tree_of([-1] * 3, thread=[0, 1, 2], calls=[100] * 3, self_us=[1000] * 3)
    assert correct(tree, costs=[COSTS, slower, Costs()])[0].self_us.tolist() == [700, 500, 500]


@pytest.mark.parametrize("raw", [[5_500_000, 500_000], [500_000, 5_500_000]])
def test_a_wrong_split_between_caller_and_callee_leaves_their_sum_right(raw):
    tree = tree_of([-1, 0, 1, 0], calls=[0, 0, 10**6, 0], self_us=[0, *raw, 7000])
    corrected, _ = correct(tree)
    assert corrected.total_us[[1, 3]].tolist() == [10**6, 7000]


def test_a_cost_that_was_measured_too_high_is_not_taken_from_other_work():
    tree = tree_of([-1, 0, 1, 0], calls=[0, 0, 10**6, 0], self_us=[0, 1_500_000, 2_500_000, 10**7])
    corrected, _ = correct(tree)
    assert corrected.total_us[1] == 0
    assert corrected.total_us[3] == pytest.approx(10**7, rel=0.01)


def test_a_function_keeps_the_least_share_of_its_raw_time():
    tree = tree_of([-1, -1], calls=[10**6, 10**6], self_us=[10**6, 10**7])
    corrected, _ = correct(tree, costs=[Costs(kinds={"python": CallCost(0, 2000, least_share=0.25)})])
    assert corrected.self_us.tolist() == [250_000, 8_000_000]


def test_many_paths_that_are_each_shorter_than_a_tick_add_up_to_their_true_time():
    """Each takes 10 µs and 20 in probes, but is charged whole ticks of 160 µs or nothing."""
    paths = 20_000
    raw = 160 * np.random.default_rng(1).poisson(30 / 160, paths)
    tree = tree_of([-1, *[0] * paths], calls=[0, *[10] * paths], self_us=[0, *raw])
    corrected, _ = correct(tree, costs=[Costs(kinds={"python": CallCost(0, 2000)})])
    assert corrected.total_us[0] == pytest.approx(10 * paths, rel=0.1)


@settings(derandomize=True, deadline=None)
@given(call_trees(), st.floats(0, 3000), st.floats(0, 3000), st.floats(0, 1))
def test_no_time_is_negative_and_none_grows(tree, caller_ns, callee_ns, least_share):
    costs = Costs(kinds={"python": CallCost(caller_ns, callee_ns, least_share)})
    corrected, overhead = correct(tree, [PYTHON] * FUNCTION_COUNT, [costs])
    assert (corrected.self_us >= 0).all()
    assert (corrected.self_us <= tree.self_us).all()
    assert corrected.self_us.sum() + overhead.probes_us >= tree.self_us.sum()
    assert (corrected.calls == tree.calls).all()


def test_a_line_whose_cost_was_overrated_does_not_take_its_functions_other_time():
    costs = Costs(kinds={"python": CallCost(0, 0), "python-line": CallCost(400, 600)})
    tree = tree_of([-1, 0, 0], [0, 1, 1], calls=[1, 100_000, 10], self_us=[900_000, 20_000, 500])
    function, overrated, slow = correct(tree, (PYTHON, LINE), [costs])[0].self_us.tolist()
    assert (function, overrated, slow) == (pytest.approx(900_000, rel=0.02), 0, pytest.approx(490, rel=0.02))
