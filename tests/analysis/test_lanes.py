import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.analysis.event_tracks import event_tracks
from collector.analysis.lanes import flame_lane, lane_of, timeline_lane
from collector.model.timeline import Event, Spans
from tests.support.random_trees import call_trees

examples = settings(deadline=None, max_examples=60)
times = st.integers(0, 2000)


@st.composite
def lanes(draw):
    bars = []
    for row in range(3):
        edges = sorted(draw(st.lists(times, max_size=30)))
        bars += [(row, start, end) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    return bars, lane_of(np.arange(len(bars)), *np.array(bars, np.int64).reshape(-1, 3).T)


@examples
@given(lanes(), times, st.integers(1, 2000), st.integers(1, 40))
def test_a_sample_has_every_bar_wider_than_a_pixel_and_at_most_one_per_pixel(made, start, length, pixels):
    bars, lane = made
    end = start + length
    sent = set(lane.bars(lane.sample(start, end, pixels, range(2))).node.tolist())
    inside = {n: min(b, end) - max(a, start) for n, (row, a, b) in enumerate(bars) if row < 2}
    assert {n for n, width in inside.items() if width > length / pixels} <= sent
    assert sent <= {n for n, width in inside.items() if width >= 0}
    assert len(sent) <= 2 * pixels
    assert sent or not any(width > 0 for width in inside.values())


@examples
@given(lanes(), times, st.integers(0, 2000))
def test_overlapping_finds_the_bars_within_a_range(made, start, length):
    bars, lane = made
    found = set(lane.bars(lane.overlapping(start, start + length)).node.tolist())
    assert {n for n, (_, a, b) in enumerate(bars) if a < start + length and b >= start} <= found
    assert found <= {n for n, (_, a, b) in enumerate(bars) if a <= start + length and b >= start}


@examples
@given(call_trees())
def test_a_flame_graph_nests_children_within_their_parent_with_the_widest_first(tree):
    lane = flame_lane(tree, tree.total_us)
    bars = lane.bars(np.arange(len(lane)))
    place = dict(zip(bars.node.tolist(), zip(bars.start, bars.end, strict=True), strict=True))
    place[-1] = (0, tree.self_us.sum())
    for parent, (start, end) in place.items():
        children = sorted(place[child] for child in np.flatnonzero(tree.parent == parent))
        widths = [right - left for left, right in children]
        assert widths == sorted(widths, reverse=True)
        assert [left for left, _ in children] == (start + np.cumsum([0, *widths])[:-1]).tolist()
        assert end - start - sum(widths) == (tree.self_us[parent] if parent >= 0 else 0)


def test_a_call_of_hours_keeps_its_length_beside_short_ones():
    hours = 3 * 3600 * 10**6
    chunks = [Spans(0, *np.array([[1], [1], [5], [9]])), Spans(0, *np.array([[0], [0], [2], [hours]]))]
    bars = timeline_lane(chunks).bars(np.arange(2))
    assert (bars.start.tolist(), bars.end.tolist()) == ([2, 5], [hours, 9])


def test_events_that_overlap_get_rows_of_their_own():
    loads = [
        Event(0, "resource", "", start, length) for start, length in ((0, 10), (2, 20), (12, 5), (13, 1))
    ]
    (track,) = event_tracks([*loads, Event(0, "memory", "", 20, 0, {"bytes": 1})])
    bars = track.lane.bars(np.arange(4))
    assert dict(zip(bars.node, bars.row, strict=True)) == {0: 0, 1: 1, 2: 0, 3: 2}
