from itertools import pairwise

import pytest

from collector.analysis.retiming import retime
from collector.store.reader import open_profile
from tests.support.synthetic import Call, write_profile


def call(name, start, end, *children):
    return Call(f"app.{name}", start, end, list(children))


def first_pass():
    """`tiny` is muted in the second. `leaf` is called by it, and directly."""
    tiny = call("tiny", 100, 700, call("leaf", 100, 200))
    return [call("main", 0, 1000, tiny, call("leaf", 700, 1000)), call("tiny", 2000, 2050)]


@pytest.fixture
def retimed(tmp_path):
    def run(second_calls):
        first = open_profile(write_profile(tmp_path / "first.wprof", {"main": first_pass()}))
        second = open_profile(write_profile(tmp_path / "second.wprof", {"worker": second_calls}))
        result = retime(first, second, lambda function: function.name == "app.tiny")
        names = [function.name.removeprefix("app.") for function in first.functions]
        paths = [" ".join(names[f] for f in first.tree.function[first.tree.path(n)]) for n in range(5)]
        return dict(zip(paths, result.self_us.tolist(), strict=True)), result

    return run


def leaves(*times):
    return [call("leaf", start, end) for start, end in pairwise(times)]


def test_a_paths_time_is_divided_among_the_paths_that_it_stands_for(retimed):
    times, result = retimed([call("main", 0, 500, *leaves(300, 400, 500))])
    assert times == {"main": 50, "main tiny": 250, "main tiny leaf": 50, "main leaf": 150, "tiny": 50}
    assert (result.differing_share, result.differing) == (0, [])


def test_a_path_that_was_called_more_often_is_scaled_and_named(retimed):
    times, result = retimed([call("main", 0, 700, *leaves(300, 400, 500, 600, 700))])
    assert (times["main tiny leaf"], times["main leaf"]) == (50, 150)
    assert (result.differing_share, [each.name for each in result.differing]) == (0.4, ["app.leaf"])


def test_a_path_that_the_second_pass_lacks_keeps_its_time(retimed):
    times, result = retimed([call("main", 0, 300), call("other", 300, 400)])
    assert (times["main tiny leaf"], times["main leaf"]) == (100, 300)
    assert [each.name for each in result.differing] == ["app.leaf", "app.other"]


@pytest.mark.parametrize("own", [100, 5000])
def test_other_work_in_muted_functions_shows_in_its_time(retimed, own):
    _, result = retimed([call("main", 0, own + 400, *leaves(own, own + 200, own + 400))])
    assert [each.name for each in result.differing] == ["app.main"]
