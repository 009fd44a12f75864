"""Hostile text, charts at their limits, and profiles that cannot be shown."""

import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.large_profile import write_large_profile
from collector.model.profile import Function, Notice
from collector.model.timeline import Event
from tests.support.command import COLLECTOR, collector
from tests.support.fib_app import wait_for
from tests.support.recording import serve
from tests.support.synthetic import Call, write_profile
from tests.web_ui.screen import NOTE_CANVAS_TEXT, ROWS, settle, show

MARKUP = '</script><!--<img src=x onerror="window.injected=1">'
SECOND_ROW_OPACITIES_ARE = """(expected) => {
  const canvas = document.querySelector(".chart canvas");
  const alphaAt = (share) => canvas?.getContext("2d").getImageData(canvas.width * share, 78, 1, 1).data[3];
  const describe = (alpha) => (alpha === 255 ? "solid" : alpha > 0 ? "faint" : "blank");
  return [0.27, 0.77].map(alphaAt).map(describe).join(" ") === expected;
}"""


@pytest.mark.parametrize("is_export", [False, True], ids=["served", "one file"])
def test_markup_stays_text(page, store, tmp_path, is_export):
    write_profile(
        store / "odd.wprof",
        {MARKUP: [Call(Function(MARKUP, "python", MARKUP, MARKUP, 1, source="key"), 0, 9000)]},
        events=[
            Event(0, "interaction", MARKUP, 0, 9000, {MARKUP: MARKUP}),
            Event(0, "resource", MARKUP, 0, 10),
        ],
        sources={"key": MARKUP},
        url=f"javascript:window.injected=1//{MARKUP}",
        label=MARKUP,
        warnings=[Notice("odd", MARKUP)],
    )
    collector("export", "odd", "--format", "html", "-o", tmp_path / "odd.html")
    with serve() as served:
        address = (tmp_path / "odd.html").as_uri() if is_export else served.ui
        views = ("overview", "tree", "flame", "timeline", "startup", "sections", "modules")
        tabs = [f"profile=odd&function=0&tab={tab}&v=2" for tab in views]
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
