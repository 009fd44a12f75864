"""Symbols in a real recording: found beside the module by the page, given with --symbols, or broken."""

import json

from tests.support.command import collector
from tests.support.recording import Report, record, write_app
from tests.symbols.samples import EMSCRIPTEN, FIXTURES, SHAPES, SHAPES_MAP, STRIPPED, UNSTRIPPED

PAGE = """<script type="module">
for (const url of URLS) {
  const { instance } = await WebAssembly.instantiateStreaming(fetch(url), { env: { report() {} } });
  console.log("measured", instance.exports.measure(3), instance.exports.spin(20000) > 0);
}
window.done = true;
</script>"""
HOT = "collatz_steps(unsigned int)"


def profile(folder, files, *options):
    urls = [name for name in files if name.endswith(".wasm") and ".debug" not in name]
    app = write_app(folder / "app", {"index.html": PAGE.replace("URLS", json.dumps(urls)), **files})
    report = record(app, folder / "run.wprof", "--until", "window.done", "--console", *options)
    assert report.run.stderr.count("measured 39 true") == len(urls)
    return report


def test_files_beside_each_module_are_found_with_no_flag(tmp_path):
    names = [
        "mapped.wasm",
        "mapped.js.symbols",
        "sourced.wasm",
        "sourced.wasm.map",
        "split.wasm",
        "split.wasm.debug.wasm",
    ]
    report = profile(tmp_path, {f"lib/{name}": (EMSCRIPTEN / name).read_bytes() for name in names})
    hot = {each["module"]: (each["calls"], each["line"]) for each in report.functions if each["name"] == HOT}
    assert hot == {
        "mapped.wasm": (20000, None),
        "sourced.wasm": (20000, SHAPES[HOT]),
        "split.wasm": (20000, SHAPES[HOT]),
    }
    assert report.profile["named_share"] == 1


def test_filters_work_on_the_demangled_names_of_a_twin(tmp_path):
    report = profile(
        tmp_path, {"app.wasm": STRIPPED.read_bytes()}, "--symbols", UNSTRIPPED, "--include", "geometry"
    )
    assert report.names == {name for name in SHAPES if name.startswith("geometry::")}


def test_bad_files_are_refused_by_name_and_the_profile_can_be_named_later(tmp_path):
    files = {"app.wasm": STRIPPED.read_bytes(), "app.js.symbols": SHAPES_MAP.replace("5:", "?")}
    report = profile(tmp_path, files, "--symbols", FIXTURES / "ledger-v0.wasm")
    assert "app.js.symbols, line 6: expected INDEX:NAME" in report.warnings
    assert "ledger-v0.wasm for app.wasm: it has 3 functions" in report.warnings
    assert report.figure("wasm-function[5]") == 20000
    assert report.profile["named_share"] < 1

    collector("symbolize", report.path, "--symbols", UNSTRIPPED)
    named = Report(report.path)
    assert (named.figure(HOT), named.profile["named_share"]) == (20000, 1)
    assert "app.wasm" not in named.warnings
