"""Reads the UI as a user does."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

ROWS = "[role=treegrid] [aria-level]"
NOTE_CANVAS_TEXT = """
  window.drawn = new Set();
  const prototype = CanvasRenderingContext2D.prototype;
  prototype.fillText = new Proxy(prototype.fillText, { apply(draw, context, parts) {
    drawn.add(parts[0]);
    return draw.apply(context, parts);
  } });"""
_MS_PER_UNIT = {"s": 1000, "ms": 1, "µs": 1e-3, "ns": 1e-6}


def show(page, served, fragment):
    page.goto("about:blank")
    page.goto(f"{served.ui}#{fragment}")


def settle(page):
    page.wait_for_selector("main")
    expect(page.locator(".loading, [aria-busy=true]")).to_have_count(0)


def row_of(page, name):
    return page.locator(ROWS).filter(has=page.get_by_text(name, exact=True))


def cell(row, column):
    return row.locator(f".{column} .value")


def listed(page):
    """The names in the tree's rows. Use it with `to_have_text`."""
    return page.locator(f"{ROWS} .function-name")


def selected_row(page):
    return page.locator(f"{ROWS}[aria-selected=true]")


def go_to(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def view_width(page):
    return page.get_by_title("The width of the view")


def table_rows(page):
    """The cells of a table view."""
    page.wait_for_selector("tbody tr")
    return [[text.strip() for text in row.split("\t")] for row in page.locator("tbody tr").all_inner_texts()]


def shown_ms(text):
    """Equal to any time that the text is a rounding of."""
    number, unit = text.removeprefix("~").split()
    half_step = 0.5001 * 10 ** -len(number.partition(".")[2])
    return pytest.approx(float(number) * _MS_PER_UNIT[unit], abs=half_step * _MS_PER_UNIT[unit])
