"""The UI keeps the user's place, and the keyboard's focus."""

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.large_profile import write_large_profile
from tests.support.recording import serve
from tests.support.synthetic import write_profile
from tests.web_ui.screen import cell, go_to, listed, press, row_of, selected_row, settle, show, view_width
from tests.web_ui.shop import CLICK, call

OPENED = ["app.main", "app.draw", "app.load", "app.save", "app.cell", "jobs.index", "app.boot"]
UNREACHED = """() => [...document.querySelectorAll("a[href], button:enabled, input, select")]
  .filter((control) => control.checkVisibility() && !window.reached.has(control))
  .map((control) => control.outerHTML)"""


def open_only_save(page):
    """Not what the tree opens by itself."""
    row_of(page, "app.draw").locator(".twisty").click()
    row_of(page, "app.save").locator(".twisty").click()
    row_of(page, "app.cell").click()


def expect_place(page, names=OPENED):
    expect(listed(page)).to_have_text(names)
    expect(selected_row(page)).to_contain_text("app.cell")


def test_open_rows_and_selection_survive_other_views_a_search_and_back(page, shop):
    show(page, shop, "profile=shop&tab=tree")
    open_only_save(page)
    expect_place(page)
    press(page, "Bottom-up")
    selected_row(page).locator(".twisty").click()
    expect(selected_row(page)).to_have_attribute("aria-expanded", "true")
    press(page, "Flat")
    press(page, "Top-down")
    expect_place(page)
    press(page, "Bottom-up")
    expect(selected_row(page)).to_have_attribute("aria-expanded", "true")
    page.go_back()
    page.get_by_label("Search functions").fill("load")
    expect(row_of(page, "app.save")).to_have_count(0)
    page.get_by_label("Search functions").fill("")
    expect_place(page)
    go_to(page, "Flame graph")
    go_to(page, "Call tree")
    expect_place(page)


@pytest.mark.parametrize("leave", ["reload", "link"])
def test_the_last_of_quick_changes_survives(page, shop, leave):
    show(page, shop, "profile=shop&tab=tree")
    settle(page)
    # The URL lags by a timer.
    page.clock.install()
    page.clock.pause_at(4e9)
    open_only_save(page)
    if leave == "reload":
        page.reload()
    else:
        go_to(page, "Timeline")
        page.go_back()
    page.clock.resume()
    expect_place(page)


def test_sorting_keeps_the_selected_row_in_view_and_outlives_a_change_of_view(page, store):
    write_large_profile(store / "wide.wprof", np.minimum(np.arange(300) - 1, 0), 1)
    with serve() as served:
        show(page, served, "profile=wide&tab=tree&view=flat&sort=own")
        page.get_by_role("treegrid").press("Home")
        press(page, "Own")
        expect(selected_row(page)).to_have_attribute("aria-rowindex", "301")
        expect(selected_row(page)).to_be_in_viewport()
        press(page, "Top-down")
        expect(page.locator("[aria-sort=ascending]")).to_have_text("Own")


def test_swap_keeps_rows_selection_section_and_chips(page, shop):
    show(page, shop, "profile=slower&base=shop&tab=tree&sort=name")
    page.get_by_label("Section or interaction").select_option(label=f"{CLICK} (3×)")
    row_of(page, "app.load").click()
    press(page, "Hide")
    open_only_save(page)
    names = ["app.main", "app.draw", "app.save", "app.cell", "json.loads"]
    expect_place(page, names)
    for change in ("−600 ms", "+600 ms"):
        press(page, "Swap before and after")
        expect(cell(row_of(page, "app.draw"), "total-change")).to_have_text(change)
        expect_place(page, names)
        expect(page.locator(".chip")).to_contain_text("app.load")
        expect(page.get_by_label("Function", exact=True).get_by_role("heading", level=2)).to_have_text(
            "app.cell"
        )


