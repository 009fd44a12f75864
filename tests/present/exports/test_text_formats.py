import csv

import pytest

from tests.present.exports.cases import export, reported, tally


def unescape(text):
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape")


def read_collapsed(profile, **options):
    lines = (
        line.rpartition(" ") for line in export(profile, "collapsed", **options).read_text().splitlines()
    )
    return [([unescape(frame) for frame in stack.split(";")], int(weight)) for stack, _, weight in lines]


def read_hot(profile, **options):
    lines = export(profile, "hot-functions", **options).read_text().splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize(("metric", "column"), [("time", "self"), ("calls", "calls")])
def test_collapsed_stacks_add_up_to_the_report(case, metric, column):
    stacks = read_collapsed(case, metric=metric)
    assert tally((frames[-1], weight) for frames, weight in stacks) == reported(case, column)


def test_collapsed_stacks_begin_at_the_root_and_name_one_of_several_threads(case_path):
    assert (["app.main", "app.grid.sort", "memcpy"], 1250) in read_collapsed(case_path("plain"))
    assert (["[worker]", "app.work", "app.shared"], 1000) in read_collapsed(case_path("threads"))


def test_all_hot_functions_add_up_to_the_report(case):
    rows = ((unescape(row["name"]), round(float(row["self_ms"]) * 1000)) for row in read_hot(case, share=1))
    assert tally(rows) == reported(case, "self")


@pytest.mark.parametrize(("covered_us", "count"), [(1, 1), (1450, 1), (1451, 2), (2700, 2), (4900, 5)])
def test_hot_functions_are_the_fewest_that_cover_the_share(case_path, covered_us, count):
    by_own_time = ["app.grid.sort", "memcpy", "app.main", "app.load", "app.key"]
    assert [row["name"] for row in read_hot(case_path("plain"), share=covered_us / 4900)] == by_own_time[
        :count
    ]


def test_hot_functions_say_where_they_are(case_path):
    sort, native = read_hot(case_path("plain"), share=0.5)
    assert (sort["source"], sort["calls"], sort["share"]) == ("app/grid.py:12", "1", "0.2959")
    assert (native["module"], native["index"], native["cumulative_share"]) == ("core.wasm", "7", "0.5510")
