"""Mono's own reader reads the export. The test assembly tallies its own calls."""

import re
from pathlib import Path

import pytest

from collector.runtimes.dotnet.metadata.assembly import Assembly
from tests.runtimes.dotnet.scenario import session
from tests.support import toolchains
from tests.support.command import collector
from tests.support.dotnet import TEST_APP, VERSIONS, assemble_test_app

CASES = """async () => {
  await demo.host.RunCases();
  wasmscope.section("fib", () => demo.host.Fib(5));
  const tallies = demo.host.Tallies();
  await wasmscope.finish();
  return tallies;
}"""


@pytest.fixture(scope="module", params=VERSIONS)
def recorded(request, chromium, tmp_path_factory):
    toolchains.debian("mono-devel", "libmono-profiler")
    app = assemble_test_app(tmp_path_factory.mktemp("stock") / "app", request.param)
    with session(chromium, app, page_name="plain.html") as run:
        run.page.wait_for_function("globalThis.demo?.ready")
        run.tallied = [line.split(" ", 1)[1] for line in run.page.evaluate(CASES).splitlines()]
    run.export = app.parent / "app.aotprofile"
    run.said = collector("export", run.report.path, "--format", "aotprofile", "-o", run.export).stderr
    return run


def aprofutil(path, *options):
    return [line.strip() for line in toolchains.run("aprofutil", *options, path).splitlines()[1:]]


def as_written(name):
    """A type and a method, from either spelling, with no arguments of any kind."""
    while (shorter := re.sub(r"(?<=\w)<[^<>]*>|`\d| ?\(.*", "", name)) != name:
        name = shorter
    return name.replace("/", ".").replace(":", ".")


def test_it_lists_just_the_methods_that_ran(recorded):
    assert "not listed" not in recorded.said
    listed = [line.partition(" (")[0] for line in aprofutil(recorded.export, "--methods")]
    own = [found[0] for line in listed if (found := re.search(r"(?<= )Demo\.(?!Load:)\S*:.*", line))]
    # Those that have one name in the source and in the metadata. Each overload and instance is one.
    plain = re.compile(r"Demo(\.(?!get_|set_|op_)\w+)+")
    is_special = re.compile(r"\.(get|set)$|\.(\w+)\.\2$|operator|Dispose|Größe")
    ran = [name for name in map(as_written, recorded.tallied) if plain.fullmatch(name)]
    found = [name for name in map(as_written, own) if plain.fullmatch(name)]
    assert len(ran) > 60
    assert sorted(n for n in found if not is_special.search(n)) == sorted(
        n for n in ran if not is_special.search(n)
    )
    assert not any("Demo.Counter" in line or "Demo.Load:Mixed" in line for line in listed)


def test_it_spells_methods_as_mono_does(recorded):
    assert {
        "void Demo.Overloads:Put (System.Collections.Generic.Dictionary`2<string, Demo.Point[]>,double[,])",
        "void Demo.Overloads:Put (int&)",
        "long Demo.Box`1<System.Int64>:Get (string)",
        "void Demo.Box`1/Lid<System.Nullable`1<System.Int32>>:Open (string)",
        "void Demo.Point:set_X (int)",
        "System.Threading.Tasks.Task Demo.Async:Load (int)",
        "void Demo.Async/<Load>d__1:MoveNext ()",
        "void Demo.Lambdas/<>c:<Run>b__0_0 (int)",
        "void Demo.Lambdas/<>c__DisplayClass0_0:.ctor ()",
        "void Demo.Lambdas/<>c:.cctor ()",
    } <= set(aprofutil(recorded.export, "--methods"))
    guid = Assembly((TEST_APP / "release/Demo.dll").read_bytes()).guid
    assert f"{guid} Demo" in aprofutil(recorded.export, "--modules")


def test_it_lists_the_plumbing_of_iterators(recorded):
    own = [line for line in aprofutil(recorded.export, "--methods") if " Demo.Iterators/<" in line]
    for method in (":.ctor", ".GetEnumerator", ".get_Current", ":MoveNext"):
        assert any(f"{method} (" in line for line in own), method


def test_generic_methods_have_their_type_arguments(recorded, tmp_path):
    program = tmp_path / "list.exe"
    toolchains.run(
        "mcs", "-r:Mono.Profiler.Log", f"-out:{program}", Path(__file__).with_name("ListInstances.cs")
    )
    assert {
        "Demo.Generics:Id<System.Int32> 2",
        "Demo.Generics:Id<System.String> 2",
        "Demo.Box`1<System.String>:Map<Demo.Point> 1",
    } <= set(toolchains.run("mono", program, recorded.export).splitlines())


def test_a_section_narrows_it(recorded, tmp_path):
    collector(
        "export", recorded.report.path, "--format", "aotprofile", "--section", "fib", "-o", tmp_path / "fib"
    )
    listed = aprofutil(tmp_path / "fib", "--methods")
    assert ("int Demo.Load:Fib (int)" in listed, "int Demo.Recursion:Fib (int)" in listed) == (True, False)
