"""Each view on real recordings, against `collector report`."""

import inspect

import pytest
from playwright.sync_api import expect

from examples.orders.shop.customers import find_customer
from tests.support.command import NODE_MODULES, collector
from tests.support.fib_app import fib_calls
from tests.support.recording import Report
from tests.web_ui.screen import ROWS, cell, row_of, settle, show, shown_ms

# Making a real recording of each runtime is slow.
pytestmark = pytest.mark.integration

GUILTY = {"python": "shop.customers.find_customer", "dotnet": "MyApp.Data.Shop.FindCustomer", "wasm": "fib"}
CLICKS = {"python": "click button#report", "dotnet": "click button#sort"}
each_runtime = pytest.mark.parametrize("runtime", GUILTY)
# The source opens at `def`, or at a line that holds much of the time, which depends on the machine's speed.
_LINES, _FIRST = inspect.getsourcelines(find_customer)
MARKED_IN_GUILTY = ", ".join(f".source .marked[data-line='{line}']" for line, _ in enumerate(_LINES, _FIRST))


def guilty_name(report, runtime):
    return next(name for name in report.names if name.partition("(")[0] == GUILTY[runtime])


@each_runtime
def test_the_flat_view_and_the_panel_show_the_reports_figures(page, viewer, recordings, runtime):
    report = recordings[runtime]
    name = guilty_name(report, runtime)
    show(page, viewer, f"profile={runtime}&tab=tree&view=flat&sort=total&libraries=shown")
    page.get_by_label("Search functions").fill(GUILTY[runtime])
    row = row_of(page, name)
    expect(cell(row, "calls")).to_have_text(f"{report.figure(name):,}")
    assert report.figure(name, "total_ms") == shown_ms(cell(row, "total").inner_text())
    assert report.figure(name, "self_ms") == shown_ms(cell(row, "own").inner_text())
    row.click()
    expect(page.locator(".panel-figures dd").first).to_have_text(f"{report.figure(name):,}")
    settle(page)
    counts = page.get_by_role("region", name="Callers").locator(".ranked-detail").all_inner_texts()
    assert sum(int(count.strip("×").replace(",", "")) for count in counts) == report.figure(name)


@each_runtime
@pytest.mark.parametrize(("view", "reported"), [("top-down", "tree"), ("bottom-up", "bottom-up")])
def test_the_first_row_is_the_reports_heaviest_root(page, viewer, recordings, runtime, view, reported):
    report = Report(recordings[runtime].path, "--view", reported)
    column, figure = ("total", "total_ms") if view == "top-down" else ("own", "self_ms")
    root = max((node for node in report.nodes if node["parent"] is None), key=lambda node: node[figure])
    show(page, viewer, f"profile={runtime}&tab=tree&view={view}&libraries=shown")
    page.get_by_role("treegrid").press("Home")
    first = page.locator(f"{ROWS}[aria-selected=true]")
    expect(first).to_contain_text(report.functions[root["function"]]["name"])
    is_sampled = report.functions[root["function"]]["sampled"]
    expect(cell(first, "calls")).to_have_text("?" if is_sampled else f"{root['calls']:,}")
    expect(first.locator(".badge.sampled")).to_have_count(int(is_sampled))
    assert root[figure] == shown_ms(cell(first, column).inner_text())


@each_runtime
def test_the_overview_ranks_the_hottest_function_first(page, viewer, recordings, runtime):
    hottest = max(recordings[runtime].functions, key=lambda function: function["self_ms"])
    show(page, viewer, f"profile={runtime}&libraries=shown")
    first = page.locator("section", has_text="Hottest functions").last.locator(".ranked").first
    expect(first).to_contain_text(hottest["name"])
    assert hottest["self_ms"] == shown_ms(first.locator(".ranked-figure").inner_text())
    expect(page.locator(".trust")).to_contain_text("Times are corrected for it")


@pytest.mark.parametrize("runtime", CLICKS)
def test_from_a_slow_click_to_the_guilty_function(page, viewer, recordings, runtime):
    during_click = Report(recordings[runtime].path, "--section", CLICKS[runtime])
    name = guilty_name(during_click, runtime)
    show(page, viewer, f"profile={runtime}")
    page.get_by_role("button", name=CLICKS[runtime]).click()
    page.get_by_role("button", name="Hot path").click()
    row_of(page, name).first.click()
    expect(page.locator(".panel-figures dd").first).to_have_text(f"{during_click.figure(name):,}")
    if runtime == "python":
        expect(page.locator(".source")).to_contain_text("def find_customer")
        expect(page.locator(MARKED_IN_GUILTY)).to_be_visible()


