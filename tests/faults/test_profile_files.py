"""Files that are not whole profiles of this version."""

import json
import os
import sqlite3
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command import collector
from tests.support.recording import serve
from tests.support.synthetic import Call, write_profile

EXPLANATIONS = {
    "empty": "is empty",
    "cut": "cut off",
    "text": "not a profile",
    "foreign": "not a wasmscope profile",
    "newer": "Upgrade wasmscope",
    "code": "holds SQL code",
}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


@pytest.fixture
def store():
    folder = Path(os.environ["WASMSCOPE_STORE"])
    folder.mkdir()
    write_profile(folder / "good.wprof", {"main": [Call("app.f", 0, 10)]})
    whole = (folder / "good.wprof").read_bytes()
    contents = {
        "empty": b"",
        "cut": whole[: len(whole) // 2],
        "text": b"notes" * 99,
        "newer": whole,
        "code": whole,
    }
    for name, content in contents.items():
        (folder / f"{name}.wprof").write_bytes(content)
    execute(folder / "foreign.wprof", "CREATE TABLE songs (title)")
    execute(folder / "newer.wprof", "PRAGMA user_version = 999")
    execute(
        folder / "code.wprof", "DROP TABLE meta; CREATE VIEW meta AS SELECT 1 AS key, randomblob(9) AS value"
    )
    return folder


@pytest.mark.parametrize("name", EXPLANATIONS)
def test_the_error_names_the_file_and_leaves_it_alone(store, name):
    path = store / f"{name}.wprof"
    content = path.read_bytes()
    message = collector("report", path, expect=1).stderr
    assert path.name in message
    assert EXPLANATIONS[name] in message
    assert path.read_bytes() == content


def test_the_other_profiles_are_still_listed(store):
    listed = collector("list")
    with serve() as served:
        answer = json.dumps(json.load(urllib.request.urlopen(f"{served.ui}api/profiles")))
    assert "good" in listed.stdout
    assert '"good"' in answer
    for name in EXPLANATIONS:
        assert f"{name}.wprof" in listed.stderr
        assert f"{name}.wprof" in answer
