"""The view of frames."""

from playwright.sync_api import expect

from tests.support.command import collector
from tests.support.game import write_game
from tests.support.recording import serve
from tests.web_ui.screen import cell, press, row_of, show, table_rows


def heading(page, frame):
    return page.get_by_role("heading", name=f"Frame {frame} against a usual frame")


def test_the_overview_leads_to_a_slow_frame_and_to_its_tree(page, store):
    write_game(store / "game.wprof")
    with serve("--store", store) as served:
        show(page, served, "profile=game")
        expect(page.get_by_role("region", name="Slow frames")).to_contain_text("tick › <b>collide</b> ×708")
        press(page, "See the frames")
        expect(page.locator(".tiles dd")).to_have_text(["40", "4.0 ms", "34.0 ms", "74.0 ms", "3"])
        expect(heading(page, 30)).to_be_visible()
        strip = page.get_by_role("slider", name="Frame")
        strip.click(position={"x": strip.bounding_box()["width"] * 9.5 / 40, "y": 50})
        expect(heading(page, 10)).to_be_visible()
        assert table_rows(page)[1] == ["<b>collide</b>", "50.8 ms", "800 µs", "508", "8"]
        strip.press("ArrowRight")
        page.reload()
        expect(heading(page, 11)).to_be_visible()
        press(page, "See its call tree")
        expect(cell(row_of(page, "tick"), "total")).to_have_text("4.0 ms")


def test_an_exported_page_has_the_slow_frames(page, tmp_path):
    game = write_game(tmp_path / "game.wprof", sampled=["<b>collide</b>"])
    collector("export", game, "--format", "html", "-o", tmp_path / "game.html")
    page.goto(f"{(tmp_path / 'game.html').as_uri()}#tab=frames")
    slow = page.get_by_role("region", name="Frames over budget")
    expect(slow.locator(".badge")).to_have_text(["sampled"] * 2)
    slow.get_by_text("no recorded function").click()
    expect(heading(page, 20)).to_be_visible()
