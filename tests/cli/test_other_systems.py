"""What differs on Windows and macOS, as far as it can be shown anywhere."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from collector.browser.chromium import installed_browsers
from collector.store.schema import file_uri
from tests.support.command import COLLECTOR, ROOT
from tests.support.recording import write_app

SAMPLE = ROOT / "tests/store/samples/version-2.wprof"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_survives_a_narrow_pipe(tmp_path, encoding):
    store = write_app(tmp_path / "表", {"run.wprof": SAMPLE.read_bytes()})
    environment = {**os.environ, "PYTHONIOENCODING": encoding, "WASMSCOPE_STORE": str(store)}

    def output(*arguments):
        result = subprocess.run([*COLLECTOR, *arguments], capture_output=True, env=environment)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert b"`- " in output("report", "latest", "--all")
    assert b"calls" in output("compare", "latest", "latest", "--format", "markdown").lower()
    assert b"run.wprof" in output("rm", "latest")


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("HOME", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(tmp_path, monkeypatch, variable, program):
    monkeypatch.setenv(variable, str(write_app(tmp_path, {program: ""})))
    assert tmp_path / program in installed_browsers()


def test_sqlite_gets_a_uri_without_a_host(tmp_path):
    assert file_uri(PureWindowsPath(r"\\server\share\a b.wprof")) == "file:////server/share/a%20b.wprof"
    assert file_uri(PureWindowsPath(r"C:\a.wprof")) == "file:///C:/a.wprof"
    path = Path(tmp_path, "100% #1?表.db")
    with closing(sqlite3.connect(file_uri(path), uri=True)) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert path.is_file()