@each_runtime
@pytest.mark.parametrize("tab", ["flame", "timeline"])
def test_charts_draw_zoom_and_jump_to_a_slow_call(page, viewer, recordings, runtime, tab):
    name = guilty_name(recordings[runtime], runtime)
    show(page, viewer, f"profile={runtime}&tab=tree&view=flat&search={GUILTY[runtime]}")
    row_of(page, name).click()
    if tab == "timeline":
        slowest = page.get_by_role("region", name="Slowest calls").get_by_role("button").first
        figure = slowest.locator(".ranked-figure").inner_text()
        slowest.click()
        expect(page.locator("p.for-readers[role=status]")).to_contain_text(f"{name}. ")
        expect(page.locator("p.for-readers[role=status]")).to_contain_text(figure)
    else:
        page.get_by_role("link", name="Flame graph").click()
    settle(page)
    width, canvas = page.get_by_title("The width of the view"), page.locator(".chart canvas")
    if tab == "flame":
        assert sum(node["self_ms"] for node in recordings[runtime].nodes) == shown_ms(width.inner_text())
    before, picture = width.inner_text(), canvas.screenshot()
    page.get_by_role("button", name="Zoom in").click()
    expect(width).not_to_have_text(before)
    assert canvas.screenshot() != picture


def test_a_tooltip_gives_the_figures_of_the_bar_under_the_pointer(page, viewer, recordings):
    show(page, viewer, "profile=wasm&tab=flame&steps=collapse")
    settle(page)
    page.locator(".chart canvas").hover(position={"x": 300, "y": 36})
    expect(page.get_by_role("tooltip")).to_contain_text(f"{fib_calls(27):,}")


def test_reshaping_by_keyboard_and_the_url_that_keeps_it(page, viewer, recordings):
    report, guilty = recordings["python"], GUILTY["python"]
    search = "regex=true&search=(find_customer|normalize_email)$"
    show(page, viewer, f"profile=python&tab=tree&view=flat&{search}")
    expect(page.locator(ROWS)).to_have_count(2)
    before = cell(row_of(page, guilty), "own").inner_text()
    row_of(page, "shop.customers.normalize_email").click()
    page.keyboard.press("x")
    expect(page.locator(ROWS)).to_have_count(1)
    expect(cell(row_of(page, guilty), "own")).not_to_have_text(before)
    assert report.figure(guilty, "total_ms") == shown_ms(cell(row_of(page, guilty), "own").inner_text())
    row_of(page, guilty).click()
    page.keyboard.press("f")
    expect(page.locator(".chip")).to_have_count(2)
    page.wait_for_url(lambda url: "steps=focus" in url)
    page.reload()
    expect(page.locator(".chip")).to_have_count(2)
    page.keyboard.press("u")
    expect(page.locator(ROWS)).to_have_count(2)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Expand the hot path")


def test_two_profiles_are_compared(page, viewer):
    show(page, viewer, "profiles")
    for name in ("wasm", "wasm-later"):
        page.get_by_label(f"Compare {name}", exact=True).check()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_role("button", name="Flat").click()
    expect(cell(row_of(page, "fib"), "calls-change")).to_have_text(f"+{fib_calls(28) - fib_calls(27):,}")
    page.get_by_role("link", name="Flame graph").click()
    expect(page.locator(".chart canvas")).to_be_visible()


def test_the_export_menu_gives_what_the_command_writes(page, viewer, recordings, tmp_path):
    show(page, viewer, "profile=wasm")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="collapsed").click()
    collector("export", recordings["wasm"].path, "--format", "collapsed", "-o", tmp_path / "stacks.txt")
    assert download.value.path().read_text() == (tmp_path / "stacks.txt").read_text()


def test_the_one_file_export_works_from_disk(page, recordings, tmp_path):
    report, name = recordings["python"], GUILTY["python"]
    collector("export", report.path, "--format", "html", "-o", tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    expect(page.get_by_text("Hottest functions")).to_be_visible()
    for tab in ("Flame graph", "Timeline"):
        page.get_by_role("link", name=tab).click()
        expect(page.locator(".chart canvas")).to_be_visible()
    page.get_by_role("link", name="Call tree").click()
    page.get_by_role("button", name="Flat").click()
    row_of(page, name).click()
    expect(page.locator(".panel-figures dd").first).to_have_text(f"{report.figure(name):,}")
    expect(page.locator(".source")).to_contain_text("def find_customer")
    expect(page.locator(MARKED_IN_GUILTY)).to_be_visible()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, viewer, theme):
    def violations():
        settle(page)
        page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text())
        found = page.evaluate("axe.run()")["violations"]
        serious = (one for one in found if one["impact"] in ("serious", "critical"))
        return [(one["id"], node["target"]) for one in serious for node in one["nodes"]]

    page.emulate_media(color_scheme=theme)
    views = ("overview", "tree", "flame", "timeline", "startup", "sections", "modules")
    tabs = [f"profile=python&tab={tab}" for tab in views]
    for fragment in ["profiles", *tabs, "profile=dotnet&tab=components", "profile=wasm-later&base=wasm"]:
        show(page, viewer, fragment)
        assert violations() == [], fragment
    show(page, viewer, "profile=python&tab=tree&view=flat")
    row_of(page, GUILTY["python"]).click()
    assert violations() == []
    page.keyboard.press("?")
    assert violations() == []
