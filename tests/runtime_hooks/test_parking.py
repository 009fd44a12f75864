"""A thread that waits is idle, though its calls have not returned."""

import pytest
import wasmtime

from collector.store.reader import open_profile
from tests.support.fib_app import fib_app, fib_calls, open_app, page_html
from tests.support.recording import (
    calls_by_thread,
    ended_profiles,
    record,
    serve,
    wait_until_stored,
    warnings_of,
    write_app,
)

WAIT_MS = 600
MODULE = f"""(module
  (import "host" "wait" (func $host))
  (memory 1 1 shared)
  (func $hidden (drop (memory.atomic.wait64 (i32.const 0) (i64.const 0) (i64.const {WAIT_MS}_000_000))))
  (func $in_wasm (export "a")
    (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const {WAIT_MS}_000_000))))
  (func $in_excluded (export "b") (call $hidden))
  (func $in_javascript (export "c") (call $host))
  (func $trapping (export "d") (drop (memory.atomic.wait32 (i32.const 1) (i32.const 0) (i64.const 0))))
  (func $busy (export "e") (call $host)))"""
WORKER = f"""
let wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, {WAIT_MS});
const host = {{ wait: () => wait() }};
const {{ instance }} = await WebAssembly.instantiateStreaming(fetch("app.wasm"), {{ host }});
const {{ a, b, c, d, e }} = instance.exports;
a(), b(), c();
try {{ d(); }} catch {{}}
wait = () => {{ for (const end = performance.now() + {WAIT_MS}; performance.now() < end; ); }};
e();
postMessage("done");
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    files = {
        "index.html": page_html(),
        "app.js": 'new Worker("worker.js", { type: "module" }).onmessage = () => { window.done = true; };',
        "worker.js": WORKER,
        "app.wasm": bytes(wasmtime.wat2wasm(MODULE)),
    }
    app = write_app(tmp_path_factory.mktemp("app"), files)
    return record(app, app / "run.wprof", "--until", "window.done", "--exclude", "hidden")


@pytest.mark.parametrize("name", ["in_wasm", "in_excluded", "in_javascript"])
def test_a_wait_is_on_the_timeline_but_in_no_functions_time(report, name):
    profile = open_profile(report.path)
    (node,) = (
        at for at, number in enumerate(profile.tree.function) if profile.functions[number].name == name
    )
    lengths = [
        (each.end_us - each.start_us)[each.node == node].sum()
        for each in profile.detail.spans(int(profile.tree.thread[node]))
    ]
    assert sum(lengths) >= 0.99 * WAIT_MS * 1000
    assert report.figure(name, "raw_total_ms") < WAIT_MS / 2


def test_time_is_charged_again_after_a_wait_that_trapped(report):
    assert report.figure("busy", "total_ms") >= 0.99 * WAIT_MS


POOL_WORKER = """onmessage = ({ data }) => {
  const wasm = data.task?.parts[0].get("wasm") ?? data;
  const module = wasm instanceof WebAssembly.Module ? wasm : new WebAssembly.Module(wasm);
  postMessage(new WebAssembly.Instance(module).exports.fib(Number(name)));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
};"""
POOL = """
const bytes = await (await fetch("fib.wasm")).arrayBuffer();
const module = await WebAssembly.compile(bytes);
const inside = (wasm) => ({ task: { parts: [new Map([["wasm", wasm]])] } });
for (const [at, message] of [module, inside(module), bytes, inside(new Uint8Array(bytes))].entries()) {
  const worker = new Worker("pool.js", { name: String(20 + at) });
  worker.postMessage(message);
  await new Promise((resolve) => { worker.onmessage = resolve; });
}
"""


def test_workers_that_park_for_good_keep_their_calls(chromium, tmp_path):
    expected = [fib_calls(n) for n in (20, 21, 22, 23)]
    with serve(fib_app(tmp_path / "app", POOL, files={"pool.js": POOL_WORKER})) as served:
        page = open_app(chromium, served.app)
        wait_until_stored(lambda profile: sorted(calls_by_thread(profile, "fib").values()) == expected)
        page.goto("about:blank")
        (profile,) = ended_profiles()
    assert sorted(calls_by_thread(profile, "fib").values()) == expected
    assert (warnings_of(profile), profile.info.complete) == ({}, True)


@pytest.mark.integration
def test_a_page_whose_workers_are_parked_is_quiet_and_complete(tmp_path):
    module = '(module (memory 1 1 shared) (func $fib (export "fib") (param i32) {}))'
    wait = "(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))"
    script = """
      for (const file of ["fib.wasm", "wait.wasm"]) {
        new Worker("pool.js", { name: "10" }).postMessage(await WebAssembly.compileStreaming(fetch(file)));
      }"""
    files = {"pool.js": POOL_WORKER, "wait.wasm": bytes(wasmtime.wat2wasm(module.format(wait)))}
    report = record(fib_app(tmp_path / "app", script, files=files), tmp_path / "run.wprof")
    assert (report.figure("fib"), report.profile["complete"]) == (fib_calls(10) + 1, True)
    assert warnings_of(open_profile(report.path)) == {}


@pytest.mark.integration
@pytest.mark.parametrize("posted", ["WebAssembly.compileStreaming(file)", "file.arrayBuffer()"])
def test_a_worker_that_polls_for_ever_does_not_keep_a_recording_from_ending(tmp_path, posted):
    worker = """onmessage = ({ data }) => {
      const { fib } = new WebAssembly.Instance(data.byteLength ? new WebAssembly.Module(data) : data).exports;
      for (fib(25); ; fib(1)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    };"""
    script = f'const file = await fetch("fib.wasm"); new Worker("pool.js").postMessage(await {posted})'
    report = record(fib_app(tmp_path / "app", script, files={"pool.js": worker}), tmp_path / "run.wprof")
    assert report.figure("fib") > fib_calls(25)
    assert list(warnings_of(open_profile(report.path))) == ["still-running"]
