"""docxodus, a published .NET 10 app that was compiled ahead of time and stripped."""

import json
import re
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest

from benchmarks.docxodus.site import CONVERT, PACKAGE, READY, VERSION, write_site
from benchmarks.harness import hosted, open_page, sampling
from collector.wasm.module import Kind
from collector.wasm.parser import parse_module
from tests.runtimes.dotnet.scenario import session
from tests.support import toolchains
from tests.support.command import collector
from tests.support.recording import Report, write_app

CHAPTERS = 2
CELLS_PER_CHAPTER = 9
MODULE = "_framework/dotnet.native.wasm"
CONVERTER = "Docxodus.WmlToHtmlConverter"
NO_DOCUMENT = "app.convert(new Uint8Array(100))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return write_site(
        tmp_path_factory.mktemp("site"), toolchains.npm(f"{PACKAGE}@{VERSION}") / PACKAGE, CHAPTERS
    )


@pytest.fixture(scope="module")
def bare(chromium, site):
    """The app with no profiler but Chromium's own."""
    with hosted({"": site}) as url:
        page = open_page(chromium, url, READY)
        with sampling(page) as samples:
            html = page.evaluate("Array.from({ length: 5 }, () => app.convert())[0]")
        failure = page.evaluate(NO_DOCUMENT)
        page.context.close()
    assert f"Chapter {CHAPTERS}" in html
    return SimpleNamespace(html=html, failure=failure, samples=samples)


@pytest.fixture(scope="module")
def compiler_output(site):
    """The linker keeps each object file's functions together, and puts Mono's C code after the images."""
    exports = parse_module((site / MODULE).read_bytes()).exported(Kind.FUNCTION)
    of_images = [index for name, index in exports.items() if name.startswith("mono_aot_")]
    return range(min(of_images), min(index for index in exports.values() if index > max(of_images)))


def convert(chromium, site, tmp_path, *options, change=None, then=None):
    app = shutil.copytree(site, tmp_path / "app")
    if change:
        change(app)
    with session(chromium, app, *options) as run:
        run.page.wait_for_function(READY)
        run.html = run.page.evaluate("app.convert()")
        run.then = then and run.page.evaluate(then)
    assert run.errors == []
    return run


@pytest.fixture(scope="module")
def recorded(chromium, site, tmp_path_factory):
    return convert(chromium, site, tmp_path_factory.mktemp("recorded"))


def test_a_conversion_with_no_filter(recorded, bare):
    report = recorded.report
    assert recorded.html == bare.html
    assert (recorded.warnings, report.profile["repaired_events"]) == ([], 0)
    assert "(folded call paths)" not in report.names
    assert report.figure(CONVERT) == 1
    assert report.figure(f"{CONVERTER}.ProcessTable") == CHAPTERS
    assert report.figure(f"{CONVERTER}.ProcessTableCell") == CHAPTERS * CELLS_PER_CHAPTER
    of_the_runtime = {one["name"] for one in report.functions if one["runtime"] == "wasm"}
    assert of_the_runtime == {"[compiled → interpreted]", "[interpreted → compiled]"}


def test_names_are_as_in_the_interpreter(recorded):
    compiled = {one["name"]: one for one in recorded.report.functions if one["compiled"]}
    assert compiled["System.Collections.Generic.List<T>.Add"]["module"] == "System.Private.CoreLib"
    assert any(re.match(r"System\.Span<T: char>\.", name) for name in compiled)
    assert any(re.fullmatch(r"Docxodus\..*\.<lambda \d+>", name) for name in compiled)
    assert any(name.endswith("more with the same code)") for name in compiled)
    assert [name for name in compiled if re.search(r">[bdg]__|<>c|`", name)] == []
    iterator = compiled["System.Xml.Linq.XContainer.GetElements"]
    assert 0 < iterator["calls"] < iterator["resumes"]


def test_every_call_between_the_modes_passes_a_transition(recorded):
    functions, nodes = recorded.report.functions, recorded.report.nodes

    def mode(node):
        function = functions[node["function"]]
        return {True: "compiled", False: "interpreted", None: function["name"]}[function["compiled"]]

    edges = Counter()
    for node in nodes:
        if node["parent"] is not None:
            edges[mode(nodes[node["parent"]]), mode(node)] += node["calls"] + node["resumes"]
    for source, target in (("compiled", "interpreted"), ("interpreted", "compiled")):
        through = f"[{source} → {target}]"
        assert edges[through, target] > 1000
        # The runtime itself calls a few, such as static constructors.
        assert edges[source, target] < 0.02 * edges[through, target]


