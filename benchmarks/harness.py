"""Servers, pages and memory readings for benchmarks that drive a real browser."""

from __future__ import annotations

import json
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.checks import check
from collector.browser.chromium import launch_chromium
from collector.server.app_host.folder import folder_app
from collector.server.app_host.isolation import Isolation, with_profiling_headers
from collector.server.listener import LOOPBACK, bind, serving, url_of

ROOT = Path(__file__).parents[1]
PYODIDE_APP = {"": ROOT / "benchmarks/pyodide_app", "pyodide/": ROOT / "node_modules/pyodide"}
MB = 1e6
WARM_UP = 4
SAVE_WAIT_SECONDS = 60

# What `collector report --format json` prints.
Report = dict[str, Any]


def npm_package(name: str, version: str) -> Path:
    """The folder of a package that only benchmarks need, installed on first use."""
    prefix = ROOT / ".cache" / f"bench-{name.rpartition('/')[2]}-{version}"
    installed = prefix / "installed"
    if not installed.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(prefix)]
        subprocess.run([*install, f"{name}@{version}"], check=True)
        installed.touch()
    return prefix / "node_modules" / name


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@contextmanager
def hosted(mounts: Mapping[str, Path], *, isolate: bool = True) -> Iterator[str]:
    """The URL of an app, served with no shim."""
    app = with_profiling_headers(folder_app(mounts), Isolation(isolate))
    with bind(LOOPBACK, 0) as listening, serving(app, listening):
        yield url_of(listening)


def report_on(profile: Path) -> Report:
    command = [sys.executable, "-m", "collector", "report", "--format", "json", str(profile)]
    report: Report = json.loads(subprocess.check_output(command))
    return report


@dataclass(frozen=True)
class RunningCollector:
    url: str
    store: Path
    process: psutil.Process

    def reports(self) -> list[Report]:
        return [report_on(path) for path in self.store.glob("*.wprof")]

    def finish(self, *pages: Page) -> list[Report]:
        """Ends the recordings of these pages, which must be all that it has, and reports on them."""
        for page in pages:
            page.evaluate("wasmscope.finish()")
        deadline = time.monotonic() + SAVE_WAIT_SECONDS
        while True:
            reports = self.reports()
            if [report["profile"]["complete"] for report in reports] == [True] * len(pages):
                return reports
            check("each page has one complete profile", time.monotonic() < deadline)
            time.sleep(0.2)


@contextmanager
def collector_serve(*options: str) -> Iterator[RunningCollector]:
    """A real `collector serve`, in a process of its own, storing what it gets."""
    with tempfile.TemporaryDirectory() as store:
        command = [sys.executable, "-m", "collector", "serve", "--port", "0", "--store", store, *options]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                assert process.stdout
                url = process.stdout.readline().split()[-1].rstrip("/")
                yield RunningCollector(url, Path(store), psutil.Process(process.pid))
            finally:
                process.send_signal(signal.SIGINT)


def open_page(browser: Browser, url: str, ready: str, collector: RunningCollector | None = None) -> Page:
    """In a renderer process of its own; profiled if there is a collector."""
    context = browser.new_context()
    if collector:
        context.add_init_script(context.request.get(f"{collector.url}/shim.js").text())
    page = context.new_page()
    page.goto(url)
    page.wait_for_function(ready, timeout=300_000, polling=100)
    return page


def timed(page: Page, expression: str) -> float:
    """The seconds that the expression says it took."""
    seconds: float = page.evaluate(expression)
    # Lets this page's collector finish storing before the next contender starts.
    page.wait_for_timeout(130)
    return seconds


@contextmanager
def sampling(page: Page) -> Iterator[dict[str, Any]]:
    """Runs Chromium's sampling profiler. What this gives holds its profile once the block has ended."""
    session = page.context.new_cdp_session(page)
    session.send("Profiler.enable")
    session.send("Profiler.start")
    profile: dict[str, Any] = {}
    yield profile
    profile |= session.send("Profiler.stop")["profile"]
    check("Chromium's profiler took samples", profile["samples"])
    session.detach()


def sampled(page: Page, expression: str) -> float:
    """As `timed`, under Chromium's sampling profiler."""
    with sampling(page):
        return timed(page, expression)


def renderers(browser: Browser) -> list[psutil.Process]:
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return [psutil.Process(process["id"]) for process in processes if process["type"] == "renderer"]


def resident_bytes(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def peak_resident_bytes(processes: list[psutil.Process], work: Callable[[], object]) -> int:
    readings, done = [resident_bytes(processes)], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            readings.append(resident_bytes(processes))

    threading.Thread(target=watch, daemon=True).start()
    try:
        work()
    finally:
        done.set()
    return max(readings)


def medians(
    rounds: int, contenders: Mapping[str, Callable[[], float]], warm_up: int = WARM_UP
) -> dict[str, float]:
    """The first contender's median reading, and for each that times its median ratio to the first.

    They take turns, and a ratio is taken within one turn, because a shared machine's speed comes and goes.
    """
    turns = [[measure() for measure in contenders.values()] for _ in range(warm_up + rounds)][warm_up:]
    base = statistics.median(turn[0] for turn in turns)
    return {
        name: base * statistics.median(turn[place] / turn[0] for turn in turns)
        for place, name in enumerate(contenders)
    }


def fib_calls(n: int) -> int:
    """How often the naive `fib(n)` is called."""
    previous, current = 1, 1
    for _ in range(n - 1):
        previous, current = current, previous + current + 1
    return current


def calls_of(report: Report, name: str) -> int:
    return sum(function["calls"] for function in report["functions"] if function["name"] == name)


def all_calls(report: Report) -> int:
    return sum(function["calls"] for function in report["functions"])


def overview_figure(page: Page, title: str) -> int:
    """A count from the top of the UI's overview."""
    return int(page.locator(f".tiles dt:text-is('{title}') + dd").inner_text().replace(",", ""))
