"""Other tools' samples, as profiles."""

import io
import json
import lzma

import pytest

from collector.capture.importers.registry import import_profile
from collector.errors import UsageError
from collector.present.exports.registry import EXPORTERS, export_stream
from collector.present.report.request import Layout, Request
from collector.present.report.views import VIEWS, report_blocks
from collector.store.reader import open_profile
from tests.capture.importers import fuzz
from tests.capture.importers.producers import SAVED_TIMES, SAVED_TRACE, dotnet_trace, node_profile
from tests.capture.importers.written import cpu_profile, small_trace
from tests.support.command import collector
from tests.support.recording import Report

CPU_PROFILE = json.dumps(cpu_profile()).encode()


@pytest.fixture
def imported(tmp_path):
    def run(content):
        import_profile(io.BytesIO(content), "other.bin", tmp_path / "out.wprof")
        return open_profile(tmp_path / "out.wprof")

    return run


def own_times(profile):
    tree = profile.tree
    paths = (
        " > ".join(profile.functions[n].name for n in tree.function[tree.path(node)])
        for node in range(len(tree))
    )
    return {path: time for path, time in zip(paths, tree.self_us.tolist(), strict=True) if time}


def check_shares(file, spent, prefix=""):
    collector("import", file, "-o", file.with_suffix(".wprof"))
    report = Report(file.with_suffix(".wprof"))
    seen = {name: report.figure(prefix + name, "total_ms") for name in spent}
    for name in spent:
        assert seen[name] / sum(seen.values()) == pytest.approx(spent[name] / sum(spent.values()), abs=0.05)
    assert sum(seen.values()) == pytest.approx(sum(spent.values()), rel=0.2)
    assert {(function["sampled"], function["calls"]) for function in report.functions} == {(True, 0)}
    return report


def test_nodes_own_profile_has_the_shares_that_the_program_timed(tmp_path):
    check_shares(*node_profile(tmp_path))


def test_so_has_a_saved_trace_of_dotnet(tmp_path):
    (file := tmp_path / "phases.nettrace").write_bytes(lzma.decompress(SAVED_TRACE.read_bytes()))
    report = check_shares(file, json.loads(SAVED_TIMES.read_text()), "Shop.Program.")
    assert {one["module"] for one in report.functions if one["name"].startswith("Shop.")} == {"Phases"}
    # The thread that only sleeps.
    assert not any("Sleep" in function["name"] for function in report.functions)
    assert "dropped" not in report.warnings


@pytest.mark.integration
def test_so_has_a_new_trace_of_dotnet(tmp_path):
    check_shares(*dotnet_trace(tmp_path, 300), "Shop.Program.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_cpu_profile_keeps_its_times_and_its_timeline(imported, encoding):
    profile = imported(json.dumps(cpu_profile(), indent=2, sort_keys=True).encode(encoding))
    assert own_times(profile) == {
        "main > <b>parse</b>": 2000,
        "main > <b>parse</b> > (garbage collector)": 1000,
        "main > wasm-function[4]": 1000,
    }
    assert profile.detail.unprofiled_us().tolist() == [1000]
    assert (profile.functions[0].file, profile.functions[0].line) == ("/app/mäin.js", 3)
    (spans,) = profile.detail.spans(0)
    bars = zip(spans.depth.tolist(), spans.start_us.tolist(), spans.end_us.tolist(), strict=True)
    assert list(bars) == [(2, 2000, 3000), (1, 0, 3000), (1, 3000, 4000), (0, 0, 4000)]


@pytest.mark.parametrize("pointer_bytes", [4, 8])
def test_a_trace_names_overloads_and_leaves_out_waits(imported, pointer_bytes):
    profile = imported(small_trace(pointer_bytes))
    assert own_times(profile) == {
        "Shop.Program.Main > Shop.Cache.Page.Load(int32)": 3000,
        "Shop.Program.Main > Shop.Cache.Page.Load(String)": 1000,
    }
    assert (profile.info.started_at, profile.info.warnings) == (1714564800, [])


def test_what_a_trace_lacks_is_said(imported):
    warnings = imported(small_trace(rundown=False, first_sequence=6)).info.warnings
    assert [notice.fields for notice in warnings] == [{"count": 5}, {"share": 1}]


@pytest.mark.parametrize("content", [CPU_PROFILE, small_trace()], ids=["cpuprofile", "nettrace"])
def test_every_view_and_export_works_and_says_that_it_is_sampled(imported, content):
    profile = imported(content)
    for view in VIEWS:
        assert list(report_blocks(Request.of(profile, Layout(view))))
    # The others are compressed, or are of exact calls only.
    for name in EXPORTERS.keys() - {"pprof", "aotprofile"}:
        assert b"sampled" in b"".join(export_stream(profile, name)), name


def test_a_comparison_gates_on_time_and_never_on_calls(tmp_path):
    slower = {**cpu_profile(), "timeDeltas": [0, 90_000, *[1000] * 5], "endTime": 5_096_000}
    files = [tmp_path / "base.wprof", tmp_path / "new.wprof"]
    for document, file in zip((cpu_profile(), slower), files, strict=True):
        import_profile(io.BytesIO(json.dumps(document).encode()), "run.cpuprofile", file)
    by_time = collector("compare", *files, "--metric", "time", "--fail-over", "10%", expect=1).stdout
    assert "<b>parse</b> (sampled)" in by_time and "Calls: unknown" in by_time
    assert "calls are unknown" in collector("compare", *files, "--fail-over", "10%", expect=1).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CPU_PROFILE[:300], "cut off"),
        (CPU_PROFILE[: CPU_PROFILE.index(b"}") + 1], "cut off"),
        (small_trace()[:-1], "cut off"),
        (small_trace()[:500], "cut off"),
        (b"Nettrace\0\0\0\0\6\0\0\0\0\0\0\0", "format 6"),
        (b'{"traceEvents": []}', "not a profile"),
        (json.dumps({**cpu_profile(), "samples": [4] * 7}).encode(), "no sample of running code"),
        (json.dumps({**cpu_profile(), "samples": [99] * 7}).encode(), "a node that it does not hold"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(imported, content, cause):
    with pytest.raises(UsageError, match=f"^other.bin .*{cause}"):
        imported(content)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.nettrace").open("wb") as file:
        file.write(small_trace())
        file.truncate(257 << 20)
    assert "larger than 256 MB" in " ".join(collector("import", file.name, expect=2).stderr.split())


def test_damaged_files_are_refused_or_read(tmp_path):
    accepted = [fuzz.exercise(fuzz.damaged(seed), tmp_path / "out.wprof") for seed in range(120)]
    assert any(accepted) and not all(accepted)