def test_nearly_all_that_ran_is_named(chromium, site, tmp_path, bare, compiler_output):
    """With --native, a function is counted whether or not it is known as a method."""
    run = convert(chromium, site, tmp_path, "--native")
    assert run.html == bare.html
    ran = [one for one in run.report.functions if one["index"] is not None]
    methods = [one for one in ran if one["index"] in compiler_output]
    named = [one for one in methods if not one["name"].startswith("wasm-function[")]
    by_time = sum(one["raw_self_ms"] for one in named) / sum(one["raw_self_ms"] for one in methods)
    print(f"{len(named)} of {len(methods)} named, {by_time:.2%} by time")
    assert len(named) >= 0.95 * len(methods) > 2500
    assert by_time >= 0.95
    assert {"malloc", "[wrapper] allocate"} <= {one["name"].partition(" (or ")[0] for one in ran}


def rename_as_a_bundler_would(app):
    (app / "_framework/System.Linq.wasm").rename(app / "_framework/asset-1.wasm")
    rewrite_manifest(app, lambda text: text.replace('"name": "System.Linq.wasm"', '"name": "asset-1.wasm"'))


@pytest.fixture(scope="module")
def troubled(chromium, site, tmp_path_factory):
    """With an exception, an assembly that is not found, and an option that cannot be met."""
    folder, then = tmp_path_factory.mktemp("troubled"), f"[{NO_DOCUMENT}, app.convert()]"
    return convert(chromium, site, folder, "--memory", change=rename_as_a_bundler_would, then=then)


def test_no_allocations_are_shown_as_they_would_be_too_few(troubled):
    assert any("allocations are not recorded" in warning for warning in troubled.warnings)
    assert not any(name.startswith("new ") for name in troubled.report.names)


def test_an_assembly_that_was_not_found_is_named_afterwards(troubled, site, tmp_path):
    def has_linq(report):
        return any(one["compiled"] and one["name"].startswith("System.Linq.") for one in report.functions)

    assert "as they were compiled: System.Linq." in troubled.report.warnings
    assert not has_linq(troubled.report)
    collector("symbolize", troubled.report.path, "--module", site / MODULE, "-o", tmp_path / "named.wprof")
    named = Report(tmp_path / "named.wprof")
    assert has_linq(named)
    assert (named.profile["named_share"], "as they were compiled" in named.warnings) == (1, False)


def test_a_managed_stack_trace_is_a_call_path(troubled, bare):
    run = troubled
    assert run.then == [bare.failure, bare.html]
    frames = re.findall(r"at ([\w.]+?)\.(\.ctor|\w+)[\[(]", json.loads(bare.failure)["StackTrace"])
    trace = [
        f"{type_}.{type_.rpartition('.')[2] if name == '.ctor' else name}" for type_, name in reversed(frames)
    ]
    assert len(trace) >= 7

    def holds_the_trace(path):
        """Mono lists only some of the compiled frames."""
        plain = iter(re.match(r"[\w.]*", name)[0] for name in path)
        return all(name in plain for name in trace)

    path = min(filter(holds_the_trace, run.report.paths()), key=len)
    compiled = {one["name"] for one in run.report.functions if one["compiled"]}
    assert sum(name in compiled and re.match(r"[\w.]*", name)[0] in trace for name in path) >= 6
    # After the exception, calls nest as before.
    assert [count for path, count in run.report.paths().items() if path[-1] == CONVERT] == [3]


def rewrite_manifest(app, change):
    manifest = app / "_framework/dotnet.boot.js"
    manifest.write_text(change(manifest.read_text()))


def add_fingerprints(app):
    for file in (app / "_framework").glob("[A-Z]*.wasm"):
        file.rename(file.with_suffix(".0123abcxyz.wasm"))
    rewrite_manifest(app, lambda text: re.sub(r'("name": "[A-Z][^"]*)\.wasm', r"\1.0123abcxyz.wasm", text))


def test_filters_and_callspecs_apply_before_probing(chromium, site, tmp_path, bare):
    options = (
        "--callspec",
        f"T:{CONVERTER},-M:WmlToHtmlConverter:ProcessTable",
        "--include",
        "System.Xml.Linq.XName",
    )
    run = convert(chromium, site, tmp_path, *options, change=add_fingerprints)
    assert (run.html, run.warnings) == (bare.html, [])
    methods = {one["name"] for one in run.report.functions if one["runtime"] in ("dotnet", "wasm")}
    assert [
        name for name in methods if not name.startswith((f"{CONVERTER}.", "System.Xml.Linq.XName."))
    ] == []
    assert not any(re.match(rf"{CONVERTER}\.ProcessTable\b", name) for name in methods)
    assert any(name.startswith("System.Xml.Linq.XName.") for name in methods)
    assert run.report.figure(f"{CONVERTER}.ProcessTableCell") == CHAPTERS * CELLS_PER_CHAPTER


