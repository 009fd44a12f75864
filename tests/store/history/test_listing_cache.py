import json

import pytest

from collector.store.folder import Store
from collector.store.history import listing_cache, runs
from collector.store.history.removal import delete_profile
from collector.store.labels import set_label
from tests.support.synthetic import Call, write_profile


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Three profiles, listed until their summaries and the cache are written."""
    monkeypatch.setattr(listing_cache, "LEAST_PROFILES", 2)
    monkeypatch.setattr(listing_cache, "SETTLING_NS", 0)
    store = Store(tmp_path)
    for name in "abc":
        write_profile(store.path_for(name), {"main": [Call("app.main", 0, 100)]}, label=f"label {name}")
    labels(store), labels(store)
    return store


@pytest.fixture
def cache(store):
    return store.folder / listing_cache.FILE_NAME


def labels(store):
    return sorted(run.info.label for run in runs.read_history(store)[0])


def test_a_listing_opens_only_the_files_that_changed(store, monkeypatch):
    opened, read_meta = [], runs.read_meta
    monkeypatch.setattr(runs, "read_meta", lambda path: opened.append(path.stem) or read_meta(path))
    set_label(store.path_for("b"), "renamed " * 1000)
    assert (labels(store), opened) == (["label a", "label c", "renamed " * 1000], ["b"])


def test_a_file_that_was_cut_off_since_is_named(store):
    store.path_for("a").write_bytes(b"")
    found, (error,) = runs.read_history(store)
    assert (len(found), "a.wprof is empty" in str(error)) == (2, True)


def test_a_fresh_file_is_not_cached_as_it_may_change_within_one_tick(store, cache, monkeypatch):
    monkeypatch.setattr(listing_cache, "SETTLING_NS", 10**15)
    labels(store)
    assert not cache.exists()


def test_nothing_of_a_deleted_profile_stays(store, cache):
    assert "label a" in cache.read_text()
    delete_profile(store.path_for("a"))
    assert not cache.exists()
    labels(store)
    assert ("label a" in cache.read_text(), "label b" in cache.read_text()) == (False, True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:50],
        lambda _: "[]",
        lambda _: "[" * 100_000,
        lambda text: json.dumps(dict.fromkeys(json.loads(text), 7)),
        lambda text: text.replace('"warnings"', '"gone"'),
    ],
)
def test_a_damaged_cache_is_made_again(store, cache, damage):
    whole = cache.read_text()
    cache.write_text(damage(whole))
    assert labels(store) == ["label a", "label b", "label c"]
    assert cache.read_text() == whole


def test_a_link_in_its_place_is_not_written_through(store, cache, tmp_path):
    other = tmp_path / "notes.txt"
    other.write_text("mine")
    cache.unlink()
    cache.symlink_to(other)
    assert (len(labels(store)), other.read_text(), cache.is_symlink()) == (3, "mine", False)
