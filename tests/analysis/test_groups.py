import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.analysis.groups import NO_GROUP, group_totals
from tests.support.random_trees import FUNCTION_COUNT, call_trees, path_of

# On both sides of the end of a word.
GROUPS = [0, 62, 63, 130]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(call_trees(), st.tuples(*[st.sampled_from([NO_GROUP, *GROUPS])] * FUNCTION_COUNT))
def test_a_groups_total_is_the_time_of_the_stacks_that_hold_it(tree, group_of):
    totals, _ = group_totals(tree, np.array(group_of), GROUPS[-1] + 1)
    stacks = [{group_of[function] for function in path_of(tree, node)} for node in range(len(tree))]
    for group in GROUPS:
        assert totals[group] == tree.self_us[[group in stack for stack in stacks]].sum()
