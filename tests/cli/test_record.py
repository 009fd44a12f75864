"""`collector record`: how a run ends, and what is kept."""

import signal
import subprocess

import pytest

from collector.store.reader import open_profile
from tests.support.command import COLLECTOR, collector
from tests.support.fib_app import fib_app, fib_calls, site
from tests.support.recording import Report, calls_of, record, stored_profiles, wait_until_stored, write_app

BUTTON = {"script": "go.onclick = () => fib(12)", "body": '<button id="go">Go</button>'}
STEPS = """
def run(page, section):
    page.wait_for_function("window.done")
    with section("two clicks"):
        page.click("#go")
        page.click("#go")
    page.evaluate("fib(5)")
"""


@pytest.fixture
def output(tmp_path):
    return tmp_path / "run.wprof"


def test_it_stops_when_the_page_is_quiet_and_prints_errors_and_hot_paths(tmp_path):
    app = fib_app(
        tmp_path / "app", "fib(25); setTimeout(() => { fib(25); throw new Error('[b]oops'); }, 700)"
    )
    run = collector("record", app)
    (profile,) = stored_profiles()
    assert calls_of(profile, "fib") == 2 * fib_calls(25)
    assert "fib" in run.stdout
    assert "[b]oops" in run.stderr
    assert f"collector view {profile.info.id}" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        (["absent"], 1, "absent does not exist. Give a folder"),
        (["."], 1, "has no index.html. Name the page"),
        (["app", "--include", "java:app"], 2, "python:"),
        (["app", "--min-duration", "soon"], 2, "0.2ms"),
        (["app", "--events", "memroy"], 2, "Did you mean 'memory'?"),
        (["app", "--until", "a b"], 2, "is not a JavaScript expression"),
        (["app", "--browser-path", "absent"], 2, "--browser-path"),
        (["app", "--script", "app/fib.wasm"], 2, "cannot be loaded"),
        (["plain.html"], 1, "The page loaded no WebAssembly"),
    ],
)
def test_a_mistake_gets_its_remedy(tmp_path, arguments, status, remedy):
    fib_app(tmp_path / "app")
    write_app(tmp_path, {"plain.html": "<p>No wasm here"})
    assert remedy in " ".join(collector("record", *arguments, expect=status, cwd=tmp_path).stderr.split())


def test_a_server_that_is_down(tmp_path):
    with site(tmp_path) as url:
        pass
    assert "its server is up" in collector("record", url, expect=1).stderr


def test_a_timeout_keeps_the_counts_and_the_stack_of_a_stuck_page(tmp_path, output):
    app = fib_app(tmp_path / "app", "fib(60)")
    report = record(app, output, "--until", "window.done", "--timeout", "6", expect=1)
    assert "raise --timeout" in report.run.stderr
    assert not report.profile["complete"]
    assert report.figure("fib") > 1000
    assert len(open_profile(output).threads[0].stack) > 10


def test_a_wrong_browser_in_the_environment_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WASMSCOPE_BROWSER", "no-such-browser")
    run = collector("record", fib_app(tmp_path / "app"), expect=2)
    assert "$WASMSCOPE_BROWSER is no-such-browser" in run.stderr


@pytest.mark.usefixtures("users_browser")
def test_ctrl_c_keeps_what_was_recorded(tmp_path):
    command = [*COLLECTOR, "record", fib_app(tmp_path / "app", "fib(12)"), "--until", "false"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        wait_until_stored(lambda profile: calls_of(profile, "fib"))
        process.send_signal(signal.SIGINT)
        _, message = process.communicate()
    (profile,) = stored_profiles()
    assert (calls_of(profile, "fib"), profile.info.complete) == (fib_calls(12), False)
    assert (process.returncode, "Interrupted" in message, "Traceback" in message) == (1, True, False)


@pytest.mark.integration
def test_ten_scripted_runs_give_identical_counts(tmp_path, output):
    steps = write_app(tmp_path, {"steps.py": STEPS}) / "steps.py"
    report = record(fib_app(tmp_path / "app", **BUTTON), output, "--script", steps, "--repeat", "10")
    runs = [open_profile(output.with_suffix(f".{run}.wprof")) for run in range(1, 11)]
    assert [calls_of(run, "fib") for run in runs] == [2 * fib_calls(12) + fib_calls(5)] * 10
    assert Report(output, "--section", "two clicks").figure("fib") == 2 * fib_calls(12)
    assert "median" in report.run.stdout.lower()


def test_a_script_that_raises_leaves_its_profile(tmp_path, output):
    steps = write_app(tmp_path, {"steps.py": STEPS + "    raise ValueError('no such row')\n"}) / "steps.py"
    report = record(fib_app(tmp_path / "app", **BUTTON), output, "--script", steps, expect=1)
    assert "ValueError: no such row" in report.run.stderr
    assert (report.figure("fib"), report.profile["complete"]) == (2 * fib_calls(12) + fib_calls(5), False)


@pytest.mark.integration
def test_options_come_from_pyproject_and_flags_override_them(tmp_path, output):
    app = fib_app(tmp_path / "app", "fib(5)")
    write_app(tmp_path, {"pyproject.toml": '[tool.collector]\nexclude = ["fib"]\nmin-duration = "3ms"\n'})
    for flags, calls in [((), 0), (("--include", "fib"), fib_calls(5))]:
        collector("record", app, "-o", output, "--until", "window.done", *flags, cwd=app)
        profile = open_profile(output)
        assert (calls_of(profile, "fib"), profile.info.options["min_duration_us"]) == (calls, 3000)
    write_app(tmp_path, {"pyproject.toml": "[tool.collector]\ninclued = 'app'\n"})
    assert "Did you mean 'include'?" in collector("record", app, cwd=app, expect=2).stderr
