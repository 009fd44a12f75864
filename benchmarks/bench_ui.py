"""The UI on a profile of 500,000 tree nodes and 10 million timeline calls, and on a very deep one."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.checks import check, check_equal
from benchmarks.figures import Figure
from benchmarks.harness import overview_figure
from benchmarks.large_profile import LOADS, bushy_parents, write_large_profile
from benchmarks.ui_checks import Action, check_calls_shown, check_chart, check_step, shown
from collector.browser.chromium import launch_chromium

NODES = 500_000
TIMELINE_CALLS = 10_000_000
PASSES = TIMELINE_CALLS // NODES
DEPTH = 5_000
FIRST_VIEW_MS = 1500
STEP_MS = 150
TAB_MB = 400

ROWS = "[role=treegrid] [aria-level]"
RANKED = ".ranking li"
DRAWN_CHART = ".chart[aria-busy=false]"
TABLE_ROWS = "tbody tr"
# A name, the profile, its tab, what shows that it is drawn, and a text that must then be there.
OTHER_VIEWS = [
    ("the slowest click's cause", "large", "overview", ".cause .ranking", "click button#run"),
    ("sections", "large", "sections", TABLE_ROWS, f"click button#run\t{PASSES}\t"),
    ("modules", "large", "modules", TABLE_ROWS, "package11"),
    ("start-up", "app", "startup", RANKED, f"{LOADS} files"),
    ("components", "app", "components", TABLE_ROWS, "App.Page"),
    ("call tree, libraries folded", "app", "tree", ROWS, "Libraries are folded"),
]

# Playwright's own waiting looks only twice a second after the first moments.
_WAIT_UNTIL_DRAWN = """async (selector) => {
  while (!document.querySelector(selector)) {
    if (performance.now() > 20000) throw new Error(`${selector} never came`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resume) => setTimeout(resume));
}"""

# Acts, waits until the view has changed and nothing is pending, then waits for the frame that shows it.
_TIME_STEP = """async (action) => {
  const view = () => document.querySelector(".view").innerHTML;
  const headings = [...document.querySelectorAll("[role=columnheader] button")];
  const press = new KeyboardEvent("keydown", { key: action.key, bubbles: true, cancelable: true });
  const task = () => new Promise((resume) => setTimeout(resume));
  const before = view();
  const began = performance.now();
  if (action.key) document.activeElement.dispatchEvent(press);
  if (action.sort) headings.find((heading) => heading.textContent === action.sort).click();
  if (action.search) {
    const input = document.querySelector(".search input");
    input.value = action.search;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  while (view() === before || document.querySelector("[aria-busy=true]")) {
    if (performance.now() - began > 20000) throw new Error(`nothing came of ${JSON.stringify(action)}`);
    await task();
  }
  await new Promise(requestAnimationFrame);
  await task();
  return performance.now() - began;
}"""


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        large = write_large_profile(Path(folder, "large.wprof"), bushy_parents(NODES), PASSES)
        write_large_profile(Path(folder, "app.wprof"), bushy_parents(NODES), PASSES, as_app=True)
        deep = write_large_profile(Path(folder, "deep.wprof"), np.arange(DEPTH) - 1, 1)
        browser = launch_chromium(playwright)
        with _viewing(browser, large) as (page, url):
            yield _first_view("overview", page, url, f".cards {RANKED}")
            check_equal("Calls in the overview", overview_figure(page, "Calls"), TIMELINE_CALLS)
        with _viewing(browser, large) as (page, url):
            yield _first_view("timeline", page, f"{url}#profile=large&tab=timeline", DRAWN_CHART)
            check_chart(page)
        with _viewing(browser, large) as (page, url):
            yield _first_view("call tree", page, f"{url}#profile=large&tab=tree", ROWS)
            check_calls_shown(page, PASSES)
            yield from _steps(browser, page)
        for name, profile, tab, selector, text in OTHER_VIEWS:
            with _viewing(browser, Path(folder, f"{profile}.wprof")) as (page, url):
                yield _first_view(name, page, f"{url}#profile={profile}&tab={tab}", selector)
                check(f"the view of {name} has {text!r}", text in page.inner_text("main"))
        with _viewing(browser, deep) as (page, url):
            yield _first_view(f"call tree, {DEPTH:,} levels", page, f"{url}#profile=deep&tab=tree", ROWS)
            check_calls_shown(page, 1)
            page.keyboard.press("Home")
            yield _step(f"Open all of {DEPTH:,} levels", page, _keys("ArrowLeft", "*", "End"))
            level = page.locator("[role=row][aria-selected=true]").get_attribute("aria-level")
            yield Figure("Deepest level reached", int(level or 0), "levels", at_least=DEPTH)


def _steps(browser: Browser, page: Page) -> Iterator[Figure]:
    memory = [_tab_megabytes(browser)]

    def step(measure: str, actions: list[Action]) -> Figure:
        figure = _step(measure, page, actions)
        memory.append(_tab_megabytes(browser))
        return figure

    page.keyboard.press("Home")
    yield step("Expand and collapse, top-down", _keys("ArrowLeft", "ArrowRight", "ArrowLeft", "h"))
    yield step("Sort, top-down", [{"sort": title} for title in ("Own", "Function", "Mean", "Total")])
    searches = [{"search": text} for text in ("f", "module7", "function_123", "Class4.")]
    yield step("Search, top-down", searches)
    page.get_by_label("Search functions").fill("")
    for view in ("Flat", "Bottom-up"):
        page.get_by_role("button", name=view).click()
        page.wait_for_selector(ROWS)
        yield step(f"Sort, {view.lower()}", [{"sort": title} for title in ("Calls", "Function", "Total")])
    page.get_by_role("treegrid").press("Home")
    yield step("Expand, bottom-up", _keys("ArrowRight", "ArrowDown", "ArrowRight"))
    page.keyboard.press("Escape")
    for tab, name in (("3", "flame graph"), ("4", "timeline")):
        page.keyboard.press(tab)
        page.wait_for_selector(DRAWN_CHART)
        yield step(f"Zoom, {name}", _keys(*"w" * 16, *"s" * 4))
    yield Figure("Memory of the tab, at its highest", max(memory), "MB", at_most=TAB_MB)


@contextmanager
def _viewing(browser: Browser, profile: Path) -> Iterator[tuple[Page, str]]:
    """A collector that has not read the profile yet, and a tab that has not seen the UI."""
    command = [sys.executable, "-m", "collector", "view", str(profile), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(match[0] for line in server.stdout or () if (match := re.search(r"http://\S+", line)))
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                yield page, url
        finally:
            server.terminate()


def _first_view(name: str, page: Page, url: str, selector: str) -> Figure:
    began = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.evaluate(_WAIT_UNTIL_DRAWN, selector)
    return Figure(f"First view: {name}", (time.perf_counter() - began) * 1000, "ms", at_most=FIRST_VIEW_MS)


def _keys(*keys: str) -> list[Action]:
    return [{"key": key} for key in keys]


def _step(measure: str, page: Page, actions: list[Action]) -> Figure:
    times = []
    for action in actions:
        page.wait_for_selector("[aria-busy=true]", state="detached")
        before = shown(page)
        times.append(page.evaluate(_TIME_STEP, action))
        check_step(page, action, before)
    return Figure(f"{measure} (slowest of {len(times)})", max(times), "ms", at_most=STEP_MS)


def _tab_megabytes(browser: Browser) -> float:
    """The resident size of the largest renderer process, shared libraries included."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = [psutil.Process(process["id"]) for process in processes if process["type"] == "renderer"]
    return max(renderer.memory_info().rss for renderer in renderers) / 1e6
