"""Workers and frames, by each of the three ways in."""

import pytest

from collector.store.reader import open_profile
from tests.support.fib_app import (
    LOAD_FIB,
    fib_app,
    fib_calls,
    fib_module,
    open_app,
    page_html,
    site,
    wait_for_fib_calls,
)
from tests.support.recording import (
    PYODIDE,
    calls_by_thread,
    ended_profiles,
    record,
    serve,
    warnings_of,
    write_app,
)
from tests.support.tallied import PROGRAM, assert_exact, tally_in

# Each answers with what it computed and with what it can see of its own URL.
ANSWER = f"""onmessage = async ({{ data }}) => {{
  const fib = {LOAD_FIB};
  postMessage([fib(data), location.pathname + location.search, typeof helper]);
}};"""
FILES = {
    "jobs/fib.wasm": fib_module(),
    "jobs/helper.js": "globalThis.helper = () => {};",
    "jobs/classic.js": f'importScripts("helper.js"); {ANSWER}',
    "jobs/module.js": f'import "./helper.js"; {ANSWER}',
    "jobs/outer.js": """const inner = new Worker("classic.js", { name: "inner" });
        onmessage = ({ data }) => inner.postMessage(data);
        inner.onmessage = ({ data }) => postMessage(data);""",
    "jobs/frame.html": page_html(),
    "jobs/app.js": f"parent.postMessage([({LOAD_FIB})(9)], '*');",
    "jobs/shared.js": f"""onconnect = ({{ ports: [port] }}) => {{
        port.onmessage = async ({{ data }}) => port.postMessage([({LOAD_FIB})(data)]);
    }};""",
}
SCRIPT = """
const ask = (worker, n) => new Promise((resolve) => {
  worker.onmessage = ({ data }) => resolve(data);
  worker.postMessage(n);
});
const inline = `onmessage = async ({ data }) => {
  const { instance } = await WebAssembly.instantiateStreaming(fetch("${location.origin}/fib.wasm"));
  postMessage([instance.exports.fib(data)]);
};`;
const blobUrl = URL.createObjectURL(new Blob([inline], { type: "text/javascript" }));
const fromBlob = new Worker(blobUrl, { name: "blob" });
URL.revokeObjectURL(blobUrl);
const terminated = new Worker("jobs/classic.js", { name: "terminated" });
const frame = Object.assign(document.createElement("iframe"), { src: "jobs/frame.html" });
window.answers = [
  fib(4),
  await ask(new Worker("jobs/classic.js?v=2"), 5),
  await ask(new Worker(new URL("jobs/module.js", import.meta.url), { type: "module" }), 6),
  await ask(fromBlob, 7),
  await ask(new Worker("jobs/outer.js"), 8),
  await new Promise((resolve) => {
    onmessage = ({ data }) => resolve(data);
    document.body.append(frame);
  }),
  await ask(terminated, 10),
  await ask(new SharedWorker("jobs/shared.js").port, 11),
  await new Promise((resolve) => (new Worker("jobs/absent.js").onerror = ({ type }) => resolve(type))),
];
terminated.terminate();
console.log(JSON.stringify(answers));
"""
ANSWERS = [
    3,
    [5, "/jobs/classic.js?v=2", "function"],
    [8, "/jobs/module.js", "function"],
    [13],
    [21, "/jobs/classic.js", "function"],
    [34],
    [55, "/jobs/classic.js", "function"],
    [89],
    "error",
]
CALLS = {
    "main": fib_calls(4),
    "worker classic.js": fib_calls(5),
    "worker module.js": fib_calls(6),
    "worker blob": fib_calls(7),
    "worker inner": fib_calls(8),
    "frame frame.html": fib_calls(9),
    "worker terminated": fib_calls(10),
}
SHARED = {"shared worker shared.js": fib_calls(11)}


@pytest.fixture
def app(tmp_path):
    return fib_app(tmp_path / "app", SCRIPT, files=FILES)


def visit(chromium, url):
    page = open_app(chromium, url)
    assert (page.evaluate("answers"), page.errors) == (ANSWERS, [])
    return page


