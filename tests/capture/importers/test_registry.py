"""Files that are dropped on the home page."""

import json
import sqlite3
from contextlib import closing

import pytest
from flask import Flask

from collector.capture.importers import registry
from collector.capture.importers.importer import Importer
from collector.server.ui import Catalog, create_blueprint
from collector.store.folder import Store
from collector.store.history.summary import keep_summary
from collector.store.reader import open_profile
from tests.support.synthetic import Call, write_profile


def write_toy(file, path):
    write_profile(path, {"main": [Call(name, 0, 10) for name in json.load(file)["toy"]]})


@pytest.fixture
def with_toy(monkeypatch):
    toy = Importer("a toy profile", lambda head: head.startswith(b'{"toy"'), write_toy)
    monkeypatch.setattr(registry, "IMPORTERS", [*registry.IMPORTERS, toy])


def upload(content):
    app = Flask(__name__)
    app.register_blueprint(create_blueprint(Catalog.of_store(Store())))
    return app.test_client().post("/api/internal/profiles?name=dropped.bin", data=content)


def refusal(content):
    response = upload(content)
    assert response.status_code == 400
    assert list(Store().folder.iterdir()) == []
    return response.json["error"]


def test_a_profile_is_kept_as_it_is(tmp_path):
    recorded = write_profile(tmp_path / "run.wprof", {"main": [Call("app.f", 0, 10)]})
    # As the collector does when a recording ends.
    keep_summary(recorded)
    content = recorded.read_bytes()
    path = Store().path_for(upload(content).json["id"])
    assert (list(Store().folder.iterdir()), path.read_bytes()) == ([path], content)


def test_an_importer_needs_only_its_line_in_the_registry(with_toy):
    profile = open_profile(Store().path_for(upload(b'{"toy": ["app.play"]}').json["id"]))
    assert [function.name for function in profile.functions] == ["app.play"]


def test_refusals_name_a_new_importer(with_toy):
    assert "dropped.bin cannot be read as a toy profile (Expecting" in refusal(b'{"toy": [')
    assert "a wasmscope profile (.wprof) or a toy profile" in refusal(b"notes")


def test_a_file_that_is_no_profile_is_named_with_the_cause(tmp_path):
    whole = write_profile(tmp_path / "run.wprof", {"main": [Call("app.f", 0, 10)]}).read_bytes()
    with closing(sqlite3.connect(tmp_path / "songs")) as database:
        database.execute("CREATE TABLE songs (title)")
    assert refusal(b"").startswith("dropped.bin is empty")
    assert refusal(b'{"toy": []}').startswith("dropped.bin is damaged, cut off or not a profile")
    assert refusal(whole[: len(whole) // 2]).startswith("dropped.bin is damaged")
    assert refusal((tmp_path / "songs").read_bytes()).startswith("dropped.bin is not a wasmscope profile")
