"""Sampled JavaScript and exact calls, in one tree. Times are judged by the page's own timers."""

import json
import subprocess

import pytest

from collector.automation import record
from collector.errors import UsageError
from tests.capture.samples.busy_app import PARTS, busy_app
from tests.support.command import NODE_MODULES, collector
from tests.support.fib_app import fib_module, open_app, site
from tests.support.recording import Report, ended_profiles, serve, wait_until_stored, write_app


def near(expected_ms):
    return pytest.approx(expected_ms, rel=0.25)


def recorded(chromium, folder, output, **options):
    with site(folder) as url, chromium.new_page() as page:
        with record(page, output=output, **options) as recording:
            page.goto(url)
            page.wait_for_function("window.done", polling=50)
        report = Report(output)
        report.spent, report.results = page.evaluate("globalThis.spent"), recording.results()
    return report


@pytest.fixture(scope="module")
def report(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    return recorded(chromium, busy_app(folder / "app"), folder / "run.wprof")


def ending_in(paths, *names):
    """Without the helpers that the page times itself with."""
    plain = ((tuple(one for one in path if one not in ("timed", "(anonymous)")), path) for path in paths)
    return sum(
        paths[path] for short, path in plain if short[-len(names) :] == names and path[-1] == names[-1]
    )


def test_each_caller_has_its_own_part_of_an_export(report):
    calls, times = (report.paths(column=column, sampled=True) for column in ("calls", "total_ms"))
    assert report.figure("work") == report.figure("burn") == 4
    assert [ending_in(calls, caller, "work") for caller in ("physics", "render")] == [3, 1]
    for caller in ("physics", "render"):
        assert ending_in(times, caller, "work") == near(report.spent[caller])


def test_javascript_below_an_import_is_counted_once(report):
    times = report.paths(column="total_ms", sampled=True)
    assert ending_in(times, "paint", "outward", "host", "layout") == near(report.spent["layout"])
    assert report.figure("paint", "total_ms") == near(report.spent["layout"])
    assert report.figure("think", "total_ms") == near(report.spent["think"])
    assert sum(function["self_ms"] for function in report.functions) == near(sum(report.spent.values()))


def test_only_the_apps_functions_are_sampled_and_they_are_marked(report):
    sampled = [function for function in report.functions if function["sampled"]]
    assert {function["file"] for function in sampled} == {"/app.js"}
    assert {(function["runtime"], function["calls"]) for function in sampled} == {("js", 0)}
    assert report.names == {"work", "burn", "outward", "host", "now"}
    row = next(
        line for line in collector("report", report.path, "--all").stdout.splitlines() if "think" in line
    )
    assert "think (sampled)" in row and " ? " in row


def test_no_gate_on_calls_uses_samples(report):
    assert "think" in report.results and report.results.function("think").sampled
    assert report.results.callers("work") == []
    with pytest.raises(UsageError, match="calls are unknown"):
        report.results.assert_budget("think", calls=10)


def test_without_sampling_long_tasks_tell_the_rest(chromium, report, tmp_path):
    plain = recorded(chromium, busy_app(tmp_path / "app"), tmp_path / "plain.wprof", js=False)
    assert not any(function["sampled"] for function in plain.functions)
    assert plain.profile["unprofiled_ms"] >= 0.9 * plain.spent["think"]
    assert plain.paths().keys() == report.paths().keys()
    compared = json.loads(collector("compare", plain.path, report.path, "--format", "json").stdout)
    assert "sampled in only one" in " ".join(compared["warnings"])
    assert not any(function["sampled"] for function in compared["functions"])


def test_each_frame_holds_the_javascript_that_ran_in_it(chromium, tmp_path):
    script = """
        function small() { timed("small", () => spin(40)); }
        function large() { timed("large", () => spin(80)); }
        work(1);
        for (const part of [small, large]) { await new Promise(requestAnimationFrame); part(); }
        await rest(); think();"""
    whole = recorded(chromium, busy_app(tmp_path / "app", script), tmp_path / "run.wprof")
    for number, name in enumerate(("small", "large"), 1):
        frame = Report(whole.path, "--section", "frame", "--occurrence", number)
        assert {function["name"] for function in frame.functions} & {"small", "large", "think"} == {name}
        assert frame.figure(name, "total_ms") == near(whole.spent[name])


def test_workers_are_sampled_with_or_without_wasm(chromium, tmp_path):
    files = {
        "mixed.js": f"{PARTS} await rest(); physics(); postMessage(0);",
        "plain.js": "function sieve() { for (const end = Date.now() + 200; Date.now() < end; ); }"
        "onmessage = () => postMessage(sieve()); setTimeout(() => postMessage(0), 700);",
    }
    script = """
        const answer = (worker) => new Promise((resolve) => (worker.onmessage = resolve));
        const plain = new Worker("plain.js");
        await Promise.all([answer(plain), answer(new Worker("mixed.js", { type: "module" }))]);
        plain.postMessage(0);
        await answer(plain)"""
    report = recorded(chromium, busy_app(tmp_path / "app", script, files), tmp_path / "run.wprof")
    assert ending_in(report.paths(thread="worker mixed.js", sampled=True), "physics", "work") == 3
    assert ending_in(report.paths(column="total_ms", thread="worker plain.js", sampled=True), "sieve") > 100
    assert report.profile["complete"]


def test_a_users_own_browser_samples_under_serve(chromium, tmp_path):
    with serve(busy_app(tmp_path / "app")) as served:
        page = open_app(chromium, served.app)
        spent = page.evaluate("spent")
        wait_until_stored(lambda profile: any(function.name == "layout" for function in profile.functions))
        page.goto("about:blank")
        report = Report(ended_profiles()[0].info.id)
    assert (page.log, page.errors) == ([], [])
    assert {function["file"] for function in report.functions if function["sampled"]} == {"/app.js"}
    for name in ("think", "physics"):
        assert report.figure(name, "total_ms") == near(spent[name])


GAME = """\
// Moves things about.
interface Body { mass: number }

export function rebuildNavMesh(body: Body): number {
  for (const end = performance.now() + 100; performance.now() < end; ) body.mass++;
  return body.mass;
}

export const planRoute = (body: Body): number => rebuildNavMesh(body) + rebuildNavMesh(body);

export class World {
  advanceClock(): number {
    return planRoute({ mass: 1 }) + planRoute({ mass: 2 });
  }
}
"""
MAIN = """import { World } from "./game";
const { instance } = await WebAssembly.instantiateStreaming(fetch("fib.wasm"));
(instance.exports.fib as (n: number) => number)(5);
Object.assign(window, { result: new World().advanceClock(), done: true });
"""


def test_a_minified_vite_build_shows_its_typescript(chromium, tmp_path):
    page = '<link rel="icon" href="data:,"><script type="module" src="/src/main.ts"></script>'
    files = {"index.html": page, "src/game.ts": GAME, "src/main.ts": MAIN, "public/fib.wasm": fib_module()}
    project = write_app(tmp_path / "project", files)
    vite = ["node", NODE_MODULES / "vite/bin/vite.js", "build", "--sourcemap", "--logLevel", "error"]
    subprocess.run(vite, cwd=project, check=True)
    assert "rebuildNavMesh" not in next(project.glob("dist/assets/*.js")).read_text()
    report = recorded(chromium, project / "dist", tmp_path / "run.wprof")
    places = {one["name"]: (one["file"], one["line"]) for one in report.functions if one["sampled"]}
    assert [places[name] for name in ("rebuildNavMesh", "planRoute", "advanceClock")] == [
        ("/src/game.ts", line) for line in (4, 9, 12)
    ]
    profile = report.results._profile
    function = next(one for one in profile.functions if one.name == "planRoute")
    assert profile.detail.source(function.source) == GAME
