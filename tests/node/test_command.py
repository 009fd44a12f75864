"""`collector record -- COMMAND` leaves the command as it is, and loses no call however that ends."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from collector.store.reader import open_profile
from tests.support.command import COLLECTOR, ROOT, collector
from tests.support.fib_app import fib_calls
from tests.support.recording import calls_by_thread, calls_of, warnings_of

pytestmark = pytest.mark.usefixtures("programs")
RECORD = ("record", "-o", "run.wprof")


def test_every_way_to_end_a_process_keeps_its_output_status_and_calls():
    plain = subprocess.run(["node", "endings.cjs"], capture_output=True, text=True)
    run = collector(*RECORD, "--", "node", "endings.cjs", expect=plain.returncode)
    assert (plain.returncode, run.stdout) == (7, plain.stdout)
    assert run.stderr.startswith("the end\n") and "Hot path: " in run.stderr
    profile = open_profile(Path("run.wprof"))
    expected = {line.split()[0]: fib_calls(15) for line in plain.stdout.splitlines()}
    expected["exit-listener"] += fib_calls(10)
    assert calls_by_thread(profile, "fib") == expected
    assert {each.module for each in profile.functions if each.name == "fib"} == {"fib.wasm"}
    # Its counts are all here, but the profile cannot know that.
    assert list(warnings_of(profile)) == ["cut-off"]
    assert warnings_of(profile)["cut-off"].startswith("Thread 'signal-in-a-loop' was")


def test_every_way_to_end_a_worker_keeps_its_calls():
    assert collector(*RECORD, "--", "node", "workers.mjs").stdout == "a crash\nfetched\n"
    profile = open_profile(Path("run.wprof"))
    names = ("awaited", "posted", "bare", "crashing", "idle", "spinning", "left")
    expected = {f"worker {name}": fib_calls(n) for n, name in enumerate(names, 10)}
    assert calls_by_thread(profile, "fib") == expected
    assert {each.name for each in profile.functions if each.runtime == "wasm"} == {"fib"}
    assert (profile.info.complete, warnings_of(profile)) == (True, {})


def test_a_child_that_is_killed_right_after_a_signal_has_reported():
    child = 'require("./fib.cjs").load()(12); process.send(""); setInterval(() => {}, 1000)'
    parent = """
      const child = child_process.spawn("node", ["-e", process.argv[1]], { stdio: [0, 1, 2, "ipc"] });
      child.on("message", () => child.kill() && child.kill("SIGKILL"));"""
    collector(*RECORD, "--", "node", "-e", parent, child)
    assert calls_of(open_profile(Path("run.wprof")), "fib") == fib_calls(12)


def test_a_signal_reaches_the_command_and_ends_the_collector_as_it_does_the_command():
    script = """process.stdin.on("data", (n) => console.log(require("./fib.cjs").load()(Number(n))))"""
    command = [*COLLECTOR, *RECORD, "--", "node", "-e", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"12\n")
        assert process.stdout.readline() == b"144\n"
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert calls_of(open_profile(Path("run.wprof")), "fib") == fib_calls(12)


@pytest.mark.integration
@pytest.mark.parametrize("flags", [(), ("--no-js",)])
def test_javascript_is_sampled_in_processes_that_load_wasm(flags):
    collector(*RECORD, *flags, "--", "node", "mixed.mjs")
    profile = open_profile(Path("run.wprof"))
    sampled = {each.name for each in profile.functions if each.sampled}
    assert sampled & {"beforeWasm", "callWasm", "inWorker", "inTool"} == (
        set() if flags else {"beforeWasm", "callWasm", "inWorker"}
    )
    assert calls_of(profile, "fib") == fib_calls(32)


def test_symbols_beside_a_module_are_found(programs):
    for name in ("mapped.wasm", "mapped.js.symbols"):
        shutil.copy(ROOT / "tests/symbols/fixtures/emscripten" / name, programs)
    script = """fs.readFile("mapped.wasm", async (_error, bytes) => {
      const imports = new Proxy({}, { get: () => new Proxy({}, { get: () => () => 0 }) });
      (await WebAssembly.instantiate(bytes, imports)).instance.exports.measure(3);
    })"""
    collector(*RECORD, "--", "node", "-e", script)
    functions = open_profile(Path("run.wprof")).functions
    assert ("geometry::Grid::area", "mapped.wasm") in {
        (each.name.split("(")[0], each.module) for each in functions
    }


def test_wasm_in_a_vm_context_is_said_to_be_missing():
    script = """
      const context = vm.createContext({ bytes: fs.readFileSync("fib.wasm") });
      const fib = "new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.fib(10)";
      console.log(vm.runInContext(fib, context));"""
    run = collector(*RECORD, "--", "node", "-e", script, expect=1)
    assert run.stdout == "55\n"
    assert "The vm context of node runs unprofiled" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--", "no-such-program", "x"), 2, "There is no program 'no-such-program'"),
        (("--until", "x", "--", "node", "x"), 2, "--until is for an app in a browser"),
        ((".", "--", "node", "x"), 2, "Give either a TARGET, or --"),
        (("--timeout", "0.1", "--", "node", "-e", "for (;;);"), 1, "Timed out after 0.1 s"),
    ],
)
def test_what_cannot_be_recorded_says_why(arguments, status, message):
    assert message in collector(*RECORD, *arguments, expect=status).stderr
