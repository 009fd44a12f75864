import json
import time

import pytest
from click.testing import CliRunner

from collector.cli.main import main
from collector.store.folder import Store
from tests.support.command import collector
from tests.support.synthetic import Call, write_profile

DAY = 86_400
ALL = {"a1", "a2", "a3", "a4", "b1", "live", "broken"}


@pytest.fixture(autouse=True)
def store(private_store):
    store = Store()

    def add(name, days_old, calls, **info):
        top = Call("app.main", 0, 500, [Call("app.step", 0, 0)] * (calls - 1))
        write_profile(
            store.path_for(name),
            {"main": [top]},
            duration_us=2000,
            started_at=time.time() - days_old * DAY,
            **info,
        )

    for number, calls in enumerate([10, 10, 10, 1200], 1):
        add(f"a{number}", 50 - 10 * number, calls, label="a", commit=f"{number}" * 40)
    add("b1", 90, 30, label="b\x1b[31m\n", url="https://example.com/b")
    add("live", 100, 5, complete=False, end_reason="")
    store.path_for("broken").write_text(
        "not a database, but long enough to be taken for the start of one " * 9
    )
    return store


def run(*arguments, expect=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def deleted(store):
    return sorted(ALL - {path.stem for path in store.paths()})


def test_the_table_shows_the_figures_and_names_the_unreadable_file():
    result = collector("list")
    _, newest, *rest = result.stdout.splitlines()
    name, _, _, *cells = newest.split()
    assert (name, " ".join(cells[:9])) == ("a4", "a 4444444 2.0 ms 1,200 25% - 500 µs")
    assert newest.endswith("http://localhost/      ! calls ×120.0")
    assert len(rest) == 5
    assert "b\\x1b[31m\\n" in rest[3]
    assert "broken.wprof" in result.stderr


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", "a4 a3 a2 a1 b1 live"),
        ("--label a --reverse", "a1 a2 a3 a4"),
        ("--url example.com", "b1"),
        ("--commit 222", "a2"),
        ("--since 25d", "a4 a3"),
        ("--flagged", "a4"),
        ("--state complete --sort calls --limit 2", "a4 b1"),
        ("--label none", ""),
    ],
)
def test_filters_and_orders(options, ids):
    listed = json.loads(run("list", "--format", "json", *options.split()).stdout)
    assert [profile["id"] for profile in listed] == ids.split()


def test_an_empty_store_says_how_to_fill_it(tmp_path):
    assert "collector record" in run("list", "--store", tmp_path / "none").stderr
    assert not (tmp_path / "none").exists()


def test_rm_takes_ids_prefixes_files_and_latest(store):
    run("rm", "a1", "b1", "latest", store.path_for("a2"), "a1")
    assert deleted(store) == ["a1", "a2", "a4", "b1"]


@pytest.mark.parametrize(
    ("other", "message"),
    [("a", "several"), ("zz", "neither"), ("", "neither"), ("live", "--force"), ("broken", "--force")],
)
def test_rm_deletes_nothing_if_it_refuses_one(store, other, message):
    assert message in run("rm", "a1", other, expect=1).stderr
    assert deleted(store) == []


def test_force_deletes_unfinished_and_broken_profiles_but_no_other_file(store, tmp_path):
    run("rm", "--force", "live", "broken")
    assert deleted(store) == ["broken", "live"]
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a profile" in run("rm", "--force", tmp_path / "notes.txt", expect=1).stderr
    assert (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--older-than 25d", "a1 a2 b1"),
        ("--keep 1", "a1 a2 a3"),
        ("--keep 0", "a1 a2 a3 a4 b1"),
        ("--keep 3 --older-than 1s", "a1"),
        ("--keep 1 --older-than 35d", "a1"),
        ("--older-than 25d --label a", "a1 a2"),
        ("--max-size 1GB", ""),
        ("--max-size 1B --keep 2", "a1 a2"),
        ("--keep 0 --dry-run", ""),
    ],
)
def test_prune(store, options, ids):
    run("prune", *options.split())
    assert deleted(store) == ids.split()


def test_prune_deletes_the_oldest_until_the_rest_fit(store):
    sizes = [profile["size_bytes"] for profile in json.loads(run("list", "--format", "json").stdout)]
    result = run("prune", "--max-size", f"{sum(sizes) - sizes[4] - 1}B")
    assert deleted(store) == ["a1", "b1"]
    assert "live stays" in result.stderr


@pytest.mark.parametrize(
    "options",
    [(), ("--older-than", "30"), ("--max-size", "2"), ("--keep", "-1"), ("--keep", "0", "--url", "")],
)
def test_prune_deletes_nothing_unless_clearly_asked(store, options):
    run("prune", *options, expect=2)
    assert deleted(store) == []
