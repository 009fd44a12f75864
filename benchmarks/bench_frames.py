"""An hour's animation frames, run as fast as the browser will make them."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil
import wasmtime
from playwright.sync_api import sync_playwright

from benchmarks.checks import check_equal
from benchmarks.figures import Figure
from benchmarks.harness import (
    MB,
    calls_of,
    collector_serve,
    hosted,
    open_page,
    peak_resident_bytes,
    renderers,
    resident_bytes,
)
from collector.browser.chromium import launch_chromium

FRAMES = 60 * 60 * 60
SLOW_FRAMES = [7, 50_000, 108_000, 215_999]
SYSTEMS = 50
UNLIMITED_RATE = ["--disable-frame-rate-limit", "--disable-gpu-vsync"]
MODULE = f"""(module (import "env" "now" (func $now (result f64)))
  {" ".join(f"(func $system{number})" for number in range(SYSTEMS))}
  (func $wait (param $until f64) (loop (br_if 0 (f64.lt (call $now) (local.get $until)))))
  (func $stall (export "stall") (call $wait (f64.add (call $now) (f64.const 400))))
  (func $step (export "step") (param $until f64)
    {" ".join(f"(call $system{number})" for number in range(SYSTEMS))} (call $wait (local.get $until))))"""
# A frame lasts a millisecond, because no more than 1,000 events of one kind are recorded in a second.
# It draws something, because Chromium holds frames that change nothing to 60 a second.
PAGE = f"""<!doctype html><body><script type="module">
const env = {{ now: () => performance.now() }};
const {{ exports }} = (await WebAssembly.instantiateStreaming(fetch("game.wasm"), {{ env }})).instance;
window.count = 0;
requestAnimationFrame(function frame() {{
  exports.step(performance.now() + 1);
  if ({SLOW_FRAMES}.includes(++count)) exports.stall();
  document.body.textContent = count;
  if (count < {FRAMES}) requestAnimationFrame(frame);
}});
</script>"""


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "index.html").write_text(PAGE)
        Path(folder, "game.wasm").write_bytes(wasmtime.wat2wasm(MODULE))
        browser = launch_chromium(playwright, flags=UNLIMITED_RATE)
        with hosted({"": Path(folder)}) as url, collector_serve() as collector:
            page = open_page(browser, url, "window.count", collector)
            page.set_viewport_size({"width": 100, "height": 100})
            groups = {"page": renderers(browser), "collector": [collector.process]}
            readings = []
            while page.evaluate("count") < FRAMES:
                page.wait_for_timeout(2000)
                readings.append({name: resident_bytes(group) for name, group in groups.items()})
            (report,) = collector.finish(page)
            check_equal("Steps", calls_of(report, "step"), FRAMES)
            tenth = len(readings) // 10
            for name in groups:
                early, late = (
                    median(reading[name] for reading in part)
                    for part in (readings[tenth : 2 * tenth], readings[-tenth:])
                )
                yield Figure(
                    f"Memory of the {name}, last tenth against second", late / early, "x", at_most=1.05
                )
            yield from _reading(next(collector.store.glob("*.wprof")))


def _reading(profile: Path) -> Iterator[Figure]:
    yield Figure("Size of the profile", profile.stat().st_size / MB, "MB")
    command = [
        sys.executable,
        "-m",
        "collector",
        "report",
        str(profile),
        "--view",
        "frames",
        "--format",
        "json",
    ]
    began = time.perf_counter()
    with tempfile.TemporaryFile() as output, subprocess.Popen(command, stdout=output) as process:
        peak = peak_resident_bytes([psutil.Process(process.pid)], process.wait)
        seconds = time.perf_counter() - began
        output.seek(0)
        frames = json.load(output)["frames"]
    check_equal("Frames", frames["count"], FRAMES)
    worst = {frame["occurrence"]: frame["cause"] for frame in frames["slowest"]}
    check_equal("Slow frames kept with their cause", sum("stall" in worst.get(n, ()) for n in SLOW_FRAMES), 4)
    yield Figure("Report of the frames", seconds, "s")
    yield Figure("Memory of that report, at its highest", peak / MB, "MB")