def multiply_instead_of_shifting(app):
    """In the function by which images find a method's code. The app runs the same."""
    data = (app / MODULE).read_bytes()
    module = parse_module(data)
    *_, call, _ = module.instructions(module.exported(Kind.FUNCTION)["mono_aot_corlib_get_method"])
    (shift,) = (step.start for step in module.instructions(call.operands[0]) if step.name == "i32.shl")
    (app / MODULE).write_bytes(data[: shift - 1] + b"\x04\x6c" + data[shift + 1 :])
    rewrite_manifest(app, lambda text: re.sub(r'("dotnet.native.wasm"),\s*"hash": "[^"]*"', r"\1", text))


def test_an_unknown_layout_leaves_the_app_untouched(chromium, site, tmp_path, bare):
    run = convert(chromium, site, tmp_path, change=multiply_instead_of_shifting)
    assert run.html == bare.html
    (warning,) = run.warnings
    assert (
        "runs unprofiled, because it was compiled ahead of time in a way that was not recognised" in warning
    )
    assert "has an unknown form" in warning
    assert {one["runtime"] for one in run.report.exact} <= {"profiler"}


def test_an_unknown_version_is_refused(site, tmp_path):
    app = shutil.copytree(site, tmp_path / "app")
    data = (app / MODULE).read_bytes()
    # An optimiser has cut out the zeros that follow an image's version.
    module = parse_module(data)
    changed = bytearray(data)
    for segment in module.data_segments:
        if data[segment.end - 1] == 187:
            changed[segment.end - 1] = 188
    (app / MODULE).write_bytes(changed)
    result = collector("symbols", app / MODULE, "3687")
    assert "version 188 of Mono's format" in " ".join(result.stderr.split())
    assert "wasm-function[3687]" in result.stdout


def test_an_assembly_of_another_build_names_nothing(site, tmp_path):
    framework = shutil.copytree(site / "_framework", tmp_path / "_framework")
    assembly = framework / "Docxodus.wasm"
    guid = bytes.fromhex("E851AB2E7D863548")
    assert assembly.read_bytes().count(guid) == 1
    assembly.write_bytes(assembly.read_bytes().replace(guid, guid[::-1]))
    result = collector("symbols", framework / "dotnet.native.wasm", "--format", "json")
    names = [row["name"] for row in json.loads(result.stdout)]
    assert "were not found as they were compiled: Docxodus." in " ".join(result.stderr.split())
    assert (CONVERT in names, any(name.startswith(CONVERTER) for name in names)) == (True, False)


def test_symbolize_names_chromiums_profile(site, bare, recorded, compiler_output, tmp_path):
    (tmp_path / "bare.cpuprofile").write_text(json.dumps(bare.samples))
    collector(
        "symbolize", tmp_path / "bare.cpuprofile", "--module", site / MODULE, "-o", tmp_path / "named.json"
    )
    nodes = json.loads((tmp_path / "named.json").read_text())["nodes"]
    hits = Counter()
    for before, after in zip(bare.samples["nodes"], nodes, strict=True):
        frame = before["callFrame"]
        index = re.fullmatch(r"(?:\$func|wasm-function\[)(\d+)\]?", frame["functionName"])
        if frame["url"].endswith(MODULE) and index and int(index[1]) in compiler_output:
            hits[after["callFrame"]["functionName"]] += before["hitCount"]
    unnamed = sum(count for name, count in hits.items() if re.match(r"\$func|wasm-function", name))
    assert unnamed <= 0.05 * hits.total()
    # V8 finds the same callers by walking the machine's stack as the probes do by counting.
    names = {node["id"]: node["callFrame"]["functionName"] for node in nodes}
    sampled = {(names[node["id"]], names[child]) for node in nodes for child in node.get("children", ())}
    own = {pair for pair in sampled if all(name.startswith(f"{CONVERTER}.") for name in pair)}
    paths = recorded.report.paths()
    # It misses a caller that it has inlined, or whose callee has yet to make its frame.
    assert own <= {(above, path[-1]) for path in paths for above in path[:-1]}
    assert len(own & {path[-2:] for path in paths}) > len(own) / 2


def test_under_node(site, tmp_path):
    app = shutil.copytree(site, tmp_path / "app")
    script = """
    import fs from "node:fs";
    import { dotnet } from "./_framework/dotnet.js";
    const exports = await (await dotnet.create()).getAssemblyExports("DocxodusWasm.dll");
    exports.DocxodusWasm.DocumentConverter.ConvertDocxToHtml(new Uint8Array(fs.readFileSync("report.docx")));
    """
    write_app(app, {"package.json": '{"type": "module"}', "run.js": script})
    collector(
        "record", "-o", tmp_path / "node.wprof", "--include", CONVERTER, "--", "node", "run.js", cwd=app
    )
    report = Report(tmp_path / "node.wprof")
    assert "were not found" not in report.warnings
    assert report.figure(f"{CONVERTER}.ProcessTableCell") == CHAPTERS * CELLS_PER_CHAPTER
