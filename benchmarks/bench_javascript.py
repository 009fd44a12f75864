"""A game that spends about half of each frame in JavaScript: its share, and what sampling costs."""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import wasmtime
from playwright.sync_api import Browser, Page

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import Report, calls_of, chromium, hosted, medians, report_on
from collector.automation import record

FRAMES, BODIES = 90, 200
ROUNDS = 5
MODULE = f"""(module
  (func $advance (param $state i32) (result i32) (local $turns i32)
    (local.set $turns (i32.const 20000))
    (loop $again
      (local.set $state (i32.add (i32.mul (local.get $state) (i32.const 1103515245)) (i32.const 12345)))
      (br_if $again (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
    (local.get $state))
  (func $step (export "step") (param $state i32) (result i32) (local $bodies i32)
    (local.set $bodies (i32.const {BODIES}))
    (loop $again
      (local.set $state (call $advance (local.get $state)))
      (br_if $again (local.tee $bodies (i32.sub (local.get $bodies) (i32.const 1)))))
    (local.get $state)))"""
SCRIPT = f"""
const {{ step }} = (await WebAssembly.instantiateStreaming(fetch("game.wasm"))).instance.exports;
let state = 1;
const shuffled = (_, at) => ({{ depth: Math.imul(at + state, 2654435761) >>> 20, name: `sprite ${{at}}` }});
function layOut() {{
  const sprites = Array.from({{ length: 14000 }}, shuffled);
  state += sprites.sort((one, other) => one.depth - other.depth)[0].name.length;
}}
const spent = {{ js: 0, wasm: 0 }};
function frame() {{
  const began = performance.now();
  layOut();
  const between = performance.now();
  state = step(state);
  spent.js += between - began;
  spent.wasm += performance.now() - between;
}}
// The profiler measures its own probes while a page is new.
state = step(state);
await new Promise((resolve) => setTimeout(resolve, 500));
for (let count = 0; count < {FRAMES}; count++) frame(await new Promise(requestAnimationFrame));
await new Promise((resolve) => setTimeout(resolve, 400));
window.spent = spent;
"""

# What the page's timers say, in milliseconds, and its profile.
Run = tuple[dict[str, float], Report]


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app = Path(folder)
        (app / "index.html").write_text('<!doctype html><script type="module" src="game.js"></script>')
        (app / "game.js").write_text(SCRIPT)
        (app / "game.wasm").write_bytes(wasmtime.wat2wasm(MODULE))
        with hosted({"": app}) as url:
            truth = statistics.median(_unprofiled_share(browser, url) for _ in range(3))
            yield Figure("JavaScript's share, by the unprofiled page's timers", truth, "%")
            yield from _figures("DevTools protocol", truth, partial(_driven, browser, url))
        yield from _figures("Self-Profiling API", truth, partial(_served, browser, app))


def _figures(sampler: str, truth: float, play: Callable[[bool], Run]) -> Iterator[Figure]:
    shares = []

    def measure(js: bool) -> float:
        spent, report = play(js)
        check_equal("Calls", calls_of(report, "advance"), (FRAMES + 1) * BODIES)
        sampled_ms = sum(function["self_ms"] for function in report["functions"] if function["sampled"])
        check("JavaScript is sampled just when it is asked for", bool(sampled_ms) == js)
        if js:
            shares.append(100 * sampled_ms / sum(function["self_ms"] for function in report["functions"]))
        return spent["js"] + spent["wasm"]

    times = medians(ROUNDS, {"without": partial(measure, False), "with": partial(measure, True)}, warm_up=0)
    error = abs(statistics.median(shares) - truth)
    yield Figure(f"{sampler}: error in JavaScript's share", error, "points", at_most=5)
    yield Figure(f"{sampler}: time against --no-js", times["with"] / times["without"], "x", at_most=1.05)


def _play(page: Page, url: str) -> dict[str, float]:
    page.goto(url)
    spent: dict[str, float] = page.wait_for_function("window.spent", polling=200).json_value()
    return spent


def _unprofiled_share(browser: Browser, url: str) -> float:
    with browser.new_page() as page:
        spent = _play(page, url)
    return 100 * spent["js"] / (spent["js"] + spent["wasm"])


def _driven(browser: Browser, url: str, js: bool) -> Run:
    with tempfile.TemporaryDirectory() as store, browser.new_page() as page:
        with record(page, output=Path(store, "run.wprof"), js=js):
            spent = _play(page, url)
        return spent, report_on(Path(store, "run.wprof"))


def _served(browser: Browser, app: Path, js: bool) -> Run:
    with tempfile.TemporaryDirectory() as store, browser.new_page() as page:
        options = [str(app), "--port", "0", "--store", store, "--js" if js else "--no-js"]
        command = [sys.executable, "-m", "collector", "serve", *options]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                spent = _play(page, next(line for line in server.stdout or () if "App" in line).split()[-1])
                page.evaluate("wasmscope.finish()")
                time.sleep(0.3)
            finally:
                server.send_signal(signal.SIGINT)
        return spent, report_on(next(Path(store).glob("*.wprof")))
