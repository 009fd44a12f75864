import pytest

from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES
from tests.support.recording import record
from tests.support.tallied import PROGRAM, assert_exact, tally_in

WAIT_MS = 600
RUNS = {
    "314": ("pyodide",),
    "314-real-clock": ("pyodide", "--no-isolation"),
    "314-builtins": ("pyodide", "--builtins"),
    "0.29": ("pyodide-0.29", "--builtins"),
    "0.28": ("pyodide-0.28",),
    "0.27": ("pyodide-0.27", "--builtins"),
}


@pytest.fixture(
    scope="module",
    params=[name if name == "314" else pytest.param(name, marks=pytest.mark.integration) for name in RUNS],
)
def run(request, tmp_path_factory):
    package, *options = RUNS[request.param]
    output = tmp_path_factory.mktemp("exact") / "run.wprof"
    arguments = ("--pyodide", NODE_MODULES / package, "--until", "window.tally", "--console", *options)
    report = record(PROGRAM, output, *arguments)
    return report, tally_in(report.run.stderr), options


def test_counts_and_nesting_match_the_programs_own(run):
    report, tally, _ = run
    assert_exact(report, tally)
    assert report.figure("program.bottomless") == tally["depth"]
    assert report.profile["complete"]


def test_continuing_is_a_resume_and_not_a_call(run):
    report, tally, _ = run
    for name, count in tally["resumes"].items():
        assert report.figure(f"program.{name}", "resumes") == count


def test_no_total_exceeds_the_duration(run):
    report, *_ = run
    assert 0 < max(function["total_ms"] for function in report.functions) <= report.profile["duration_ms"]


def test_waiting_is_not_running(run):
    report, *_ = run
    assert report.profile["duration_ms"] > WAIT_MS
    for name in ("waits", "blocking_first", "blocking_second"):
        assert report.figure(f"program.{name}") == 1
        assert report.figure(f"program.{name}", "total_ms") < WAIT_MS


def test_start_up_and_imports_are_seen(run):
    report, *_ = run
    assert report.figure("pyodide.webloop.<module>") == 1
    assert report.figure("importlib._bootstrap._find_and_load") > 20


def test_the_profile_names_its_clock(run):
    report, _, options = run
    assert report.profile["clock"] == ("performance" if "--no-isolation" in options else "shared")


def test_the_cost_of_each_kind_of_probe_is_measured(run):
    report, _, options = run
    profile = open_profile(report.path)
    (costs,) = (thread.costs for thread in profile.threads)
    assert {kind for kind in costs.kinds if kind.startswith("python")} == {
        "python",
        "python-line",
        *(["python-generator", "python-builtin"] * ("--builtins" in options)),
    }
    assert profile.overhead.unmeasured_calls == 0
    assert report.profile["probe_ms"] > costs.own_us / 1000 > 0
    assert not any("wasmscope" in function.name for function in profile.functions)


def test_c_functions_appear_only_when_asked_for(run):
    report, _, options = run
    paths = report.paths()
    under_reduce = [
        calls for path, calls in paths.items() if path[-2:] == ("_functools.reduce", "program.leaf")
    ]
    under_sub = [calls for path, calls in paths.items() if path[-2:] == ("re.Pattern.sub", "program.leaf")]
    assert (under_reduce, under_sub) == (([19], [3]) if "--builtins" in options else ([], []))
