"""Shares of time, against what the program measured for itself."""

import json
import re

import pytest

from tests.support.recording import PYODIDE, record, write_app

SPLIT = """
import json, time

def unit():
    total = 0
    for number in range(300):
        total += number * number

def tenth():
    for _ in range(100): unit()

def three_tenths():
    for _ in range(300): unit()

def six_tenths():
    for _ in range(600): unit()

spent = {"tenth": 0, "three_tenths": 0, "six_tenths": 0}
for _ in range(40):
    for name in spent:
        began = time.perf_counter()
        globals()[name]()
        spent[name] += time.perf_counter() - began
print("SPENT", json.dumps(spent))
"""


def shares(times):
    return [100 * time / sum(times) for time in times]


@pytest.mark.parametrize(("clock", "options"), [("shared", []), ("performance", ["--no-isolation"])])
def test_a_split_of_time_is_reported_within_three_points(tmp_path, clock, options):
    """A busy machine moves the program's stopwatch off 10/30/60. The report follows it, but for the delays
    that fell in the profiler's own work, which it takes out."""
    script = write_app(tmp_path, {"split.py": SPLIT}) / "split.py"
    report = record(script, tmp_path / "run.wprof", "--pyodide", PYODIDE, *options)
    spent = json.loads(re.search(r"SPENT (.*)", report.run.stderr)[1])
    reported = [report.figure(f"split.{name}", "total_ms") for name in spent]
    assert report.profile["clock"] == clock
    for share, *bounds in zip(shares(reported), shares(spent.values()), (10, 30, 60), strict=True):
        assert min(bounds) - 3 <= share <= max(bounds) + 3
    assert reported == sorted(reported)
