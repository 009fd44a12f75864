"""Checks, between the timed steps, that the UI shows what each step asked for."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TypedDict

from playwright.sync_api import Page

from benchmarks.checks import check, check_equal

# One of `key`, `sort` (a column's title) and `search`.
Action = dict[str, str]

_ZOOM_FACTORS = {"w": 1 / 1.6, "s": 1.6}
# The UI rounds a duration to as few as two digits.
_ROUNDING = 0.1
_MICROSECONDS = {"ns": 1e-3, "µs": 1, "ms": 1e3, "s": 1e6}
_LEAST_SHARE_IN_COLOUR = 0.001

_SHOWN = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const titles = all("[role=columnheader]").map((heading) => heading.textContent);
  const rows = all("[role=row][aria-level]").map((row) => ({
    index: Number(row.ariaRowIndex),
    level: Number(row.ariaLevel),
    position: Number(row.ariaPosInSet),
    is_match: row.classList.contains("match"),
    is_selected: row.ariaSelected === "true",
    cells: Object.fromEntries(
      all(".function-name, .value", row).map((cell, column) => [titles[column], cell.textContent]),
    ),
  }));
  const sorted = document.querySelector("[aria-sort]");
  return {
    rows,
    row_count: Number(document.querySelector("[role=treegrid]")?.ariaRowCount ?? 0),
    sorted_by: sorted?.textContent ?? "",
    is_descending: sorted?.ariaSort === "descending",
    width: document.querySelector(".zoom-controls span")?.textContent ?? "",
  };
}"""

# Bars have colour, and the ruler and the background are grey. A copy is read, because Chromium draws a
# canvas in another way once it has been read.
SHARE_IN_COLOUR = """(canvas) => {
  const { width, height } = canvas;
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, width, height);
  let coloured = 0;
  for (let red = 0; red < data.length; red += 4) coloured += Math.abs(data[red] - data[red + 2]) > 30;
  return coloured / (width * height);
}"""


class Row(TypedDict):
    index: int
    level: int
    # Among its siblings, from 1.
    position: int
    is_match: bool
    is_selected: bool
    # By the column's title.
    cells: dict[str, str]


class Shown(TypedDict):
    """The call tree's rows that are on the screen, or the width of a chart's view."""

    rows: list[Row]
    row_count: int
    sorted_by: str
    is_descending: bool
    width: str


def shown(page: Page) -> Shown:
    state: Shown = page.evaluate(_SHOWN)
    return state


def check_calls_shown(page: Page, calls: int) -> None:
    check_equal("Calls in the rows", {row["cells"]["Calls"] for row in shown(page)["rows"]}, {f"{calls:,}"})


def check_chart(page: Page) -> None:
    share = page.locator(".chart canvas").evaluate(SHARE_IN_COLOUR)
    check("the chart has bars", share >= _LEAST_SHARE_IN_COLOUR)


def check_step(page: Page, action: Action, before: Shown) -> None:
    after = shown(page)
    if title := action.get("sort"):
        _check_order(after, title)
    elif text := action.get("search"):
        names = [row["cells"]["Function"] for row in after["rows"] if row["is_match"]]
        check(f"the search shows matches of {text}", names and all(text in name for name in names))
    elif factor := _ZOOM_FACTORS.get(action["key"]):
        expected = _number(before["width"]) * factor
        check(
            "the chart zoomed by one step", math.isclose(_number(after["width"]), expected, rel_tol=_ROUNDING)
        )
    else:
        check(f"{action['key']} opened, closed or selected a row", _place(after) != _place(before))


def _check_order(state: Shown, title: str) -> None:
    check_equal("The sorted column", state["sorted_by"], title)
    siblings: dict[tuple[int, int], list[str]] = defaultdict(list)
    for row in state["rows"]:
        # The same for siblings that follow one another.
        siblings[row["level"], row["index"] - row["position"]].append(row["cells"][title])
    longest = max(siblings.values(), key=len)
    check("there are siblings to sort", len(longest) > 1)
    expected = sorted(
        longest, key=_name_order if title == "Function" else _number, reverse=state["is_descending"]
    )
    check_equal(f"Rows by {title}", longest, expected)


def _name_order(name: str) -> str:
    return name.lower()


def _number(text: str) -> float:
    """A count, or a duration in microseconds."""
    digits, _, unit = text.replace(",", "").partition(" ")
    return float(digits) * (_MICROSECONDS[unit] if unit else 1)


def _place(state: Shown) -> tuple[int, list[int]]:
    return state["row_count"], [row["index"] for row in state["rows"] if row["is_selected"]]
