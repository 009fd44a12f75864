import random

import numpy as np
import pytest

from collector.analysis.startup import split_startup
from collector.model.timeline import Event

MS = 1000


def split(events, calls):
    """Times in milliseconds: events as (kind, name, start, end), and calls as (start, end)."""
    events = [Event(0, kind, name, start * MS, (end - start) * MS) for kind, name, start, end in events]
    events.sort(key=lambda event: (event.start_us, -event.duration_us))
    return split_startup(events, np.array(calls, np.int64).reshape(-1, 2) * MS)


def test_a_pause_between_downloads_does_not_end_the_start():
    start = split(
        [("resource", "a.js", 0, 100), ("resource", "b.data", 1500, 5500)], [(100, 200), (5500, 6000)]
    )
    assert start.end_us == 6000 * MS
    assert start.phases_us == {
        "download": 4100 * MS,
        "compile": 0,
        "imports": 0,
        "app code": 600 * MS,
        "other": 1300 * MS,
    }
    (gap,) = start.gaps
    assert (gap.start_us, gap.duration_us, gap.after, gap.before) == (
        200 * MS,
        1300 * MS,
        "code",
        "download b.data",
    )


def test_the_wait_for_the_profiler_is_no_part_of_the_apps_start():
    loads = [("resource", "a.wasm", 0, 100), ("compile", "a.wasm", 100, 200), ("resource", "b", 100, 500)]
    start = split([*loads, ("probing", "a.wasm", 200, 15_000)], [(15_000, 15_300)])
    assert (start.duration_us, start.probing_us, start.gaps) == (800 * MS, 14_500 * MS, [])


LOADING = [("resource", "app.wasm", 0, 400), ("compile", "app.wasm", 400, 500)]


@pytest.mark.parametrize(
    ("events", "calls", "end"),
    [
        pytest.param([], [(500, 700), (3000, 4000)], 700, id="later work"),
        pytest.param([], [(2500, 2700)], 2700, id="a slow runtime's first call"),
        pytest.param([], [], 500, id="no calls"),
        pytest.param([("interaction", "click", 800, 810)], [(500, 9000)], 800, id="a main loop"),
        pytest.param(
            [("resource", "poll", t, t + 5) for t in (600, 5000, 9000)], [(500, 700)], 700, id="polling"
        ),
        pytest.param([("import", "late", 20_000, 21_000)], [(500, 700)], 700, id="a much later import"),
        pytest.param([], [(t, t + 50) for t in range(500, 9000, 150)], 850, id="an animation"),
        pytest.param([("interaction", "click", 200, 300)], [(500, 700)], 700, id="an impatient click"),
        pytest.param(
            [("interaction", "click", 900, 2000)], [(901, 2000)], 500, id="a click makes the first call"
        ),
        pytest.param(
            [("interaction", "click", 800, 2000), ("import", "lazy", 900, 1900)],
            [(500, 700), (801, 2000)],
            700,
            id="a click imports",
        ),
    ],
)
def test_where_it_ends(events, calls, end):
    assert split([*LOADING, *events], calls).end_us == end * MS


def test_an_import_is_not_charged_for_those_inside_it():
    imports = [
        ("app", 0, 100),
        ("numpy", 10, 70),
        ("numpy.linalg", 20, 50),
        ("json", 70, 90),
        ("csv", 100, 105),
    ]
    start = split([("import", *each) for each in imports], [(0, 105)])
    assert start.packages == [("numpy", 60 * MS), ("app", 20 * MS), ("json", 20 * MS), ("csv", 5 * MS)]
    assert [load.name for load in start.imports if not load.is_nested] == ["app", "csv"]


def test_each_moment_counts_once_under_the_first_phase_that_covers_it():
    phases = {"compile": "compile", "import": "imports", "call": "app code", "resource": "download"}
    phases["probing"] = "probing"
    for seed in range(100):
        rng = random.Random(seed)
        starts = [rng.randrange(300) for _ in range(8)]
        things = [
            (rng.choice(list(phases)), str(n), at, at + rng.randrange(80)) for n, at in enumerate(starts)
        ]
        start = split(
            [one for one in things if one[0] != "call"], [one[2:] for one in things if one[0] == "call"]
        )
        expected = dict.fromkeys([*start.phases_us, "probing"], 0)
        for moment in range(start.end_us // MS):
            kinds = {kind for kind, _, begin, end in things if begin <= moment < end}
            expected[next((phases[kind] for kind in phases if kind in kinds), "other")] += MS
        assert {**start.phases_us, "probing": start.probing_us} == expected, seed
        assert sum(start.phases_us.values()) == start.duration_us
