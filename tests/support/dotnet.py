"""Runnable .NET sites, made of a committed assembly and a stock runtime."""

from pathlib import Path

from examples.blazor.site import VERSIONS, assemble, assemble_example, stock_framework

__all__ = ["VERSIONS", "assemble_example", "assemble_test_app", "runtime_module"]

TEST_APP = Path(__file__).parents[1] / "runtimes/dotnet/app"


def assemble_test_app(folder, version, configuration="release"):
    """index.html is a Blazor app and plain.html a dotnet.js app. Both set `demo.ready`; see demo.js."""
    pages = [TEST_APP / name for name in ("index.html", "plain.html", "demo.js")]
    return assemble(
        folder, TEST_APP / configuration / "Demo.dll", pages, stock_framework(version, configuration)
    )


def runtime_module(version):
    """The path of the runtime's own wasm module."""
    (path,) = stock_framework(version).glob("dotnet.native*.wasm")
    return path
