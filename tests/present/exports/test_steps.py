from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.model.timeline import Spans
from collector.present.exports import timeline
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.steps import calls_of, steps_of

# Each move enters a call or leaves one, after a pause that is often zero.
moves = st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0, 0, 1, 5])), max_size=80)


def play(script):
    """The steps that happen, and each call as it is stored. Every call has a function of its own."""
    steps, stored, stack, now = [], [], [], 0
    for enters, pause in [*script, *[(False, 1)] * len(script)]:
        now += pause
        if enters:
            stack.append((len(steps), now))
            steps.append((True, len(steps), now))
        elif stack:
            function, start = stack.pop()
            steps.append((False, function, now))
            stored.append((function, len(stack), start, now))
    return steps, stored


def timeline_of(stored, chunk_size):
    rows = np.array(stored, np.int64).reshape(-1, 4)
    chunks = [Spans(0, *rows[start : start + chunk_size].T) for start in range(0, len(rows), chunk_size)]
    detail = SimpleNamespace(spans=lambda _thread, _within: chunks)
    profile = SimpleNamespace(tree=SimpleNamespace(function=np.arange(1000)), detail=detail)
    return timeline.Timeline(profile, ExportOptions())


def rows_of(batches):
    columns = ([column.tolist() for column in vars(batch).values()] for batch in batches)
    return [row for batch in columns for row in zip(*batch, strict=True)]


def own_times(steps):
    own, stack, before = {}, [], 0
    for enters, function, now in steps:
        if stack:
            own[stack[-1]] += now - before
        before = now
        if enters:
            own[function] = 0
            stack.append(function)
        else:
            assert stack.pop() == function
    assert not stack
    return own


@settings(derandomize=True, deadline=None, max_examples=300)
@given(moves, st.integers(1, 20), st.integers(1, 20))
def test_the_order_of_events_comes_back_wherever_the_batches_end(script, chunk_size, batch_size):
    steps, stored = play(script)
    with patch.object(timeline, "BATCH_CALLS", batch_size):
        assert rows_of(steps_of(timeline_of(stored, chunk_size), 0)) == steps
        calls = rows_of(calls_of(timeline_of(stored, chunk_size), 0))
    own = own_times(steps)
    assert calls == [(function, start, end, own[function]) for function, _, start, end in stored]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(moves, st.sets(st.integers(0, 40)), st.integers(1, 20))
def test_calls_keep_their_times_and_nest_when_others_were_dropped(script, dropped, batch_size):
    steps, stored = play(script)
    kept = [call for place, call in enumerate(stored) if place not in dropped]
    with patch.object(timeline, "BATCH_CALLS", batch_size):
        found = rows_of(steps_of(timeline_of(kept, 7), 0))
        calls = rows_of(calls_of(timeline_of(kept, 7), 0))
    functions = {function for function, *_ in kept}
    expected = [step for step in steps if step[1] in functions]
    assert sorted(found) == sorted(expected)
    assert own_times(found) == own_times(expected) == {function: own for function, _, _, own in calls}
