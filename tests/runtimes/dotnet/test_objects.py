"""`--memory` on each stock runtime, against the garbage collector's own count."""

import re
from pathlib import Path

import pytest

from examples.blazor.site import VERSIONS, assemble, stock_framework
from tests.capture.instrument.apps import Recording, write_app
from tests.runtimes.dotnet.scenario import counts, run_test_app
from tests.support.dotnet import assemble_test_app

ASSEMBLY = Path(__file__).parent / "objects/Objects.dll"
SCRIPT = """
import { dotnet } from "./_framework/dotnet.js";
const { Objects } = (await (await dotnet.create()).getAssemblyExports("Objects")).Shop;
Objects.Prepare();
const methods = ["Classes", "Arrays", "Strings", "Many"];
globalThis.results = Object.fromEntries(methods.map((name, number) => [name, Objects.Measure(number)]));
"""
# From Objects.cs, which makes 100 of each.
TYPES = {
    "Classes": ["Shop.Order", "int", "Shop.Box<Order[]>.Lid<KeyValuePair<string, double>>"],
    "Arrays": ["byte[]", "Shop.Point[]", "Shop.Order[]", "short[,]"],
    "Strings": ["string"],
}
RUNS = [(VERSIONS[-1], ()), *((version, ()) for version in VERSIONS[:-1]), (VERSIONS[-1], ("--native",))]


@pytest.fixture(
    scope="module",
    params=[RUNS[0], *(pytest.param(run, marks=pytest.mark.integration) for run in RUNS[1:])],
    ids=str,
)
def recording(request, tmp_path_factory):
    version, options = request.param
    app = assemble(
        write_app(tmp_path_factory.mktemp("objects"), SCRIPT), ASSEMBLY, [], stock_framework(version)
    )
    return Recording(app, "--memory", "--include", "Shop", *options)


def by_type(recording, method, counter):
    marker = f"Measure > Shop.Objects.{method} > new "
    return {path.partition(marker)[2]: n for path, n in recording.by_path(counter).items() if marker in path}


@pytest.mark.parametrize("method", TYPES)
def test_objects_are_counted_by_method_and_type(recording, method):
    assert by_type(recording, method, "allocations") == dict.fromkeys(TYPES[method], 100)
    assert sum(by_type(recording, method, "allocated_bytes").values()) == recording.results[method]


def test_a_hot_loop_is_estimated_closely(recording):
    assert by_type(recording, "Many", "allocated_bytes") == {
        "Shop.Order": pytest.approx(recording.results["Many"], rel=0.05)
    }


def test_there_is_no_live_figure_and_the_profile_says_why(recording):
    assert "live_bytes" not in recording.profile.tree.counts
    assert "dotnet-live" in recording.warnings
    assert not [code for code in recording.warnings if code.startswith(("allocator", "profiler-fault"))]


@pytest.mark.integration
def test_a_blazor_app_keeps_its_counts_and_every_type_has_a_name(chromium, tmp_path):
    run = run_test_app(
        chromium, assemble_test_app(tmp_path / "app", VERSIONS[0]), "--memory", "--include", "Demo"
    )
    assert run.errors == []
    assert {name: counts(run.report).get(name) for name in run.tallies} == run.tallies
    types = {name for name in run.report.names if name.startswith("new ")}
    assert "new Demo.Counter" in types
    assert not [name for name in types if re.search(r"[?…`]|\w<>(?!\w)", name)]
