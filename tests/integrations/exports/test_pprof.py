import os
import re

import pytest

from tests.present.exports.cases import AWKWARD_NAMES, export, reported, tally
from tests.support.pantry import write_pantry
from tests.support.toolchains import CACHE, conda, run

ROW = re.compile(r"^ *(\d+)(?:us|B)? +\S+% +\S+% +(\d+)(?:us|B)? +\S+%  ", re.MULTILINE)


@pytest.fixture(scope="module")
def pprof():
    go = conda("go-nocgo") / "bin" / "go"
    environment = {
        **os.environ,
        "GOCACHE": str(CACHE / "go-build"),
        "GOTOOLCHAIN": "local",
        "CGO_ENABLED": "0",
    }

    def read(profile, *options):
        report = export(profile, "pprof").with_suffix(".txt")
        run(go, "tool", "pprof", f"-output={report}", *options, export(profile, "pprof"), env=environment)
        return report.read_bytes().decode()

    return read


def top(pprof, profile, *options):
    """Rows of name, flat and cumulative. A name runs up to the next row, since it may hold a newline."""
    text = pprof(profile, "-top", "-nodefraction=0", "-nodecount=0", *options)
    _, *cells = ROW.split(text)
    return [(name[:-1], int(flat), int(cum)) for flat, cum, name in zip(*[iter(cells)] * 3, strict=True)]


def test_pprof_reports_the_same_totals(case, pprof):
    assert tally(top(pprof, case, "-unit=us")) == reported(case, "self", "total")
    calls = tally((name, flat) for name, flat, _ in top(pprof, case, "-sample_index=calls"))
    assert calls == reported(case, "calls")


def test_names_stay_whole(case_path, pprof):
    assert {name for name, _, _ in top(pprof, case_path("names"), "-unit=us")} == {"app.main", *AWKWARD_NAMES}


def test_files_lines_and_threads(case_path, pprof):
    assert ("app.grid.sort app/grid.py:12", 1450, 3000) in top(
        pprof, case_path("plain"), "-lines", "-unit=us"
    )
    worker = top(pprof, case_path("threads"), "-tagfocus=thread=worker", "-unit=us")
    assert worker == [("app.shared", 1000, 1000), ("app.work", 950, 1950)]


def test_lines_and_memory(tmp_path, pprof):
    pantry = write_pantry(tmp_path / "pantry.wprof")
    times = top(pprof, pantry, "-lines", "-unit=us")
    assert {
        ("app.add /home/app.py:3", 12_000, 360_000),
        ("app.price /home/app.py:10", 180_000, 180_000),
    } <= set(times)
    assert ("app.add", 72_000, 600_000) in top(pprof, pantry, "-unit=us")
    assert ("app.add", 6, 18) in top(pprof, pantry, "-sample_index=calls")
    live = top(pprof, pantry, "-lines", "-sample_index=live", "-unit=B")
    assert ("app.add /home/app.py:4", 12_000_000, 12_000_000) in live
    allocated = top(pprof, pantry, "-lines", "-sample_index=allocated", "-unit=B")
    assert ("app.add /home/app.py:3", 0, 60_000_000) in allocated
