"""Names from scripts and their source maps."""

import base64
import json
from functools import partial

import pytest

from collector.capture.samples.cpu_profile import Frame
from collector.capture.samples.fetching import fetch_script
from collector.capture.samples.scripts import ScriptNames
from collector.server.http.access import Access
from tests.support.fib_app import site
from tests.support.recording import write_app

# Column 9 is the name of the function on the second line of the source.
MAP = {
    "version": 3,
    "sources": ["../src/a.ts"],
    "names": [],
    "mappings": "SACS",
    "sourcesContent": ["\nfunction parse"],
}
INLINE = f"data:application/json;base64,{base64.b64encode(json.dumps(MAP).encode()).decode()}"
admitted = partial(fetch_script, admits=Access().trusts, reads_files=False)


def named(folder, reference, map_text="", script="js/a.js", fetch=admitted):
    files = {script: f"function p(){{}}\n//# sourceMappingURL={reference}\n", f"{script}.map": map_text}
    names = ScriptNames(fetch)
    with site(write_app(folder, files)) as url:
        function = names.function(Frame("p", f"{url}/{script}?v=1", "1", 0, 10))
    return function, [notice.message for notice in names.take_news()[1]]


@pytest.mark.parametrize("reference", ["a.js.map", INLINE], ids=["beside", "inline"])
def test_a_map_with_no_names_still_gives_one(tmp_path, reference):
    function, warnings = named(tmp_path, reference, json.dumps(MAP))
    assert (function.name, function.file, function.line, warnings) == ("parse", "/src/a.ts", 2, [])
    assert not function.library


def test_a_librarys_sources_are_library_code(tmp_path):
    assert named(tmp_path, INLINE, script="lib/pyodide.mjs")[0].library


@pytest.mark.parametrize(
    ("reference", "text", "cause"),
    [
        ("gone.map", "", "answered 404"),
        ("a.js.map", "<html>", "not a source map"),
        ("a.js.map", json.dumps({**MAP, "mappings": "~~~"}), "not a source map"),
        ("a.js.map", json.dumps({"sections": []}), "an index of other maps"),
    ],
)
def test_a_map_that_cannot_be_read_is_said(tmp_path, reference, text, cause):
    function, (warning,) = named(tmp_path, reference, text)
    assert (function.name, function.file) == ("p", "/js/a.js") and cause in warning


def test_nothing_is_read_from_an_untrusted_origin_or_from_the_disk(tmp_path):
    refusing = partial(fetch_script, admits=lambda _origin: False, reads_files=False)
    assert named(tmp_path, INLINE, fetch=refusing)[0].name == "p"
    assert admitted((tmp_path / "js/a.js").as_uri()) is None


def test_a_token_does_not_widen_where_scripts_are_read_from():
    access = Access(frozenset({"https://app.example"}), "a-long-enough-secret")
    origins = ["http://127.0.0.1:5173", "https://app.example", "https://other.example"]
    assert [access.trusts(origin) for origin in origins] == [True, True, False]
