"""What each view says about a profile whose figures are known."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from collector.model.profile import Function
from tests.support.command import ROOT, collector
from tests.support.fib_app import fib_app, open_app, wait_for
from tests.support.mixed_app import write_mixed_app
from tests.support.recording import ended_profiles, serve, write_app
from tests.support.synthetic import write_profile
from tests.web_ui.screen import (
    NOTE_CANVAS_TEXT,
    cell,
    go_to,
    listed,
    press,
    row_of,
    selected_row,
    show,
    table_rows,
    view_width,
)
from tests.web_ui.shop import CLICK, call

WASM_BUILDS = ROOT / "tests/symbols/fixtures"


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def download(page, entry):
    press(page, "Export")
    with page.expect_download() as saved:
        page.locator(".menu button").filter(has=page.get_by_text(entry, exact=True)).click()
    return saved.value.path()


def test_the_first_screen_names_the_causes_and_leads_to_them(page, shop):
    show(page, shop, "profile=shop")
    expect(region(page, "Start-up")).to_contain_text("2.40 s")
    expect(region(page, "Start-up")).to_contain_text("before download packages.zip (1.49 s)")
    cause = region(page, "Why the slowest was slow")
    expect(cause).to_contain_text(f"{CLICK}, took 160 ms69.4% of its 160 ms in functions is in app.cell")
    cause.locator("button", has_text="app.cell").click()
    expect(cell(selected_row(page), "total")).to_have_text("108 ms")


def test_libraries_are_folded_until_one_click_unfolds_them(page, shop):
    show(page, shop, "profile=shop&tab=tree&view=flat")
    expect(cell(row_of(page, "app.load"), "own")).to_have_text("90.0 ms")
    expect(row_of(page, "json.loads")).to_have_count(0)
    press(page, "Unfold")
    expect(cell(row_of(page, "app.load"), "own")).to_have_text("12.0 ms")
    show(page, shop, "profile=shop&tab=tree&search=json.scan")
    press(page, "Search the folded libraries too")
    expect(cell(row_of(page, "json.scan"), "own")).to_have_text("66.0 ms")


def test_a_focus_on_a_folded_frame_holds_all_that_it_stood_for(page, shop):
    show(page, shop, "profile=shop&tab=tree&search=json.loads")
    expect(cell(row_of(page, "json.loads"), "own")).to_have_text("78.0 ms")
    row_of(page, "json.loads").click()
    press(page, "Focus")
    expect(listed(page).first).to_have_text("json.loads")
    expect(cell(row_of(page, "json.loads"), "total")).to_have_text("78.0 ms")
    expect(region(page, "Selection")).to_contain_text("leaves out 232 ms")


def test_links_of_the_first_release_show_what_they_did(page, shop):
    show(
        page,
        shop,
        "profile=shop&tab=tree&steps=focus:4651768612626:3&function=4&node=14026424308933&open=2si6c5zti",
    )
    expect(listed(page)).to_have_text(["json.loads", "json.scan"])
    expect(selected_row(page)).to_contain_text("json.scan")
    show(
        page,
        shop,
        "profile=shop&tab=tree&view=bottom-up&function=7&node=4007806961571&open=2ht6bvi0v&chains=6",
    )
    expect(selected_row(page)).to_contain_text("app.save")
    expect(cell(selected_row(page), "own")).to_have_text("9.0 ms")


def test_slowest_calls_keep_to_the_focus_and_a_focus_that_matches_nothing_says_why(page, shop):
    show(page, shop, "profile=shop&tab=tree")
    row_of(page, "app.save").click()
    press(page, "Focus")
    region(page, "Callees").locator("button", has_text="app.cell").click()
    expect(region(page, "Slowest calls").locator(".ranked-figure")).to_have_text(["3.0 ms"] * 3)
    page.get_by_label("Thread").select_option(label="worker")
    for view in ("Call tree", "Flame graph", "Overview"):
        go_to(page, view)
        expect(page.locator(".view")).to_contain_text("focus on app.save: it did not run in the chosen")
    go_to(page, "Call tree")
    press(page, "Remove the focus")
    expect(listed(page)).to_have_text(["jobs.index"])


def test_an_export_holds_what_was_picked_in_the_overview(page, shop):
    show(page, shop, "profile=shop")
    region(page, "Slowest interactions").get_by_role("button").first.click()
    stacks = dict(line.rsplit(" ", 1) for line in download(page, "collapsed").read_text().splitlines())
    assert sum(map(int, stacks.values())) == 160_000


def test_the_tables_of_the_start_sections_and_modules(page, shop):
    show(page, shop, "profile=shop&tab=startup")
    expect(region(page, "Downloads").locator(".ranked")).to_have_text(
        ["packages.zipat 1.80 s400 ms", "runtime.wasm2.0 MB · at 0 ms300 ms"]
    )
    expect(region(page, "The time between")).to_contain_text("1.49 s")
    go_to(page, "Modules")
    assert [(row[0], *row[-4:]) for row in table_rows(page)] == [
        ("app", "19", "290 ms", "212 ms", "68.4%"),
        ("json library", "6", "78.0 ms", "78.0 ms", "25.2%"),
        ("jobs", "1", "20.0 ms", "20.0 ms", "6.5%"),
    ]
    go_to(page, "Sections")
    expect(page.get_by_role("table", name="Sections")).to_be_visible()
    assert table_rows(page) == [[CLICK, "3", "280 ms", "60.0 ms", "160 ms", "160 ms (run 2)"]]
    press(page, "160 ms (run 2)")
    expect(cell(row_of(page, "app.main"), "total")).to_have_text("160 ms")
    page.get_by_label("Run", exact=True).select_option(label="Run 3: 60.0 ms at 5.00 s")
    expect(cell(row_of(page, "app.main"), "total")).to_have_text("60.0 ms")


def test_components_unnamed_functions_and_missing_source(page, store):
    def method(name):
        return Function(f"Shop.Grid.{name}", "dotnet", "Shop")

    renders = [call(method("BuildRenderTree"), at, at + 5) for at in (0, 10)]
    unnamed = call(Function("wasm-function[7]", "wasm", "db.wasm", name_source="none"), 101, 199)
    query = call(Function("db_step", "wasm", "db.wasm"), 100, 200, unnamed)
    write_profile(store / "app.wprof", {"main": [*renders, call(method("Sort"), 20, 50), query]})
    with serve() as served:
        show(page, served, "profile=app")
        expect(region(page, "Where the time went")).to_contain_text(
            "71.4% of that is in db_step and any unnamed"
        )
        go_to(page, "Components")
        assert table_rows(page) == [["Shop.Grid", "2", "10.0 ms", "40.0 ms", "28.6%"]]
        press(page, "Shop.Grid")
        expect(region(page, "Source")).to_contain_text("PDB")


def test_the_flame_graph_of_a_comparison_has_no_time_axis(page, shop):
    page.add_init_script(NOTE_CANVAS_TEXT)
    show(page, shop, "profile=slower&base=shop&tab=flame")
    expect(view_width(page)).to_have_text("100%")
    wait_for(page, "drawn.has('50%')")
    assert not [text for text in page.evaluate("[...drawn]") if text.endswith((" ms", " s"))]


@pytest.mark.parametrize("is_export", [False, True], ids=["served", "one file"])
def test_a_comparison_leads_with_its_verdict_and_shows_the_changed_source(page, shop, tmp_path, is_export):
    show(page, shop, "profile=slower&base=shop")
    if is_export:
        page.goto(download(page, "html").rename(tmp_path / "compared.html").as_uri())
    verdict = region(page, "Verdict")
    expect(verdict).to_contain_text("Slower: app.cell takes 5.5 times as long")
    expect(verdict).to_contain_text("unchanged")
    verdict.locator("button", has_text="app.cell").click()
    expect(cell(selected_row(page), "own-change")).to_have_text("+600 ms")
    expect(page.locator(".change .removed")).to_have_text("- return 1")
    expect(page.locator(".change .added")).to_have_text("+ return 2")


def test_one_file_of_a_section_opens_on_it_and_holds_nothing_else(page, shop, tmp_path):
    output = tmp_path / "click.html"
    picked = ("--section", CLICK, "--occurrence", "slowest", "--no-source")
    collector("export", shop.store / "shop.wprof", "--format", "html", "-o", output, *picked)
    page.goto(output.as_uri())
    region(page, "Where the time went").locator("button", has_text="app.cell").click()
    expect(cell(selected_row(page), "total")).to_have_text("108 ms")
    expect(region(page, "Source")).to_contain_text("leaves it out")
    press(page, "Unfold")
    go_to(page, "Timeline")
    expect(page.locator(".track-title")).to_have_text(["Interactions", "main"])
    expect(page.get_by_role("link", name="Start-up")).to_have_count(0)


def test_wasm_source_comes_from_a_source_map_or_with_dwarf_from_a_folder(page, store, tmp_path):
    script = """for (const [file, name] of [["sourced.wasm", "spin"], ["shapes.wasm", "measure"]]) {
      const { instance } = await WebAssembly.instantiateStreaming(fetch(file), { env: { report() {} } });
      instance.exports[name](3);
    }"""
    built = ("emscripten/sourced.wasm", "emscripten/sourced.wasm.map", "shapes.wasm")
    files = {Path(name).name: (WASM_BUILDS / name).read_bytes() for name in built}
    text = (WASM_BUILDS / "shapes.cpp").read_text()
    sources = write_app(tmp_path / "project", {"src/shapes.cpp": text, "old/shapes.cpp": "// not this one"})
    with serve(fib_app(tmp_path / "app", script, files=files)) as served:
        app = open_app(page.context.browser, served.app)
        app.goto("about:blank")
        app.close()
        (profile,) = ended_profiles()
        show(page, served, f"profile={profile.info.id}&tab=tree&view=flat")
        row_of(page, "spin").click()
        expect(page.locator(".source")).to_contain_text("int spin(int rounds)")
        row_of(page, "measure").click()
        with page.expect_file_chooser() as chooser:
            press(page, "Choose the source folder")
        chooser.value.set_files(sources)
        expect(page.locator(".source .marked")).to_contain_text("int measure(int side)")
        expect(region(page, "Source")).to_contain_text("project/src/shapes.cpp")


def test_compiled_and_interpreted_methods(page, store):
    write_mixed_app(store / "app.wprof")
    with serve() as served:
        show(page, served, "profile=app")
        go_to(page, "AOT")
        expect(region(page, "[compiled → interpreted]")).to_contain_text("8.0% · 3 calls")
        region(page, "Fell back to the interpreter").get_by_role("button").first.click()
        expect(region(page, "Name")).to_contain_text("runs in the interpreter")
