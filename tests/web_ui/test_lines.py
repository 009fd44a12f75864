"""Lines and memory on the screen, served and in the one-file export."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.counted import MB, own, spent, write_counted
from tests.support.in_process import run
from tests.support.pantry import write_pantry
from tests.support.recording import serve
from tests.web_ui.screen import cell, go_to, press, row_of, settle, show, view_width


@pytest.fixture(scope="module")
def pantry(tmp_path_factory):
    store = tmp_path_factory.mktemp("pantry")
    write_pantry(store / "pantry.wprof")
    write_pantry(store / "fuller.wprof", kept=5 * MB, preamble="import json\n")
    paths = {(own("f"),): spent(ms=95), (own("f"), 2): spent(300, ms=5)}
    write_counted(store / "partial.wprof", paths, source="def f():\n    work()\n", partial=[own("f")])
    with serve("--store", store) as served:
        served.store = store
        yield served


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def open_either(page, pantry, tmp_path, is_file, fragment, *command):
    if is_file:
        run(*command, "--format", "html", "-o", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
    else:
        show(page, pantry, fragment)


either = pytest.mark.parametrize("is_file", [False, True], ids=["served", "file"])


@either
def test_the_overview_leads_to_the_line_and_each_view_follows_the_metric(page, pantry, tmp_path, is_file):
    open_either(page, pantry, tmp_path, is_file, "profile=pantry", "export", pantry.store / "pantry.wprof")
    expect(region(page, "Hottest line")).to_contain_text("app.py:3 in app.add takes 360 ms in 6 hits")
    expect(region(page, "Hottest line")).to_contain_text("json.dumps(ITEMS)  # <b>@someone</b>")
    expect(region(page, "Memory")).to_contain_text("each click on #add keeps 2.0 MB")

    region(page, "Memory").get_by_role("button", name="app.py:5").click()
    marked = page.locator(".source .marked")
    expect(marked).to_have_text(re.compile(r"5.0 MB6×\s+CACHE"))
    expect(cell(row_of(page, "add"), "total")).to_have_text("20.0 MB")
    press(page, "Allocated")
    expect(marked).to_have_text(re.compile(r"~60.0 MB6×\s+text ="))
    press(page, "Bottom-up")
    expect(cell(row_of(page, "add"), "own")).to_have_text("~95.0 MB")
    go_to(page, "Flame graph")
    expect(page.get_by_text("Width is total allocated bytes")).to_be_visible()
    expect(view_width(page)).to_have_text("100%")
    press(page, "Time")
    expect(view_width(page)).to_have_text("1.50 s")
    expect(marked).to_have_text(re.compile(r"360 ms6×\s+text ="))
    expect(marked.locator(".gutter")).to_have_attribute("title", "60.0% of the function’s time. 6 hits")


@either
def test_a_comparison_goes_by_live_bytes(page, pantry, tmp_path, is_file):
    files = (pantry.store / "pantry.wprof", pantry.store / "fuller.wprof")
    open_either(
        page, pantry, tmp_path, is_file, "profile=fuller&base=pantry", "compare", *files, "--metric", "live"
    )
    if not is_file:
        press(page, "Live")
    expect(region(page, "Verdict")).to_contain_text("More live bytes: app.add has 18.0 MB more")
    expect(cell(row_of(page, "add"), "own-change")).to_have_text("+18.0 MB")
    region(page, "Verdict").get_by_role("button").click()
    expect(page.locator(".line-changes td")).to_have_text(
        ["+18.0 MB", "", "12.0 MB", "30.0 MB", "5: ITEMS.append(bytes(2_000_000))"]
    )
    expect(page.locator(".source .marked")).to_contain_text("30.0 MB")


def test_partial_lines_are_marked_and_a_missing_metric_is_explained(page, pantry):
    show(page, pantry, "profile=partial&tab=tree&function=0&v=2")
    expect(page.locator(".source [data-line='2'] .gutter")).to_have_text("≥5.0 ms≥300×")
    expect(page.locator(".source .marked")).to_contain_text("def f")
    expect(region(page, "Source")).to_contain_text("--lines app.f")
    expect(page.get_by_role("group", name="Metric")).to_have_count(0)
    show(page, pantry, "profile=partial&tab=tree&measure=live")
    expect(page.get_by_text("Record it again with --memory")).to_be_visible()
    press(page, "Show the whole profile")
    expect(cell(row_of(page, "f"), "total")).to_have_text("100 ms")


def test_a_file_without_source_quotes_no_line(page, pantry, tmp_path):
    open_either(page, pantry, tmp_path, True, "", "export", pantry.store / "pantry.wprof", "--no-source")
    expect(region(page, "Memory")).to_contain_text("app.py:4")
    settle(page)
    assert "ITEMS" not in page.inner_text("body")