def test_a_flame_graph_stays_zoomed_on_its_bar_as_the_profile_grows(page, store, tmp_path):
    def write(other_ms):
        calls = [call("app.watched", 0, 40), call("app.other", 40, 40 + other_ms)]
        write_profile(tmp_path / "next.wprof", {"main": calls}).replace(store / "run.wprof")

    write(20)
    with serve() as served:
        show(page, served, "profile=run&tab=flame")
        canvas = page.locator(".chart canvas")
        canvas.dblclick(position={"x": 200, "y": 36})
        expect(view_width(page)).to_have_text("41.6 ms")
        write(500)
        expect(page.locator(".heading-facts")).to_contain_text("540 ms")
        for _ in ("live", "reloaded"):
            canvas.hover(position={"x": 300, "y": 36})
            expect(page.get_by_role("tooltip")).to_contain_text("app.watched")
            expect(view_width(page)).to_have_text("41.6 ms")
            page.reload()


def test_a_double_click_does_not_press_what_the_first_click_put_under_it(page, shop):
    show(page, shop, "profile=shop&tab=tree&function=1")
    hide = page.get_by_role("button", name="Hide", exact=True).bounding_box()
    show(page, shop, "profile=shop&tab=tree&sort=name")
    rows = page.locator(".tree-row[aria-expanded]")
    expect(rows.first).to_be_visible()
    y = hide["y"] + hide["height"] / 2
    row = min(rows.all(), key=lambda row: abs(row.bounding_box()["y"] + 13 - y))
    name, was_open = row.locator(".function-name").text_content(), row.get_attribute("aria-expanded")
    top = row.bounding_box()["y"]
    page.mouse.move(hide["x"] + 10, min(max(y, top + 1), top + 25))
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.get_by_label("Function", exact=True)).to_be_visible()
    expect(row_of(page, name)).not_to_have_attribute("aria-expanded", was_open)
    expect(page.locator(".chip")).to_have_count(0)


def test_focus_is_kept_when_its_holder_goes(page, shop):
    show(page, shop, "profile=shop&tab=tree&function=1&steps=collapse")
    for button in ("Close the panel", "Undo: Collapsed recursion"):
        page.get_by_role("button", name=button).press("Enter")
        expect(page.get_by_role("treegrid")).to_be_focused()
    page.get_by_role("button", name="Flat").press("Enter")
    expect(page.get_by_text("One row per function")).to_be_visible()
    expect(page.get_by_role("button", name="Flat")).to_be_focused()
    page.keyboard.press("1")
    expect(page.get_by_role("main")).to_be_focused()


def test_tab_reaches_every_control(page, shop):
    views = ("overview", "tree&function=5", "timeline", "startup", "sections", "modules", "flame&base=slower")
    for fragment in ["profiles", *(f"profile=shop&tab={view}" for view in views)]:
        show(page, shop, fragment)
        settle(page)
        page.evaluate("""window.reached = new Set([document.activeElement]);
          addEventListener("focusin", ({ target }) => reached.add(target))""")
        for _ in range(120):
            if not (unreached := page.evaluate(UNREACHED)):
                break
            page.keyboard.press("Tab")
        assert unreached == [], fragment


def test_a_search_in_a_chart_is_counted(page, shop):
    show(page, shop, "profile=shop&tab=flame&search=cell")
    expect(page.locator(".status-line")).to_contain_text("2 matches · 133 ms, 42.9%")
    page.get_by_label("Search functions").fill("clel")
    expect(page.locator(".status-line")).to_contain_text("No match")
    page.get_by_label("Search functions").fill("json")
    go_to(page, "Timeline")
    expect(page.locator(".status-line")).to_contain_text("2 functions match")


def test_the_pickers_act_on_the_timeline(page, shop):
    show(page, shop, "profile=shop&tab=timeline")
    titles = page.locator(".track-title")
    expect(titles.filter(has_text="main")).to_have_count(1)
    page.get_by_label("Thread").select_option(label="worker")
    expect(titles).to_have_text(["Interactions", "Network", "Runtime", "worker"])
    page.get_by_label("Section or interaction").select_option(label=f"{CLICK} (3×)")
    expect(view_width(page)).to_have_text("2.47 s")
    page.get_by_label("Run", exact=True).select_option(label="The slowest run")
    expect(view_width(page)).to_have_text("192 ms")
    press(page, "Fit")
    expect(view_width(page)).to_have_text("6.02 s")
