"""A runtime that does not fit is left alone, with one warning."""

import pytest

from collector.runtimes.dotnet.locator import HANDLER_MESSAGE
from examples.blazor.site import add_resource, read_manifest, write_manifest
from tests.runtimes.dotnet.scenario import run_test_app
from tests.support.dotnet import assemble_test_app, runtime_module

VERSION = 9


def without_the_message(runtime):
    return runtime.replace(HANDLER_MESSAGE, HANDLER_MESSAGE.lower())


def methods_of(run):
    """The growth of the memory is still seen, under a stand-in."""
    return [function["name"] for function in run.report.exact if function["runtime"] != "profiler"]


@pytest.mark.integration
def test_an_altered_runtime_still_boots(chromium, tmp_path):
    app = assemble_test_app(tmp_path / "app", VERSION)
    framework, stock = app / "_framework", runtime_module(VERSION)
    manifest = read_manifest(framework)
    add_resource(framework, manifest, "wasmNative", stock.name, without_the_message(stock.read_bytes()))
    write_manifest(framework, manifest)
    run = run_test_app(chromium, app, "--include", "Demo", cases="RunExceptions")
    assert run.tallies["Demo.Counter.Increment"] == 3
    assert (run.errors, methods_of(run)) == ([], [])
    (warning,) = run.warnings
    assert "runs unprofiled" in warning
    assert "EXCEPTION handling' was not found" in warning
    assert [line for line in run.console if "wasmscope" in line] == [f"wasmscope: {warning}"]


@pytest.mark.integration
def test_a_layout_that_the_memory_contradicts_is_not_written_to(chromium, tmp_path):
    def misplace_a_counter(route):
        reply = route.fetch()
        analysis = reply.json()
        # Static data starts here, and is text.
        analysis["layout"]["events"]["leave"]["counter"] = 1024
        route.fulfill(response=reply, json=analysis)

    context = chromium.new_context()
    context.route("**/dotnet/layout", misplace_a_counter)
    run = run_test_app(context, assemble_test_app(tmp_path / "app", VERSION), cases="RunExceptions")
    context.close()
    assert (run.errors, methods_of(run)) == ([], [])
    (warning,) = run.warnings
    assert "listeners for the leave event" in warning
