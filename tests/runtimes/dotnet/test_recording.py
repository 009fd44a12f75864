"""Stock Blazor apps in Chromium. The test assembly tallies its own calls."""

from collections import Counter

import pytest

from tests.runtimes.dotnet.scenario import CLICKS, assert_clean, assert_exact, counts, run_test_app, session
from tests.support.command import collector
from tests.support.dotnet import VERSIONS, assemble_example, assemble_test_app
from tests.support.recording import record, write_app

EACH_VERSION = [
    *(pytest.param(older, marks=pytest.mark.integration) for older in VERSIONS[:-1]),
    VERSIONS[-1],
]


@pytest.fixture(scope="module", params=EACH_VERSION)
def filtered(request, chromium, tmp_path_factory):
    app = assemble_test_app(tmp_path_factory.mktemp("filtered"), request.param)
    return run_test_app(chromium, app, "--include", "Demo", "--events", "gc,exceptions,interop")


def test_counts_and_nesting_are_exact(filtered):
    assert_exact(filtered)


def test_hot_methods_stay_inlined(filtered):
    inlined = counts(filtered.report, "inlined")
    for name in ("Tiny.Add", "Inlined.Outer", "Inlined.Pick", "Inlined.Check", "Inlined.Same<long>"):
        assert inlined[f"Demo.{name}"] > filtered.tallies[f"Demo.{name}"] / 2
    assert not {"Demo.Inlined.Loop", "Demo.Inlined.Apart", "Demo.Inlined.Shared"} & set(inlined)


def test_the_cost_of_each_kind_of_probe_is_measured(filtered):
    (thread,) = filtered.profile.threads
    assert set(thread.costs.kinds) == {"dotnet", "inlined", "inlined-varied"}
    assert thread.costs.kinds["dotnet"].caller_ns + thread.costs.kinds["dotnet"].callee_ns > 0


def test_only_the_included_methods_are_recorded(filtered):
    methods = [each for each in filtered.report.functions if each["runtime"] == "dotnet"]
    assert {each["name"] for each in methods} == set(filtered.tallies)
    assert {each["module"] for each in methods} == {"Demo"}


def test_a_click_holds_its_handler_and_its_render(filtered):
    paths = filtered.report.paths()
    click = "DispatchEventAsync"
    assert paths[(click,)] == CLICKS + 1
    assert paths[click, "Demo.Counter.Increment", "Demo.Counter.Next"] == CLICKS
    assert paths[click, "Demo.Counter.BuildRenderTree"] == CLICKS + 1
    assert paths[click, "Blazor._internal.renderBatch"] == CLICKS + 1


def test_interop_calls_are_frames_named_by_their_identifier(filtered):
    paths = filtered.report.paths()
    assert paths["DispatchEventAsync", "Demo.Counter.Ask", "demo.ask", "Answer", "Demo.Counter.Reply"] == 1
    assert paths["DispatchEventAsync", "Demo.Counter.Ask", "demo.notify", "Answer"] == 1
    there = ("Host.RunCases", "Demo.Interop.Run", "globalThis.demo.there")
    assert paths[*there, "Host.Back", "Demo.Interop.CalledBack"] == 2
    assert paths[*there, "Host.Fail", "Demo.Interop.Fail"] == 2
    modules = {each["name"]: each["module"] for each in filtered.report.exact if each["runtime"] == "js"}
    assert (modules["demo.ask"], modules["Answer"]) == (".NET → JS", "JS → .NET")


def test_exceptions_are_events(filtered):
    events = [each for each in filtered.profile.events if each.kind == "exception"]
    thrown = Counter((each.name, each.detail.get("message")) for each in events)
    # Again's `throw;` is one more.
    assert thrown["System.InvalidOperationException", "<b>on purpose</b>"] == (
        filtered.tallies["Demo.Exceptions.Throw"] + 1
    )
    assert thrown["System.InvalidOperationException", "for JS"] == 2
    assert sum(each.name == "System.NullReferenceException" for each in events) == 1


def test_collections_are_events(filtered):
    collections = Counter(each.name for each in filtered.profile.events if each.kind == "gc")
    assert collections["major collection"] >= 2
    assert collections["nursery collection"] >= 1


@pytest.mark.parametrize("version", EACH_VERSION)
def test_an_unfiltered_start_up_is_balanced(chromium, tmp_path, version):
    run = run_test_app(chromium, assemble_test_app(tmp_path / "app", version))
    assert_exact(run)
    assert (
        run.report.figure("Microsoft.AspNetCore.Components.WebAssembly.Hosting.WebAssemblyHostBuilder.Build")
        == 1
    )
    assert len({each["module"] for each in run.report.functions}) > 15
    assert [name for name in run.report.names if name.startswith("System.Collections.Generic.List<")]


@pytest.mark.integration
def test_a_debug_build_under_plain_dotnet_js_has_source_lines(chromium, tmp_path):
    app = assemble_test_app(tmp_path / "app", VERSIONS[-1], "debug")
    run = run_test_app(chromium, app, "--include", "Demo", page_name="plain.html")
    assert_exact(run)
    (fib,) = (each for each in run.report.functions if each["name"] == "Demo.Recursion.Fib")
    assert (fib["file"], fib["line"]) == ("/src/Calls.cs", 11)


