"""The main tests of tests/web_ui, in Firefox and WebKit."""

import pytest
from selenium.webdriver import Keys

from benchmarks.ui_checks import SHARE_IN_COLOUR
from tests.support.command import collector
from tests.support.fib_app import fib_app, fib_calls, open_app
from tests.support.recording import Report, eventually, serve, stored_profiles
from tests.web_ui.screen import ROWS, shown_ms
from tests.web_ui.shop import CLICK, write_shop
from tests.web_ui.test_place import OPENED
from tests.web_ui.test_views import CLICKS, GUILTY, MARKED_IN_GUILTY, guilty_name

NAMES = f"{ROWS} .function-name"
SELECTED = f"{ROWS}[aria-selected=true] .function-name"
WIDTH = ".zoom-controls > span"


def open_only_save(window):
    window.toggle("app.draw")
    window.toggle("app.save")
    window.click(ROWS, "app.cell")


def expect_place(window, names=OPENED):
    window.expect(NAMES, names)
    window.expect(SELECTED, ["app.cell"])


@pytest.mark.parametrize("runtime", GUILTY)
def test_the_flat_view_shows_the_reports_figures(window, viewer, recordings, runtime):
    report = recordings[runtime]
    name = guilty_name(report, runtime)
    window.open(f"{viewer.ui}#profile={runtime}&tab=tree&view=flat&sort=total&libraries=shown")
    window.find(".search input").send_keys(GUILTY[runtime])
    eventually(lambda: all(GUILTY[runtime] in text for text in window.texts(NAMES)))
    assert window.cell(name, "calls") == f"{report.figure(name):,}"
    assert report.figure(name, "total_ms") == shown_ms(window.cell(name, "total"))
    assert report.figure(name, "self_ms") == shown_ms(window.cell(name, "own"))


def test_from_a_slow_click_to_the_guilty_line(window, viewer, recordings):
    name = GUILTY["python"]
    during_click = Report(recordings["python"].path, "--section", CLICKS["python"])
    window.open(f"{viewer.ui}#profile=python")
    window.find(".cause", CLICKS["python"])
    window.click("button.ranked", CLICKS["python"])
    window.press("Hot path")
    window.click(ROWS, name)
    window.find(".source", "def find_customer")
    window.find(MARKED_IN_GUILTY)
    assert window.texts(".panel-figures dd")[0] == f"{during_click.figure(name):,}"


def test_the_place_survives_other_views_back_and_a_reload(window, shop):
    window.open(f"{shop.ui}#profile=shop&tab=tree")
    open_only_save(window)
    for view in ("Bottom-up", "Flat", "Top-down", "Flame graph"):
        window.press(view)
    window.find(".chart")
    window.driver.back()
    expect_place(window)
    window.driver.refresh()
    expect_place(window)


def test_the_keyboard_reshapes_the_tree_and_keeps_its_focus(window, shop):
    window.open(f"{shop.ui}#profile=shop&tab=tree")
    window.find(ROWS)
    window.keys(Keys.HOME, Keys.DOWN)
    window.expect(".panel h2", ["app.draw"])
    window.keys("f")
    window.expect(NAMES, ["app.draw", "app.cell"])
    window.find(".chip button").send_keys(Keys.ENTER)
    window.find(ROWS, "app.main")
    assert window.driver.switch_to.active_element.get_attribute("role") == "treegrid"
    window.keys("?")
    window.find("dialog[open]", "Expand the hot path")


def test_charts_draw_and_follow_the_pointer(window, shop):
    def has_bars():
        return window.driver.execute_script(
            f"return ({SHARE_IN_COLOUR})(arguments[0])", window.find(".chart canvas")
        )

    window.open(f"{shop.ui}#profile=shop&tab=flame")
    eventually(has_bars)
    window.pointer_at(100, 56).perform()
    window.find("[role=tooltip]", "app.draw")
    window.pointer_at(100, 56).click().perform()
    window.expect(".panel h2", ["app.draw"])
    window.keys(Keys.ENTER)
    window.expect(WIDTH, ["166 ms"])
    window.press("Timeline")
    window.expect(WIDTH, ["6.02 s"])
    eventually(has_bars)
    width = window.find(".chart canvas").size["width"]
    drag = window.pointer_at(round(width * 3.5 / 6.02), 10).click_and_hold()
    drag.move_by_offset(round(width / 6.02), 0).release().perform()
    window.find(".chip", "Time")
    window.press("Call tree")
    assert window.cell("app.main", "total") == "160 ms"


def test_the_tables(window, shop):
    window.open(f"{shop.ui}#profile=shop&tab=startup")
    window.find("h2", "The start took 2.40 s")
    window.press("Modules")
    window.expect("tbody td:last-child", ["68.4%", "25.2%", "6.5%"])
    window.press("Sections")
    window.press("160 ms (run 2)")
    assert window.cell("app.main", "total") == "160 ms"


def test_two_profiles_are_picked_compared_and_swapped(window, shop):
    window.open(f"{shop.ui}#profiles")
    for name in ("shop", "slower"):
        window.find("tbody tr", name).find_element("css selector", "input").click()
    window.click("button.primary", "Compare")
    window.click(".verdict button", "app.cell")
    window.expect(".change .added", ["+     return 2"])
    window.click("[aria-label^=Swap]")
    window.expect(".change .added", ["+     return 1"])
    window.expect(SELECTED, ["app.cell"])
    assert window.cell("app.cell", "own-change") == "−600 ms"


def test_a_profile_is_renamed_and_deleted(window, tmp_path):
    write_shop(tmp_path / "store/shop.wprof", label="first")
    with serve() as served:
        window.open(f"{served.ui}#profiles")
        window.click("[aria-label='Rename first']")
        window.find("dialog input").send_keys(Keys.END, " run", Keys.ENTER)
        window.click("[aria-label='Delete first run']")
        window.click("dialog button", "Delete")
        window.find("h1", "No profiles yet")


def test_the_one_file_export_works_from_disk(window, shop, tmp_path):
    output = tmp_path / "click.html"
    collector("export", shop.store / "shop.wprof", "--format", "html", "--section", CLICK, "-o", output)
    window.open(output.as_uri())
    window.click(".cause button", "app.cell")
    window.find(".source .marked", "def cell")
    assert window.cell("app.cell", "total") == "124 ms"


def test_a_live_tree_grows_and_can_be_stopped(window, chromium, tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(10)"), "--no-js") as served:
        app = open_app(chromium, served.app)
        (profile,) = eventually(stored_profiles)
        window.open(f"{served.ui}#profile={profile.info.id}&tab=tree&view=flat")
        window.expect(".calls .value", [f"{fib_calls(10):,}"])
        app.evaluate("fib(10)")
        window.expect(".calls .value", [f"{2 * fib_calls(10):,}"])
        window.press("Stop")
        window.expect(".top-bar .badge", ["Stopped"])
        app.close()
