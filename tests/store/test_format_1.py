"""Real profiles of format 1. Beside each is the `report --format json` of the release that recorded it."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from collector.cli.main import main
from collector.model.notices import leaves_unprofiled
from collector.present.exports.registry import EXPORTERS
from collector.store import schema
from collector.store.folder import Store, profile_id_for
from collector.store.reader import open_profile
from tests.support import wire
from tests.support.recording import calls_by_thread, serve

SAMPLES = Path(__file__).with_name("samples")
each_sample = pytest.mark.parametrize(
    "name", ["version-1", "version-1-dotnet", "version-1-wasm", "version-1-workers"]
)


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def report(path):
    return json.loads(run("report", path, "--format", "json"))


def released_report(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())


def stored(name, profile_id="sample"):
    path = Store().path_for(profile_id)
    path.parent.mkdir(exist_ok=True)
    return shutil.copy(SAMPLES / f"{name}.wprof", path)


def version_of(path):
    with schema.connect(path) as connection:
        return schema.pragma(connection, "user_version")


def with_keys_of(released, value):
    """A release may add keys."""
    if isinstance(released, dict):
        return {key: with_keys_of(released[key], value[key]) for key in released}
    if isinstance(released, list):
        return [with_keys_of(*pair) for pair in zip(released, value, strict=True)]
    return value


@each_sample
def test_the_report_is_as_it_was(name):
    released = released_report(name)
    assert with_keys_of(released, report(stored(name))) == released


@each_sample
def test_it_lists_compares_and_exports_and_stays_as_it_is(tmp_path, name):
    path = stored(name)
    content = path.read_bytes()
    hottest = max(released_report(name)["functions"], key=lambda function: function["self_ms"])["name"]
    assert version_of(path) == 1
    assert "sample" in run("list")
    assert hottest in [function["name"] for function in report(path)["functions"]]
    today = shutil.copy(SAMPLES / f"version-{schema.FORMAT_VERSION}.wprof", tmp_path)
    assert hottest in run("compare", path, today, "--format", "json")
    for exporter in (key for key, one in EXPORTERS.items() if not one.runtime):
        run("export", path, "--format", exporter, "-o", tmp_path / exporter)
        assert (tmp_path / exporter).stat().st_size > 0
    counted = run("export", path, "--format", "collapsed", "--metric", "calls", "-o", "-").splitlines()
    calls = sum(function["calls"] for function in released_report(name)["functions"])
    assert sum(int(line.rpartition(" ")[2]) for line in counted) == calls
    assert path.read_bytes() == content


def test_symbolize_upgrades_the_file_and_drops_the_outdated_warning(tmp_path):
    path, symbols = stored("version-1-wasm"), tmp_path / "count.wasm.symbols"
    content, released = path.read_bytes(), released_report("version-1-wasm")
    assert [notice.code for notice in open_profile(path).info.warnings] == ["symbols-mismatch"]
    symbols.write_text("0:run\n1:count_down\n")
    run("symbolize", path, "--symbols", symbols, "-o", tmp_path / "copy.wprof")
    assert path.read_bytes() == content
    run("symbolize", path, "--symbols", symbols)
    for named in (path, tmp_path / "copy.wprof"):
        after = report(named)
        assert version_of(named) == schema.FORMAT_VERSION
        assert {each["name"]: each["calls"] for each in after["functions"]} == {"run": 1, "count_down": 8}
        assert with_keys_of(released["nodes"], after["nodes"]) == released["nodes"]
        assert after["profile"]["warnings"] == []


def test_a_resumed_recording_upgrades_the_file_and_adds_to_it():
    path = stored("version-1-workers", profile_id_for("secret"))
    with serve() as served, wire.client(served) as page:
        assert page.greet(name="late", isPage=False)["type"] == "welcome"
        page.send(wire.RUNTIME, wire.function(1, "fib"), wire.time_slice([(-1, 1)], [(0, 3, 0, 50)]))
        while page.reply("saved")["seq"] < page.seq:
            pass
    profile = open_profile(path)
    assert version_of(path) == schema.FORMAT_VERSION
    assert calls_by_thread(profile, "fib") == {"main": 15, "worker fib-8": 67, "worker fib-9": 109, "late": 3}
    assert sum(len(spans) for thread in range(3) for spans in profile.detail.spans(thread)) == 15 + 67 + 109


def test_a_warning_still_says_that_a_runtime_is_unprofiled():
    path = stored("version-1-wasm")
    warnings = [{"code": code, "message": code} for code in ("dotnet-unsupported", "dotnet-aot")]
    with schema.connect(path) as connection, connection:
        update = "UPDATE meta SET value = json_set(value, '$.warnings', json(?)) WHERE key = 'info'"
        connection.execute(update, (json.dumps(warnings),))
    assert list(map(leaves_unprofiled, open_profile(path).info.warnings)) == [True, False]
