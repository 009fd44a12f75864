import hashlib
import io
from pathlib import Path

import pytest
import wasmtime
from flask import Flask

from collector.capture.filters.patterns import compile_pattern
from collector.capture.instrument import instrumenter as instrumenter_module
from collector.capture.instrument.instrumenter import Instrumenter
from collector.server.page.module_routes import blueprint
from collector.wasm import encoding
from collector.wasm.parser import parse_module

SHAPES = (Path(__file__).parents[2] / "capture/instrument/fixtures/shapes.wasm").read_bytes()
STRIPPED = bytes(wasmtime.wat2wasm("(module (func) (func))"))
URL = "http://app.test/dist/app.wasm?v=2"


class Collector:
    def __init__(self):
        self.rules = []
        self.instrumenter = Instrumenter(lambda: self.rules)
        app = Flask(__name__)
        app.register_blueprint(blueprint(self.instrumenter))
        self.client = app.test_client()

    def offer(self, data=b"", **query):
        return self.client.post("/modules", data=data, query_string={"url": URL, **query})

    def probe(self, data, files=None, exceptions="legacy"):
        path = f"/modules/{self.offer(data).json['hash']}/probed"
        return self.client.post(path, data=files, query_string={"url": URL, "exceptions": exceptions})

    def find(self, data):
        return self.instrumenter.find(hashlib.sha256(data).hexdigest())

    def probed_names(self, data):
        before, after = parse_module(data), parse_module(self.probe(data).data)
        pairs = enumerate(zip(before.bodies, after.bodies, strict=False), len(before.imported_functions))
        changed = [index for index, (old, new) in pairs if before.payload(old) != after.payload(new)]
        return {self.find(data).function(index).name for index in changed}


@pytest.fixture
def collector():
    return Collector()


def test_a_module_is_uploaded_and_rewritten_once(collector, monkeypatch):
    module_hash = hashlib.sha256(SHAPES).hexdigest()
    assert collector.offer(hash=module_hash).json is None
    first = collector.probe(SHAPES).data
    assert collector.offer(hash=module_hash).json["hash"] == module_hash
    monkeypatch.delattr(instrumenter_module, "rewrite")
    assert collector.probe(SHAPES).data == first


def test_the_cache_drops_the_least_recently_used(collector, monkeypatch):
    monkeypatch.setattr(instrumenter_module, "CACHE_BYTES", 0)
    first, second, third = (STRIPPED + encoding.custom_section(name, b"") for name in "abc")
    for data in (first, second, first, third):
        collector.probe(data)
    assert [collector.find(data) is not None for data in (first, second, third)] == [True, False, True]


def test_only_what_the_filter_selects_by_demangled_name_is_changed(collector):
    collector.rules += [compile_pattern("geometry", include=True), compile_pattern("*.Guard", include=False)]
    collector.rules += [compile_pattern("nothing", include=True)]
    names = collector.probed_names(SHAPES)
    assert {name.partition("(")[0].partition("<")[0] for name in names} == {
        "geometry::Square::area",
        "geometry::checked",
        "geometry::recover",
    }
    assert collector.find(SHAPES).matched_rules == {"geometry", "*.Guard"}
    collector.rules.clear()
    assert "run" in collector.probed_names(SHAPES)


def test_side_files_give_names_that_filters_see(collector):
    position = collector.offer(STRIPPED).json["sideFiles"].index("app.js.symbols")
    collector.rules.append(compile_pattern("second", include=True))
    collector.probe(STRIPPED, {str(position): (io.BytesIO(b"0:first\n1:second\n"), "blob")})
    function = collector.find(STRIPPED).function(1)
    assert (function.name, function.module) == ("second", "app.wasm")
    assert collector.find(STRIPPED).matched_rules == {"second"}


def test_bad_requests_get_a_reason(collector):
    truncated = collector.offer(SHAPES[:5000])
    assert truncated.status_code == 422
    assert (
        truncated.text.startswith("app.wasm: the code section is cut short") and "at byte" in truncated.text
    )
    assert collector.probe(SHAPES, exceptions="other").status_code == 400
    assert collector.client.post("/modules/unknown/probed").status_code == 404
    assert "already has probes" in collector.probe(collector.probe(STRIPPED).data).text
