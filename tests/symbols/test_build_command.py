"""What needs no compiler. A real build is among the integration tests."""

import os
import zipfile

import pytest

from collector.errors import CollectorError
from collector.symbols.extension_build import build_wheels
from tests.support.command import collector
from tests.symbols.samples import STRIPPED


@pytest.fixture
def build_with(tmp_path):
    def build(script, expect):
        (tmp_path / "pyodide").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "pyodide").chmod(0o755)
        environment = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        return collector("build", expect=expect, env=environment, cwd=tmp_path)

    return build


def test_without_pyodide_build(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(CollectorError, match="Install the `build` extra"):
        build_wheels(tmp_path, [])


def test_without_a_build_environment(build_with):
    result = build_with("echo no route to the download >&2; exit 1", expect=1)
    assert "no route to the download" in result.stderr
    assert "pyodide xbuildenv install" in result.stderr


def test_a_failed_build(build_with):
    assert "failed with status 3" in build_with('[ "$1" = config ] || exit 3', expect=1).stderr


def test_a_project_that_strips_its_own_output(build_with, tmp_path):
    with zipfile.ZipFile(tmp_path / "app.whl", "w") as wheel:
        wheel.write(STRIPPED, "app/core.so")
    result = build_with('[ "$1" = config ] || { mkdir dist; cp app.whl dist; }', expect=1)
    assert "stripped app/core.so" in result.stderr
