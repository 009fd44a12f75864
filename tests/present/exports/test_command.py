import gzip
import json
import os
import resource
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace

from collector.base.atomic import write_atomically
from collector.errors import CollectorError
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.registry import EXPORTERS, export_stream
from collector.store.reader import open_profile
from tests.present.exports.cases import AWKWARD_NAMES, export, write_case
from tests.support.command import collector
from tests.support.synthetic import write_profile


@pytest.fixture
def folder(tmp_path):
    """It holds one earlier export."""
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "kept").write_text("earlier")
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def damage(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_it_writes_a_file_or_standard_output(case_path, tmp_path):
    arguments = (
        "export",
        case_path("plain"),
        "--format",
        "collapsed",
        "--metric",
        "calls",
        "--section",
        "sort <all>",
    )
    printed = collector(*arguments)
    assert printed.stdout.splitlines()[:2] == ["app.main 1", "app.main;app.grid.sort 1"]
    assert printed.stderr == ""
    assert collector(*arguments, "-o", tmp_path / "out.txt").stdout == ""
    assert (tmp_path / "out.txt").read_text() == printed.stdout


@pytest.mark.parametrize("name", ["kept", "new"])
def test_a_profile_found_damaged_midway_changes_nothing(tmp_path, folder, name):
    profile = write_case("threads", tmp_path)
    damage(profile, "UPDATE spans SET data = x'00' WHERE thread = 2")
    assert (
        "damaged" in collector("export", profile, "--format", "marks", "-o", folder / name, expect=1).stderr
    )
    assert contents(folder) == {"kept": "earlier"}


def test_running_out_of_space_changes_nothing(case_path, folder):
    result = collector(
        *("export", case_path("deep"), "--format", "marks", "-o", folder / "kept"),
        expect=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert "Cannot write" in result.stderr
    assert contents(folder) == {"kept": "earlier"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped_changes_nothing(folder, number):
    script = f"""
import pathlib, signal
from collector.base.atomic import write_atomically
signal.signal(signal.SIGINT, signal.default_int_handler)
def pieces():
    yield b"half"
    signal.raise_signal({number.value})
    yield b"rest"
write_atomically(pathlib.Path("kept"), pieces())
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True)
    assert result.returncode in (-number, 128 + number), result.stderr
    assert contents(folder) == {"kept": "earlier"}


def test_links_permissions_and_pipes_stay_what_they_are(folder):
    (folder / "kept").chmod(0o600)
    (folder / "link").symlink_to("kept")
    write_atomically(folder / "link", [b"a", b"b"])
    assert (folder / "link").is_symlink()
    assert ((folder / "kept").read_text(), stat.S_IMODE((folder / "kept").stat().st_mode)) == ("ab", 0o600)
    os.mkfifo(folder / "pipe")
    with os.fdopen(os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_atomically(folder / "pipe", [b"through"])
        assert pipe.read() == b"through"


@pytest.mark.parametrize("system", ["usual", "short writes", "no writev"])
def test_thousands_of_pieces_are_written_whole_and_in_order(tmp_path, monkeypatch, system):
    pieces, write = [b"%d," % number for number in range(5000)], os.write
    if system == "short writes":
        monkeypatch.setattr(os, "writev", lambda file, batch: write(file, b"".join(batch)[:7]))
        monkeypatch.setattr(os, "write", lambda file, data: write(file, data[:100]))
    elif system == "no writev":
        monkeypatch.delattr(os, "writev")
    size = write_atomically(tmp_path / "out", pieces)
    assert ((tmp_path / "out").read_bytes(), size) == (b"".join(pieces), sum(map(len, pieces)))


def test_it_never_overwrites_its_profile(tmp_path):
    profile = write_case("plain", tmp_path).rename(tmp_path / "profile")
    assert (
        "Choose another" in collector("export", profile, "--format", "pprof", "-o", profile, expect=2).stderr
    )
    assert len(open_profile(profile).functions) == 5


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--format", "pprof", "--share", "50%"), 2, "It is for: hot-functions"),
        (("--format", "hot-functions", "--share", "0.5"), 2, "such as 10%"),
        (("--format", "hot-functions", "--share", "101%"), 2, "at most 100%"),
        (("--format", "pprof", "-o", "missing/out"), 1, "its folder exists"),
    ],
)
def test_bad_arguments_get_a_remedy(case_path, tmp_path, arguments, status, message):
    assert message in collector("export", case_path("plain"), *arguments, expect=status, cwd=tmp_path).stderr


def test_it_says_what_the_export_lacks(tmp_path):
    profile = write_case("incomplete", tmp_path)
    damage(profile, "DELETE FROM spans")
    warnings = collector("export", profile, "--format", "devtools").stderr
    assert "incomplete" in warnings
    assert "holds 2 of the profile's 4 calls" in warnings


@pytest.mark.parametrize("name", [name for name in EXPORTERS if "section" in EXPORTERS[name].options])
def test_an_unknown_section_is_refused_before_the_first_byte(case_path, name):
    with pytest.raises(CollectorError, match="It has: 'sort <all>'"):
        export_stream(open_profile(case_path("plain")), name, ExportOptions(section="sort"))


@pytest.mark.parametrize("threads", [{}, {"main": []}])
def test_a_profile_without_calls_exports(tmp_path, threads):
    profile = write_profile(tmp_path / "empty.wprof", threads)
    for name in ("marks", "devtools", "speedscope"):
        assert json.loads(export(profile, name).read_text())
    assert export(profile, "collapsed").read_text() == ""
    assert export(profile, "hot-functions").read_text().count("\n") == 1
    assert b"microseconds" in gzip.decompress(export(profile, "pprof").read_bytes())
    assert Trace.FromString(export(profile, "perfetto").read_bytes()).packet


def test_perfettos_own_schema_decodes_the_trace(case_path):
    packets = Trace.FromString(export(case_path("names"), "perfetto").read_bytes()).packet
    names = {name.iid: name.name for packet in packets for name in packet.interned_data.event_names}
    begun = [packet for packet in packets if packet.track_event.type == packet.track_event.TYPE_SLICE_BEGIN]
    found = [(names[packet.track_event.name_iid], packet.timestamp) for packet in begun]
    assert found == [(name, 100_000 * n) for n, name in enumerate(["app.main", *AWKWARD_NAMES])]
