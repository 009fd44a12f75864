"""A toy runtime and a toy counter, added through their tables alone, go from the wire to the screen."""

import json
import re
import struct
from dataclasses import asdict
from types import SimpleNamespace
from urllib.request import Request, urlopen

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from collector.capture.filters.rules import selects
from collector.capture.options import RecordingOptions, compile_filters
from collector.cli.main import main
from collector.errors import UsageError
from collector.model.counters import COUNTERS, Counter
from collector.runtimes.registry import RUNTIMES
from collector.runtimes.runtime import Runtime
from collector.server.collector import Collector
from collector.server.http.access import Access
from collector.server.listener import LOOPBACK, bind
from collector.server.ui.app import create_ui_app
from collector.server.ui.catalog import Catalog
from collector.store.folder import Store, profile_id_for
from tests.support import wire
from tests.support.recording import ended_profiles
from tests.support.typescript import evaluate
from tests.web_ui.screen import cell, row_of, show

HUE = 171
TOY = Runtime("toy", "Toy Lisp", hues=(HUE, 1), library={"module": "^prelude$"})
CELLS = Counter("cell_bytes", "Cons cells", "Bytes of the cells that it made", "bytes")
PROFILE_ID = profile_id_for(wire.hello()["recording"])
FUNCTIONS = [
    {"name": "game.play", "runtime": "toy", "module": "game"},
    {"name": "prelude.map", "runtime": "toy", "module": "prelude"},
    {"name": "game.start", "runtime": "python", "module": "game"},
]
# `start` calls `play` and `map`, and `play` calls `map`.
NODES = [(-1, 3), (0, 1), (1, 2), (0, 2)]
COUNTER_NAMES = ["calls", "cell_bytes", "resumes", "self_us"]
# Running totals, each after its node.
FIRST = [(0, 1, 0, 0, 100), (1, 1, 100, 0, 200)]
SECOND = [(1, 2, 640, 0, 600), (2, 5, 2000, 0, 200), (3, 1, 500, 0, 100)]
BYTES = {"game.start": 0, "game.play": 640, "prelude.map": 2500}


@pytest.fixture
def tables(monkeypatch):
    monkeypatch.setitem(RUNTIMES, TOY.name, TOY)
    monkeypatch.setitem(COUNTERS, CELLS.name, CELLS)


@pytest.fixture
def served(tables):
    """A collector in this process, which has recorded what the toy's adapter would send."""
    access, store = Access.for_host(LOOPBACK, (), None), Store()
    with bind(LOOPBACK, 0) as listening:
        collector = Collector(listening, store, RecordingOptions(), access)
        with collector.running(create_ui_app(Catalog.of_store(store), access, collector.hub)):
            with wire.client(collector) as page:
                page.greet()
                page.send({**wire.RUNTIME, "name": "toy"})
                page.send(*({"type": "function", "id": at, **each} for at, each in enumerate(FUNCTIONS, 1)))
                slices = [
                    wire.time_slice(NODES, FIRST, end=300),
                    wire.time_slice((), SECOND, first_node=len(NODES), start=300, end=1000),
                ]
                page.send(*({**each, "counterNames": COUNTER_NAMES} for each in slices))
                page.send({"type": "end", "time": 1000})
                while page.reply("saved")["seq"] < page.seq:
                    pass
            ended_profiles()
            yield SimpleNamespace(ui=f"{collector.url}/", shim=collector.shim())


