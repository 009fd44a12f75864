import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from collector.analysis.time_range import range_tree
from collector.model.counters import Counts
from collector.model.profile import Function, ProfileInfo, Thread
from collector.model.timeline import Spans
from collector.store.reader import open_profile
from collector.store.writer import ProfileWriter
from tests.support.synthetic import Call, write_profile

SHORTEST_US = 20


class WithoutShortCalls:
    """The timeline as a recording with a --min-duration has it."""

    def __init__(self, detail):
        self._detail = detail

    def __getattr__(self, name):
        return getattr(self._detail, name)

    def spans(self, thread, within=None):
        for one in self._detail.spans(thread, within):
            long = one.end_us - one.start_us >= SHORTEST_US
            yield Spans(thread, one.node[long], one.depth[long], one.start_us[long], one.end_us[long])


def recorded(path, threads):
    profile = open_profile(write_profile(path, threads))
    return replace(profile, detail=WithoutShortCalls(profile.detail))


def by_name(profile, tree, column):
    sums = Counter()
    for function, value in zip(tree.function, getattr(tree, column).tolist(), strict=True):
        sums[profile.functions[function].name] += value
    return +sums


def click(start):
    return Call("click", start, start + 1000, [Call("key", t, t + 5) for t in range(start, start + 1000, 10)])


def test_a_drag_across_a_click_counts_its_short_calls(tmp_path):
    profile = recorded(tmp_path / "a.wprof", {"main": [click(0), click(5000), click(9000)]})
    found = range_tree(profile, (4000, 7000))
    assert (by_name(profile, found.tree, "calls"), found.is_lower_bound) == ({"click": 1, "key": 100}, False)
    half = range_tree(profile, (4000, 5500))
    assert (by_name(profile, half.tree, "self_us"), half.is_lower_bound) == ({"click": 500}, True)
    assert "lower bounds" in half.note


def test_a_call_that_lies_wholly_in_the_range_is_exact_inside_a_cut_slice(tmp_path):
    profile = recorded(tmp_path / "a.wprof", {"main": [Call("task", 0, 9000, [click(5000)])]})
    found = range_tree(profile, (4000, 7000))
    assert (by_name(profile, found.tree, "calls"), found.is_lower_bound) == ({"click": 1, "key": 100}, False)
    assert by_name(profile, found.tree, "self_us") == {"task": 2000, "click": 500, "key": 500}


def test_a_resumption_on_the_timeline_is_not_a_call(tmp_path):
    writer = ProfileWriter(tmp_path / "a.wprof")
    nodes, starts = np.zeros(4, np.int64), np.array([0, 100, 200, 300])
    writer.add_nodes(0, nodes[:1] - 1, nodes[:1])
    writer.add_slice(0, 0, 400, nodes[:1], Counts.of(calls=nodes[:1] + 1, resumes=nodes[:1] + 3))
    writer.add_spans(Spans(0, nodes, nodes, starts, starts + 50))
    writer.set_function(0, Function("generator", "python"))
    writer.set_thread(0, Thread("main", end_us=400))
    writer.set_info(ProfileInfo("a", duration_us=400))
    writer.commit()
    assert range_tree(open_profile(tmp_path / "a.wprof"), (90, 390)).tree.calls.tolist() == [0]


def random_calls(rng, start, end, depth=0):
    edges = sorted(rng.sample(range(start, end + 1), min(2 * rng.randint(0, 3), (end - start) // 2 * 2)))
    return [
        Call(
            rng.choice("abc"), begin, finish, random_calls(rng, begin, finish, depth + 1) if depth < 3 else []
        )
        for begin, finish in zip(edges[::2], edges[1::2], strict=True)
    ]


def flattened(calls):
    return [each for call in calls for each in (call, *flattened(call.children))]


@pytest.mark.parametrize("seed", range(6))
def test_counts_are_exact_or_said_to_be_lower_bounds(tmp_path, seed):
    rng = random.Random(seed)
    threads = {
        name: [*random_calls(rng, 0, 500), *random_calls(rng, 501, 1000)] for name in ("main", "worker")
    }
    calls = flattened([call for tops in threads.values() for call in tops])
    profile = recorded(tmp_path / "a.wprof", threads)
    everything = range_tree(profile, (0, 1000))
    assert (everything.tree, everything.is_lower_bound) == (profile.tree, False)
    for _ in range(10):
        start, end = sorted(rng.sample(range(1000), 2))
        found = range_tree(profile, (start, end))
        made = Counter(call.function for call in calls if start <= call.start_us < end)
        counted = by_name(profile, found.tree, "calls")
        assert counted <= made if found.is_lower_bound else counted == made, (start, end)
        assert found.tree.self_us.sum() <= len(threads) * (end - start) + len(found.tree)
