"""The home page, live recordings, hostile text, and profiles that cannot be shown."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.large_profile import write_large_profile
from collector.model.profile import Function, Notice
from collector.model.timeline import Event
from tests.support.command import COLLECTOR, collector
from tests.support.fib_app import fib_app, fib_calls, open_app, wait_for
from tests.support.recording import PYODIDE, serve, stored_profiles, write_app
from tests.support.synthetic import Call, write_profile
from tests.web_ui.screen import ROWS, cell, row_of, settle, show

MARKUP = '</script><!--<img src=x onerror="window.injected=1">'
# Lists what the page's workers tell it, and so the collector's commands as they take effect.
NOTE_COMMANDS = """
  window.heard = [];
  window.Worker = new Proxy(Worker, { construct(...parts) {
    const worker = Reflect.construct(...parts);
    worker.addEventListener("message", ({ data }) => heard.push(data));
    return worker;
  } });"""
PYTHON_APP = """<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { loadPyodide } from "./pyodide/pyodide.mjs";
  window.python = (await loadPyodide()).runPython;
  python("def one(): pass\\ndef two(): pass\\ndef stuck():\\n    while True: pass");
  window.done = true;
</script>"""
SECOND_ROW_OPACITIES_ARE = """(expected) => {
  const canvas = document.querySelector(".chart canvas");
  const alphaAt = (share) => canvas?.getContext("2d").getImageData(canvas.width * share, 78, 1, 1).data[3];
  const describe = (alpha) => (alpha === 255 ? "solid" : alpha > 0 ? "faint" : "blank");
  return [0.27, 0.77].map(alphaAt).map(describe).join(" ") === expected;
}"""
NOTE_CANVAS_TEXT = """
  window.drawn = new Set();
  const prototype = CanvasRenderingContext2D.prototype;
  prototype.fillText = new Proxy(prototype.fillText, { apply(draw, context, parts) {
    drawn.add(parts[0]);
    return draw.apply(context, parts);
  } });"""
DROP = """(bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.wprof"));
  dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


@pytest.fixture
def store():
    folder = Path(os.environ["WASMSCOPE_STORE"])
    folder.mkdir()
    return folder


def test_home_from_empty_to_dropped_renamed_and_deleted(page, tmp_path):
    write_profile(tmp_path / "run.wprof", {"main": [Call("app.f", 0, 10)]}, label="first")
    with serve() as served:
        show(page, served, "profiles")
        expect(page.get_by_text(f"{served.ui}shim.js")).to_be_visible()
        page.evaluate(DROP, list(b"not a profile"))
        expect(page.get_by_role("alert")).to_contain_text("dropped.wprof")
        page.evaluate(DROP, list((tmp_path / "run.wprof").read_bytes()))
        expect(page.get_by_text("Hottest functions")).to_be_visible()
        show(page, served, "profiles")
        page.get_by_label("Rename first").click()
        page.get_by_label("Name", exact=True).fill("second")
        page.keyboard.press("Enter")
        page.get_by_label("Delete second").click()
        assert [profile.info.label for profile in stored_profiles()] == ["second"]
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(page.get_by_text("No profiles yet")).to_be_visible()
    assert stored_profiles() == []


@pytest.fixture
def app_context(chromium):
    with chromium.new_context() as context:
        context.add_init_script(NOTE_COMMANDS)
        yield context


def wait_for_command(app, kind):
    wait_for(app, f"heard.splice(0).some((message) => message.type === '{kind}')")


def test_a_live_tree_grows_and_keeps_its_selection_and_scroll(app_context, page, tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(30)")) as served:
        app = open_app(app_context, served.app)
        page.set_viewport_size({"width": 1024, "height": 500})
        show(page, served, "profiles")
        expect(page.locator(".badge.live")).to_be_visible()
        page.locator(".profile-name a").click()
        page.get_by_role("link", name="Call tree").click()
        page.get_by_role("treegrid").press("Home")
        page.keyboard.press("*")
        page.keyboard.press("End")
        selected = page.locator(f"{ROWS}[aria-selected=true]")
        expect(selected).to_have_attribute("aria-level", "30")
        expect(cell(selected, "calls")).to_have_text("2")
        place = selected.bounding_box()["y"]
        app.evaluate("fib(30)")
        expect(cell(selected, "calls")).to_have_text("4")
        assert selected.bounding_box()["y"] == place

        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("button", name="Start")).to_be_visible()
        wait_for_command(app, "pause")
        app.evaluate("fib(30)")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        wait_for_command(app, "pause")
        app.evaluate("fib(5)")
        expect(page.locator(".panel-figures dd").first).to_have_text(f"{2 * fib_calls(30) + fib_calls(5):,}")
        app.close()


def test_python_filters_change_live_and_a_stuck_app_shows_its_stack(app_context, page, tmp_path):
    app_folder = write_app(tmp_path / "app", {"index.html": PYTHON_APP})
    with serve(app_folder, "--pyodide", PYODIDE, "--include", "__main__.one") as served:
        app = open_app(app_context, served.app)
        app.evaluate("python('one(), two(); 0')")
        show(page, served, "profiles")
        page.locator(".profile-name a").click()
        page.get_by_role("link", name="Call tree").click()
        page.get_by_role("button", name="Flat").click()
        expect(page.locator(ROWS)).to_have_count(1)
        page.get_by_role("button", name="Filters").click()
        page.get_by_label("Pattern 1").fill("__main__")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        wait_for_command(app, "filter")
        app.evaluate("python('one(), two(); 0')")
        expect(cell(row_of(page, "__main__.one"), "calls")).to_have_text("2")
        expect(cell(row_of(page, "__main__.two"), "calls")).to_have_text("1")
        app.evaluate("setTimeout(() => python('stuck()'))")
        expect(page.get_by_label("Stack of main").get_by_role("listitem").first).to_contain_text(
            "__main__.stuck"
        )
        app.context.close()


@pytest.mark.parametrize("is_export", [False, True], ids=["served", "one file"])
def test_markup_stays_text(page, store, tmp_path, is_export):
    write_profile(
        store / "odd.wprof",
        {MARKUP: [Call(Function(MARKUP, "python", MARKUP, MARKUP, 1, source="key"), 0, 9000)]},
        events=[Event(0, "interaction", MARKUP, 0, 9000, {MARKUP: MARKUP})],
        sources={"key": MARKUP},
        url=f"javascript:window.injected=1//{MARKUP}",
        label=MARKUP,
        warnings=[Notice("odd", MARKUP)],
    )
    collector("export", "odd", "--format", "html", "-o", tmp_path / "odd.html")
    with serve() as served:
        address = (tmp_path / "odd.html").as_uri() if is_export else served.ui
        tabs = [f"profile=odd&function=0&tab={tab}" for tab in ("overview", "tree", "flame", "timeline")]
        for fragment in ["profiles", *tabs]:
            page.goto(f"{address}#{fragment}")
            settle(page)
            expect(page.locator("body")).to_contain_text(MARKUP)
            assert page.locator("img, [href^=javascript]").count() == 0
        expect(page.locator(".source .marked")).to_have_text(MARKUP)
        assert page.evaluate("window.injected") is None


def test_what_cannot_be_shown_is_explained(page, store):
    write_profile(store / "empty.wprof", {"main": []})
    write_profile(store / "cut.wprof", {"main": [Call("app.f", 0, None)]}, duration_us=9000, complete=False)
    (store / "broken.wprof").write_text("notes" * 99)
    with serve() as served:
        for fragment, text in {
            "profile=empty&tab=tree": "This profile has no calls",
            "profile=empty&tab=timeline": "timeline",
            "profile=empty": "The page had no shared memory",
            "profile=broken": "This profile cannot be opened",
            "profile=cut&tab=tree&section=absent": "This view cannot be shown",
            "profile=cut": "was cut off after running for 9.0 ms",
        }.items():
            show(page, served, fragment)
            expect(page.locator("main")).to_contain_text(text)
        (store / "cut.wprof").unlink()
        expect(page.locator("main")).to_contain_text("This profile is not here")
        show(page, served, "profile=empty")
        settle(page)
    expect(page.get_by_role("alert")).to_contain_text("collector")


def test_view_opens_a_single_file_at_once_and_a_very_deep_tree_works(page, tmp_path):
    write_large_profile(tmp_path / "deep.wprof", np.arange(5000) - 1, 1)
    command = [*COLLECTOR, "view", tmp_path / "deep.wprof", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewing:
        try:
            page.goto(viewing.stdout.readline().split()[-1])
            page.get_by_role("link", name="Call tree").click()
            page.get_by_role("treegrid").press("Home")
            page.keyboard.press("*")
            page.keyboard.press("End")
            expect(page.locator(f"{ROWS}[aria-selected=true]")).to_have_attribute("aria-level", "5000")
            assert page.locator(ROWS).count() < 100
        finally:
            viewing.terminate()


def test_calls_thinner_than_a_pixel_are_drawn_and_a_search_dims_the_others(page, store):
    calls = [Call("app.early" if at < 3000 else "app.late", at, at + 1) for at in range(6000)]
    write_profile(store / "thin.wprof", {"main": [Call("app.run", 0, 6000, calls)]})
    with serve() as served:
        show(page, served, "profile=thin&tab=timeline")
        settle(page)
        page.wait_for_function(SECOND_ROW_OPACITIES_ARE, arg="solid solid")
        page.get_by_label("Search functions").fill("late")
        page.wait_for_function(SECOND_ROW_OPACITIES_ARE, arg="faint solid")


@pytest.mark.parametrize(("end_us", "has_room"), [(5020, False), (5400, True)])
def test_a_ruler_label_is_drawn_whole_or_not_at_all(page, store, end_us, has_room):
    write_profile(store / "short.wprof", {"main": [Call("app.run", 0, 6000)]})
    page.add_init_script(NOTE_CANVAS_TEXT)
    with serve() as served:
        show(page, served, f"profile=short&tab=timeline&zoom=0_{end_us}")
        wait_for(page, "drawn.has('4.5 ms')")
        assert page.evaluate("drawn.has('5.0 ms')") == has_room


@pytest.mark.parametrize(("downloads", "order"), [(10, ["Network", "main"]), (200, ["main", "Network"])])
def test_parallel_downloads_do_not_push_the_calls_out_of_view(page, store, downloads, order):
    events = [Event(0, "resource", f"{number}.dll", number, 1000) for number in range(downloads)]
    write_profile(store / "app.wprof", {"main": [Call("app.run", 0, 6000)]}, events=events)
    page.set_viewport_size({"width": 1024, "height": 500})
    with serve() as served:
        show(page, served, "profile=app&tab=timeline")
        titles = page.locator(".chart").get_by_role("button")
        expect(titles).to_have_text(order)
        expect(titles.filter(has_text="main")).to_be_in_viewport()