def report(*options):
    result = CliRunner().invoke(main, ["report", PROFILE_ID, "--format", "json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def ask(served, name, **question):
    url = f"{served.ui}api/internal/profiles/{PROFILE_ID}/answers/{name}"
    with urlopen(Request(url, json.dumps(question).encode(), {"content-type": "application/json"})) as answer:
        data = answer.read()
    columns_at = 4 + struct.unpack_from("<I", data)[0]

    def with_columns(value):
        if "$column" not in value:
            return value
        kind, offset, length = value["$column"]
        return np.frombuffer(data, f"<{kind}", length, columns_at + offset).tolist()

    return json.loads(data[4:columns_at], object_hook=with_columns)


def test_both_reach_the_json_report(served):
    data = report()
    assert {each["name"]: each["cell_bytes"] for each in data["functions"]} == BYTES
    assert [each["name"] for each in data["functions"] if each["runtime"] == "toy"] == [
        "game.play",
        "prelude.map",
    ]
    assert [node["cell_bytes"] for node in data["nodes"]] == [0, 640, 2000, 500]
    inverted = report("--view", "bottom-up")
    roots = [node for node in inverted["nodes"] if node["parent"] is None]
    assert {inverted["functions"][node["function"]]["name"]: node["cell_bytes"] for node in roots} == BYTES
    (profile,) = ended_profiles()
    assert [function.name for function in profile.functions if function.library] == ["prelude.map"]


def test_both_reach_the_api(served):
    legend = ask(served, "status")["legend"]
    assert {each["name"]: each["title"] for each in legend["runtimes"]} == {
        "python": "Python",
        "toy": "Toy Lisp",
    }
    assert legend["counters"] == [asdict(CELLS)]
    assert ask(served, "tree", subject="top-down")["cell_bytes"] == [0, 640, 2000, 500]
    assert sorted(ask(served, "tree", subject="flat", libraries="shown")["cell_bytes"]) == [0, 640, 2500]
    assert {"runtime": "toy", "self_us": 900, "sampled": False} in ask(served, "overview")["runtimes"]


def test_a_release_without_them_still_opens_the_profile(served, monkeypatch):
    monkeypatch.delitem(RUNTIMES, TOY.name)
    monkeypatch.delitem(COUNTERS, CELLS.name)
    functions = report()["functions"]
    assert {each["name"]: each["calls"] for each in functions} == {
        "game.start": 1,
        "game.play": 2,
        "prelude.map": 6,
    }
    assert not any("cell_bytes" in each for each in functions)


def test_the_prefix_is_refused_without_the_record():
    with pytest.raises(UsageError, match="'toy:' is not a runtime"):
        compile_filters([("include", "toy:game")])


def test_the_runtime_is_filtered_by_its_prefix(tables, tmp_path):
    rules = compile_filters([("include", "toy:game")])
    in_the_shim = f"""
        import {{ Filter }} from "hooks/filter";
        const filter = new Filter({json.dumps([asdict(rule) for rule in rules])});
        export default {json.dumps(FUNCTIONS)}.map((each) => filter.selects(each));
    """
    assert [selects(rules, each, set()) for each in FUNCTIONS] == [True, False, False]
    assert evaluate(in_the_shim, tmp_path) == [True, False, False]


def test_the_shim_is_told_of_the_runtime(served):
    config = json.loads(served.shim.rpartition("})(")[2].rstrip(");\n"))
    assert config["runtimes"]["toy"]["library"] == {"module": "^prelude$"}


def test_the_ui_draws_both(served, chromium):
    with chromium.new_page(viewport={"width": 1280, "height": 800}) as page:
        show(page, served, f"profile={PROFILE_ID}")
        share = page.locator(".split-legend > div", has_text="Toy Lisp")
        expect(share).to_contain_text("900 µs")
        in_its_hue = re.compile(rf"oklch\([\d. ]+ {HUE}\)")
        expect(share.locator(".swatch")).to_have_css("background-color", in_its_hue)
        show(page, served, f"profile={PROFILE_ID}&tab=tree&view=flat&libraries=shown")
        expect(page.get_by_role("columnheader", name="Cons cells")).to_be_visible()
        expect(cell(row_of(page, "prelude.map"), "cell_bytes")).to_have_text("2.5 kB")
        row = row_of(page, "game.play")
        expect(cell(row, "cell_bytes")).to_have_text("640 B")
        expect(row.locator(".swatch")).to_have_css("background-color", in_its_hue)
        row.click()
        expect(page.locator(".panel-figures")).to_contain_text(re.compile(r"Cons cells\s*640 B"))