def test_the_answers_are_those_of_the_unprofiled_app(chromium, app):
    with site(app) as url:
        visit(chromium, url).close()


def test_serve_reaches_every_kind_of_thread(chromium, app):
    with serve(app) as served:
        page = visit(chromium, served.app)
        wait_for_fib_calls(CALLS | SHARED)
        page.goto("about:blank")
        (profile,) = ended_profiles()
    assert calls_by_thread(profile, "fib") == CALLS | SHARED
    assert warnings_of(profile) == {}
    assert profile.info.complete


def test_the_script_tag_reaches_all_but_shared_workers(chromium, app):
    with serve() as served, site(app) as url:
        write_app(app, dict.fromkeys(["index.html", "jobs/frame.html"], page_html(served.script_tag)))
        page = visit(chromium, url)
        wait_for_fib_calls(CALLS)
        page.goto("about:blank")
        (profile,) = ended_profiles()
    assert calls_by_thread(profile, "fib") == CALLS
    assert list(warnings_of(profile)) == ["worker-unprofiled"]
    assert "shared worker shared.js" in warnings_of(profile)["worker-unprofiled"]


@pytest.mark.parametrize("is_hosted", [True, False], ids=["folder", "url"])
def test_record_reaches_them_on_one_time_base(app, tmp_path, is_hosted):
    with site(app) as url:
        options = ("--until", "window.done", "--min-duration", "0")
        report = record(app if is_hosted else url, tmp_path / "run.wprof", *options)
    profile = open_profile(report.path)
    assert calls_by_thread(profile, "fib") == (CALLS | SHARED if is_hosted else CALLS)
    assert report.profile["complete"]
    starts = {
        thread.name: min(chunk.start_us.min() for chunk in profile.detail.spans(number))
        for number, thread in enumerate(profile.threads)
        if thread.name in CALLS
    }
    assert sorted(starts, key=starts.get) == list(CALLS)


@pytest.mark.integration
def test_pyodide_is_exact_in_a_worker(tmp_path):
    files = {file.name: file.read_bytes() for file in PROGRAM.iterdir() if file.is_file()}
    files["index.html"] = """<!doctype html><script>
        new Worker("python.js", { type: "module" }).onmessage = ({ data }) => {
          console.log(`TALLY ${(window.tally = data)}`);
        };</script>"""
    files["python.js"] = """import { loadPyodide } from "./pyodide/pyodide.mjs";
        import { run } from "./run.js";
        postMessage(await run(loadPyodide));"""
    options = ("--pyodide", PYODIDE, "--until", "window.tally", "--console")
    report = record(write_app(tmp_path / "app", files), tmp_path / "run.wprof", *options)
    assert_exact(report, tally_in(report.run.stderr), thread="worker python.js")
    assert report.profile["clock"] == "shared"


@pytest.mark.integration
def test_two_pythons_and_a_module_share_one_page(tmp_path):
    script = """
        const { loadPyodide } = await import("./pyodide/pyodide.mjs");
        const [one, other] = await Promise.all([loadPyodide(), loadPyodide()]);
        globalThis.inner = other.runPython("def inner(): return 1\\ninner");
        one.runPython(`
        import js
        def outer():
            for _ in range(7):
                js.inner(), js.fib(5)
        outer()`);
    """
    options = ("--pyodide", PYODIDE, "--until", "window.done")
    report = record(fib_app(tmp_path / "app", script), tmp_path / "run.wprof", *options)
    under_outer = {
        path[-1]: calls for path, calls in report.paths().items() if path[-2:-1] == ("__main__.outer",)
    }
    assert under_outer == {"__main__.inner": 7, "fib": 7}
    assert report.figure("fib") == 7 * fib_calls(5)


def test_each_tab_gets_a_profile_of_its_own(chromium, tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(Number(location.hash.slice(1)))")) as served:
        pages = [open_app(chromium, f"{served.app}#{n}") for n in (10, 11, 12)]
        for page in pages:
            page.goto("about:blank")
        profiles = ended_profiles(3)
    assert [calls_by_thread(one, "fib") for one in profiles] == [{"main": fib_calls(n)} for n in (10, 11, 12)]
