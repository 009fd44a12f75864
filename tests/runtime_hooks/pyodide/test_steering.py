"""Filters, the app's own API, source capture, and the events around Python's calls."""

import subprocess
import sys

import pytest

from collector.store.reader import open_profile
from tests.support.command import NODE_MODULES, ROOT
from tests.support.fib_app import open_app, site, wait_for
from tests.support.recording import PYODIDE, Report, calls_of, ended_profiles, record, serve, write_app

APP_API = ROOT / "runtime_hooks/app_api"
FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": "from shop import vendored\ndef price(): pass\ndef total(): vendored.each(price, 5)\n",
    "shop/vendored.py": "def each(step, times):\n    for _ in range(times): step()\n",
    "shopping.py": "def browse(): pass\n",
    "wasmscope.py": (APP_API / "wasmscope.py").read_text(),
    "main.py": """
import gc, shopping, wasmscope
from shop import cart

@wasmscope.section("checkout")
def checkout():
    cart.total()

shopping.browse()
checkout()
with wasmscope.section("twice"):
    cart.total(), cart.total()
wasmscope.stop()
cart.total()
wasmscope.start()
wasmscope.mark("paid", amount=12)
try:
    {}["absent"]
except KeyError:
    gc.collect()
print("finished")
""",
}
PLAIN_PAGE = """<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { loadPyodide } from "./pyodide/pyodide.mjs";
  window.pyodide = await loadPyodide();
  window.answer = pyodide.runPython("def double(n): return 2 * n  # <b>typed in</b>\\ndouble(21)");
</script>"""


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    return write_app(tmp_path_factory.mktemp("shop"), FILES) / "main.py"


@pytest.fixture(scope="module")
def report(script):
    filters = ("--include", "shop", "--exclude", "shop.vendored", "--include", "shop.kart")
    return record(script, script.with_name("run.wprof"), "--pyodide", PYODIDE, "--events", "all", *filters)


def events(report, kind):
    return [event for event in open_profile(report.path).events if event.kind == kind]


def test_an_excluded_frame_is_skipped_and_its_callees_are_kept(report):
    assert {name.partition(".")[0] for name in report.names} == {"shop"}
    assert not any("vendored" in name for name in report.names)
    assert report.paths("shop.cart.") == {("<module>",): 1, ("total",): 3, ("total", "price"): 15}


def test_a_pattern_that_matched_nothing_is_told_the_nearest_names(report):
    assert "'shop.kart' matched no function. The nearest names seen: shop.cart" in report.warnings
    assert "'shop.vendored'" not in report.warnings


def test_sections_from_python_are_exact(report):
    for name, totals in {"checkout": 1, "twice": 2}.items():
        assert Report(report.path, "--section", name).figure("shop.cart.price") == 5 * totals


def test_python_events_are_on_the_timeline(report):
    assert [(mark.name, mark.detail) for mark in events(report, "mark")] == [("paid", {"amount": "12"})]
    assert {"shop.cart", "shop.vendored", "shopping"} <= {event.name for event in events(report, "import")}
    assert "Python GC (generation 2)" in {event.name for event in events(report, "gc")}
    raised = [event for event in events(report, "exception") if event.detail["file"].endswith("main.py")]
    assert [(event.name, event.detail["line"]) for event in raised] == [("KeyError", 18)]
    compiling, probing = (
        next(event for event in events(report, kind) if "pyodide.asm.wasm" in event.name)
        for kind in ("compile", "probing")
    )
    assert probing.start_us == pytest.approx(compiling.end_us, abs=1)
    assert events(report, "memory")[-1].detail["bytes"] > 10 << 20


def test_the_source_of_a_file_is_kept(report):
    profile = open_profile(report.path)
    (total,) = (function for function in profile.functions if function.name == "shop.cart.total")
    assert (profile.detail.source(total.source), total.line) == (FILES["shop/cart.py"], 3)


def test_the_apps_api_is_harmless_without_the_profiler(script):
    assert subprocess.check_output([sys.executable, script], text=True) == "finished\n"
    program = f"""import * as api from "{(APP_API / "wasmscope.js").as_uri()}";
        api.stop(); api.start(); api.mark("a"); api.attach(null);
        console.log(api.section("b", () => 42));"""
    assert subprocess.check_output(["node", "--input-type=module", "-e", program], text=True) == "42\n"


@pytest.mark.integration
@pytest.mark.parametrize("is_kept", [True, False])
def test_code_given_to_run_python_keeps_its_source_unless_refused(tmp_path, is_kept):
    app, output = write_app(tmp_path / "app", {"index.html": PLAIN_PAGE}), tmp_path / "run.wprof"
    record(app, output, "--pyodide", PYODIDE, "--until", "window.answer", *[] if is_kept else ["--no-source"])
    profile = open_profile(output)
    (double,) = (function for function in profile.functions if function.name == "__main__.double")
    if is_kept:
        assert "<b>typed in</b>" in profile.detail.source(double.source)
    else:
        assert not any(function.source for function in profile.functions)


@pytest.mark.integration
def test_a_pyodide_that_is_too_old_runs_untouched(tmp_path):
    app = write_app(tmp_path / "app", {"index.html": PLAIN_PAGE})
    options = ("--pyodide", NODE_MODULES / "pyodide-0.25", "--until", "window.answer === 42")
    report = record(app, tmp_path / "run.wprof", *options)
    assert report.names == set()
    assert "has no sys.monitoring. Use Pyodide 0.27 to 314." in report.warnings


@pytest.mark.integration
def test_a_pyodide_loaded_before_the_shim_can_be_attached(chromium, tmp_path):
    app = write_app(tmp_path / "app", {"index.html": PLAIN_PAGE})
    with serve() as served, site(app, mounts={"pyodide/": PYODIDE}) as url:
        page = open_app(chromium, url, "window.answer")
        page.add_script_tag(url=f"{served.ui}shim.js")
        page.evaluate("wasmscope.attach(pyodide)")
        page.evaluate("wasmscope[Symbol.for('wasmscope.ready')]()")
        page.evaluate("window.sum = pyodide.runPython('sum(map(double, range(9)))')")
        wait_for(page, "sum === 72")
        page.goto("about:blank")
        (profile,) = ended_profiles()
    assert calls_of(profile, "__main__.double") == 9
