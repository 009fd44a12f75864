import cProfile
import io
import pstats

import pytest

from collector.errors import CollectorError
from collector.model.profile import Function
from tests.present.exports.cases import export, reported, tally
from tests.support.synthetic import Call, write_profile


def read_stats(profile):
    return pstats.Stats(str(export(profile, "pstats")), stream=io.StringIO())


def test_pstats_reports_the_same_totals(case):
    stats = read_stats(case)
    rows = (
        (name, calls, round(own * 1e6), round(total * 1e6))
        for (_, _, name), (_, calls, own, total, _) in stats.stats.items()
    )
    assert tally(rows) == reported(case, "calls", "self", "total")
    stats.sort_stats("cumulative").print_stats().print_callers().print_callees()
    assert f"{stats.total_calls} function calls" in stats.stream.getvalue()


def test_recursion_and_callers_are_counted_as_cprofile_counts_them(tmp_path):
    def even(n):
        return Call("even", 0, 0, [odd(n - 1), even(n - 2)] if n > 1 else [])

    def odd(n):
        return Call("odd", 0, 0, [even(n - 1)] if n else [])

    def counts(stats):
        return {
            name: (outermost, calls, {caller[2]: edge[:2] for caller, edge in callers.items()})
            for (_, _, name), (outermost, calls, _, _, callers) in stats.stats.items()
            if name in ("even", "odd")
        }

    with cProfile.Profile() as profiler:
        call = even(7)
    ours = read_stats(write_profile(tmp_path / "p.wprof", {"main": [call]}))
    assert counts(ours) == counts(pstats.Stats(profiler))


def test_functions_with_one_name_and_place_are_added_up(tmp_path):
    first, second = (Function("helper", "wasm", "a.wasm", index=index) for index in (1, 2))
    path = write_profile(tmp_path / "p.wprof", {"main": [Call(first, 0, 1000, [Call(second, 0, 400)])]})
    assert read_stats(path).stats["a.wasm", 0, "helper"][:4] == (1, 2, 0.001, 0.001)


def test_a_profile_without_calls_is_refused(tmp_path):
    with pytest.raises(CollectorError, match="no calls"):
        export(write_profile(tmp_path / "p.wprof", {"main": []}), "pstats")
