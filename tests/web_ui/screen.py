"""Reads the UI as a user does."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

ROWS = "[role=treegrid] [aria-level]"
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


def shown_ms(text):
    """Equal to any time that the text is a rounding of."""
    number, unit = text.removeprefix("~").split()
    half_step = 0.5001 * 10 ** -len(number.partition(".")[2])
    return pytest.approx(float(number) * _MS_PER_UNIT[unit], abs=half_step * _MS_PER_UNIT[unit])