def test_inlined_calls_are_counted_only_between_start_and_stop(chromium, tmp_path):
    app = assemble_test_app(tmp_path / "app", VERSIONS[-1])
    with session(chromium, app, "--include", "Demo", "--paused", page_name="plain.html") as run:
        run.page.wait_for_function("globalThis.demo?.ready")
        run.page.evaluate("""() => {
            demo.interrupt = (pause) => pause === 1 ? wasmscope.start() : pause === 4 && wasmscope.stop();
            demo.host.Interrupted(7, 5000);
        }""")
    assert counts(run.report) == {"Demo.Inlined.Step": 6 * 5000, "Demo.Inlined.Holder": 3 * 5000}
    assert counts(run.report, "inlined") == {"Demo.Inlined.Step": 6 * 5000}


@pytest.mark.integration
@pytest.mark.parametrize("version", [VERSIONS[0], VERSIONS[-1]])
def test_a_runtime_that_gets_no_hooks_is_still_exact(chromium, tmp_path, version):
    def withhold_hooks(route):
        reply = route.fetch()
        hooks = {"edits": [], "raisers": None, "inliner_unrecognised": "it was withheld"}
        route.fulfill(response=reply, json={**reply.json(), "hooks": hooks})

    context = chromium.new_context()
    context.route("**/dotnet/layout", withhold_hooks)
    run = run_test_app(context, assemble_test_app(tmp_path / "app", version), "--include", "Demo")
    context.close()
    assert "it was withheld" in run.warnings.pop()
    assert_exact(run)
    assert "inlined" not in run.profile.tree.counts


@pytest.mark.integration
def test_mute_hot_leaves_generic_methods_unprobed_too(chromium, tmp_path):
    options = ("--include", "Demo.Inlined")
    first = run_test_app(chromium, assemble_test_app(tmp_path / "first", VERSIONS[-1]), *options)
    app = assemble_test_app(tmp_path / "second", VERSIONS[-1])
    second = run_test_app(chromium, app, *options, "--mute-hot", first.report.path)
    muted = {each["name"] for each in second.profile.info.options["muted"]}
    assert "Demo.Inlined.Same<int>" in muted
    assert set(counts(second.report)) == set(counts(first.report)) - muted


@pytest.mark.integration
def test_callspecs_and_patterns_combine(chromium, tmp_path):
    options = (
        *("--callspec", "T:Demo.Lambdas,M:Async:Load,T:Demo.Box`1,-M:Demo.Box`1:.ctor"),
        *("--include", "Demo.Generics.Id<int>", "--exclude", "Demo.Box.Lid", "--exclude", "js:Host"),
        *("--include", "Demo.Tyni"),
    )
    run = run_test_app(
        chromium, assemble_test_app(tmp_path / "app", VERSIONS[0]), *options, page_name="plain.html"
    )
    wanted = (
        "Demo.Lambdas.",
        "Demo.Async.Load",
        "Demo.Box<long>.Get",
        "Demo.Box<string>.Map",
        "Demo.Generics.Id<int>",
    )
    assert counts(run.report) == {
        name: count for name, count in run.tallies.items() if name.startswith(wanted)
    }
    assert {each["name"] for each in run.report.exact if each["runtime"] == "js"} == {"globalThis.demo.there"}
    (warning,) = run.warnings
    assert "Demo.Tyni" in warning
    assert "Demo.Tiny" in warning


@pytest.mark.integration
def test_the_example_leads_to_its_guilty_method(chromium, tmp_path):
    with session(chromium, assemble_example(tmp_path / "app"), "--include", "MyApp") as run:
        run.page.click("#sort")
        run.page.get_by_text("Sorted 2000 orders").wait_for()
    assert_clean(run)
    paths = run.report.paths("MyApp.")
    comparison = ("Pages.Grid.Sort", "Pages.Grid.ByCustomer")
    assert paths[*comparison, "Data.Shop.FindCustomer"] == 2 * paths[comparison]
    assert paths[*comparison, "Data.Shop.FindCustomer", "Data.Shop.FindCustomer.<lambda 1>"] > 10_000_000
    assert "MyApp.Data.Shop.FindCustomer" in collector("report", run.report.path).stdout


@pytest.mark.integration
def test_native_frames_nest_between_methods(chromium, tmp_path):
    app = assemble_test_app(tmp_path / "app", VERSIONS[-1])
    options = ("--native", "--include", "Demo", "--include", "wasm:*")
    run = run_test_app(chromium, app, *options, page_name="plain.html", cases="RunExceptions")
    runtimes = [run.report.functions[node["function"]]["runtime"] for node in run.report.nodes]
    parents = (node["parent"] for node in run.report.nodes)
    crossings = {
        (runtimes[above], own) for above, own in zip(parents, runtimes, strict=True) if above is not None
    }
    assert {("wasm", "dotnet"), ("dotnet", "wasm")} <= crossings
    assert counts(run.report) == run.tallies


@pytest.mark.integration
def test_code_that_the_runtime_compiles_is_not_taken_for_a_download_of_the_same_size(tmp_path):
    app = assemble_test_app(tmp_path / "app", VERSIONS[-1])
    sizes = range(150, 600)
    write_app(app, {f"data/{size}": b"x" * size for size in sizes})
    steps = tmp_path / "steps.py"
    work = f"""async () => {{
      await Promise.all({list(sizes)}.map(async (size) => (await fetch(`data/${{size}}`)).text()));
      await new Promise((resolve) => setTimeout(resolve, 200));
      demo.host.Mixed(60);
    }}"""
    steps.write_text(
        f"def run(page):\n page.wait_for_function('globalThis.demo?.ready')\n page.evaluate({work!r})"
    )
    report = record(app, tmp_path / "run.wprof", "--script", steps)
    assert (
        {each["runtime"] for each in report.functions} - {"dotnet", "js", "profiler"},
        "symbol" in report.warnings,
    ) == (set(), False)
