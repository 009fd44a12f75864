import json
import re
from collections import defaultdict

import jsonschema
import pytest
from playwright.sync_api import expect

from tests.present.exports.cases import export, real_nodes, report, tally
from tests.support.command import NODE_MODULES
from tests.support.synthetic import Call, write_profile

RELEASE = NODE_MODULES / "speedscope" / "dist" / "release"
UNITS = {"ns": 0.001, "µs": 1, "ms": 1000, "s": 1_000_000, "": 1}
TABLE = """() => [...document.querySelectorAll("tbody tr, table > tr")]
    .filter((row) => row.cells.length === 3 && row.cells[0].textContent.endsWith("%)"))
    .map((row) => [...row.cells].map((cell) => cell.textContent))"""


@pytest.fixture(scope="module")
def page(chromium):
    with chromium.new_page(viewport={"width": 700, "height": 900}) as page:
        page.route(re.compile("^https?:"), lambda route: route.abort())
        yield page


def sandwich_tables(page, path, functions):
    """For each profile in the file, the rows of name, own and total that the app's Sandwich view shows."""
    names = [profile["name"] for profile in json.loads(path.read_text())["profiles"]]
    page.goto((RELEASE / "index.html").as_uri())
    page.set_input_files("input[type=file]", path)
    page.get_by_text("Sandwich").click()
    for name in names:
        expect(page.get_by_text(name).first).to_be_visible()
        if len(names) > 1:
            expect(page.get_by_text(f"({names.index(name) + 1}/{len(names)})")).to_be_visible()
        page.wait_for_function(f"({TABLE})().length === {len(functions[name.rpartition(': ')[0]])}")
        yield name, [(label, shown(own), shown(total)) for total, own, label in page.evaluate(TABLE)]
        page.keyboard.press("n")


def shown(cell):
    number, unit = re.match(r"([\d.,]+)(\w*)", cell).groups()
    return pytest.approx(float(number.replace(",", "")) * UNITS[unit], abs=0.0051 * UNITS[unit])


def reported_per_thread(case, nodes):
    """Per thread and name: calls, own time, and total time with recursion counted once."""
    document, rows, above = report(case), defaultdict(list), {None: frozenset()}
    names = {function["id"]: function["name"] for function in document["functions"]}
    for node in nodes:
        function, callers = node["function"], above[node["parent"]]
        above[node["id"]] = callers | {function}
        total = 0 if function in callers else round(node["total_ms"] * 1000)
        rows[node["thread"]].append((names[function], node["calls"], round(node["self_ms"] * 1000), total))
    return {thread: tally(thread_rows) for thread, thread_rows in rows.items()}


def test_the_app_shows_the_same_totals(case, page):
    expected, seen = reported_per_thread(case, report(case)["nodes"]), set()
    real = reported_per_thread(case, real_nodes(case))
    for title, rows in sandwich_tables(page, export(case, "speedscope"), expected):
        thread, _, view = title.rpartition(": ")
        seen.add((thread, view))
        for name, own, total in rows:
            calls, own_us, total_us = (real if view == "timeline" else expected)[thread][name]
            assert (name, own) == (name, calls if view == "calls" else own_us)
            assert view == "calls" or (name, total) == (name, total_us)
    assert seen == {(thread, view) for thread in expected for view in ("time", "calls", "timeline")}


def test_it_follows_the_schema_and_names_places(case_path):
    document = json.loads(export(case_path("plain"), "speedscope").read_text())
    jsonschema.validate(document, json.loads((RELEASE / "file-format-schema.json").read_text()))
    assert {"name": "app.grid.sort", "file": "app/grid.py", "line": 12} in document["shared"]["frames"]


def test_the_busiest_thread_opens_first(case_path):
    profiles = json.loads(export(case_path("threads"), "speedscope").read_text())["profiles"]
    assert profiles[0]["name"] == "worker: time"


def test_the_tree_keeps_calls_that_the_timeline_lacks(tmp_path):
    path = write_profile(tmp_path / "p.wprof", {"main": [Call("app.a", 0, 100, [Call("app.b", 5, 6)])]})
    profiles = json.loads(export(path, "speedscope", min_duration_us=50).read_text())["profiles"]
    assert [len(profile["events"]) for profile in profiles] == [4, 4, 2]
