import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from collector.model.counters import Counts
from collector.model.timeline import Event
from collector.store.folder import Store
from collector.store.history.outliers import find_outliers
from collector.store.history.runs import read_history, read_run
from collector.store.history.summary import Summary
from collector.store.reader import read_info, read_meta
from collector.store.writer import ProfileWriter
from tests.support.synthetic import Call, write_profile

ONE_CALL = {"main": [Call("app.main", 0, 100)]}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_the_summary_figures(tmp_path):
    threads = {
        "main": [Call("app.click", 0, 100)],
        "worker": [Call("app.job", 0, 300, [Call("app.step", 0, 50)]), Call("app.job", 600, 700)],
    }
    events = [
        *(Event(0, "memory", "own", time, 0, {"bytes": size}) for time, size in ((0, 10), (5, 30))),
        *(Event(thread, "memory", "heap", 9, 0, {"bytes": 500, "shared": True}) for thread in (0, 1)),
        Event(1, "memory", "own", 9, 0, {"bytes": 4}),
    ]
    run = read_run(write_profile(tmp_path / "a.wprof", threads, events=events, duration_us=1000))
    assert (run.summary, run.busy_share) == (Summary(4, 400, 300, 534), 0.4)
    task = [Event(0, "long-task", "task", 0, 70_000)]
    assert read_run(write_profile(tmp_path / "b.wprof", ONE_CALL, events=task)).summary == Summary(
        1, 100, 70_000, None
    )


def test_a_summary_is_computed_once_and_a_new_label_still_shows(tmp_path):
    path = write_profile(tmp_path / "a.wprof", ONE_CALL)
    first = read_run(path)
    execute(path, "DELETE FROM slices")
    execute(path, """INSERT INTO meta VALUES ('label', '"renamed"')""")
    again = read_run(path)
    assert (again.summary, again.info.label) == (first.summary, "renamed")


@pytest.mark.parametrize("end_reason", ["", "disconnected"])
def test_a_profile_that_grows_never_shows_a_stale_summary(tmp_path, end_reason):
    path = write_profile(tmp_path / "a.wprof", ONE_CALL, complete=False, end_reason=end_reason)
    assert read_run(path).summary.calls == 1
    assert ("summary" in read_meta(path)) == bool(end_reason)
    writer = ProfileWriter(path)
    writer.add_slice(0, 100, 200, np.array([0]), Counts.of(calls=np.array([5]), self_us=np.array([100])))
    writer.set_info(replace(read_info(path), duration_us=200))
    writer.commit()
    assert read_run(path).summary.calls == 6


def test_a_profile_that_never_ended_is_recording_until_it_falls_silent(tmp_path):
    path = write_profile(tmp_path / "a.wprof", ONE_CALL, complete=False, end_reason="")
    os.utime(path, (4e9, 4e9))
    assert read_run(path).state == "recording"
    os.utime(path, (0, 0))
    assert read_run(path).state == "unfinished"


@pytest.mark.parametrize(
    "change",
    [
        "json_set(value, '$.started_at', 'noon')",
        "json_set(value, '$.started_at', 1e300)",
        "json_set(value, '$.url', 5)",
        "json_remove(value, '$.warnings')",
        "'[]'",
    ],
)
def test_a_damaged_description_hides_no_other_profile(tmp_path, change):
    write_profile(tmp_path / "good.wprof", ONE_CALL)
    execute(write_profile(tmp_path / "bad.wprof", ONE_CALL), f"UPDATE meta SET value = {change}")
    runs, (error,) = read_history(Store(tmp_path))
    assert [run.id for run in runs] == ["good"]
    assert "bad.wprof" in str(error)


@pytest.mark.parametrize(
    ("earlier", "calls", "flags"),
    [
        ([1000, 1000, 1000], 1000, []),
        ([1000, 1000, 1000], 1100, []),
        ([1000, 1000, 1000], 1200, ["calls +20%"]),
        ([1000, 1000, 1000], 100, ["calls -90%"]),
        ([1000, 1000], 9000, []),
        ([1000, 1000, 90_000, 1000], 9000, ["calls ×9.0"]),
        ([500, 1000, 1500, 700, 1300], 2000, []),
        ([0, 0, 0], 50, ["calls up from 0"]),
        ([1000] * 100 + [5000] * 11, 5000, []),
    ],
)
def test_what_stands_out(earlier, calls, flags):
    usual = [Summary(count, 0, 0, None) for count in earlier]
    assert [str(outlier) for outlier in find_outliers(Summary(calls, 0, 0, 1 << 30), usual)] == flags


def test_only_earlier_complete_runs_of_the_same_url_and_label_are_the_yardstick(tmp_path):
    usual = {"url": "http://127.0.0.1:40001/", "label": "a"}
    odd = {
        "before": {**usual, "started_at": 1},
        "other-label": {**usual, "label": "b"},
        "other-url": {**usual, "url": "http://127.0.0.1:8000/"},
        "other-folder": {**usual, "options": {"target": "/elsewhere"}},
        "cut-short": {**usual, "complete": False, "end_reason": "timeout"},
        "slow": {**usual, "url": "http://127.0.0.1:51234/"},
    }
    for number in range(4):
        write_profile(tmp_path / f"{number}.wprof", ONE_CALL, started_at=10 + number, **usual)
    for name, info in odd.items():
        write_profile(
            tmp_path / f"{name}.wprof", {"main": [Call("f", 0, 90_000)]}, **{"started_at": 20, **info}
        )
    flagged = {
        run.id: [o.figure for o in run.outliers] for run in read_history(Store(tmp_path))[0] if run.outliers
    }
    assert flagged == {"slow": ["busy time", "longest task"]}
