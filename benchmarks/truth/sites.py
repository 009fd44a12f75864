"""The page of each runtime.

Once ready, `index.html?set=develop` or `?set=judge` defines `window.truth`. Its `functions` gives each
phase's function, as a profile names it. Its `run()` calls each once, checks the results, and gives each
phase's milliseconds.
"""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.harness import ROOT, chromium, hosted, npm_package
from examples.blazor.site import VERSIONS, assemble, stock_framework

HERE = Path(__file__).parent
SETS = ("develop", "judge")


@dataclass(frozen=True)
class Site:
    title: str
    # The target for the largest error in a phase's share, in points.
    most_error: float
    # Given an empty folder to build in, gives the folders to serve.
    mounts: Callable[[Path], Mapping[str, Path]]
    most_slowdown: float | None = None


@contextmanager
def served(site: Site, name: str) -> Iterator[tuple[Browser, str]]:
    """A browser, and the address of the page with that set of phases."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        hosted(site.mounts(Path(scratch))) as url,
        chromium() as browser,
    ):
        yield browser, f"{url}/index.html?set={name}"


def _python(_scratch: Path) -> dict[str, Path]:
    return {"": HERE / "python", "page/": HERE / "page", "pyodide/": ROOT / "node_modules/pyodide"}


def _micropython(_scratch: Path) -> dict[str, Path]:
    package = ROOT / "node_modules/@micropython/micropython-webassembly-pyscript"
    return {"": HERE / "micropython", "page/": HERE / "page", "micropython/": package}


def _wasm(scratch: Path) -> dict[str, Path]:
    # Not optimised, so that the tiny functions stay functions. The engine is free to inline them.
    compiler = [str(ROOT / "node_modules/.bin/asc"), "--debug", "--noAssert", "--runtime", "stub"]
    for name in SETS:
        output = str(scratch / f"{name}.wasm")
        subprocess.run([*compiler, f"{name}.ts", "--outFile", output], cwd=HERE / "wasm", check=True)
    return {
        "": HERE / "wasm",
        "page/": HERE / "page",
        "built/": scratch,
        "sql/": ROOT / "node_modules/sql.js/dist",
        "automerge/": npm_package("@automerge/automerge", "3.5.0"),
        "lightningcss/": npm_package("lightningcss-wasm", "1.33.0"),
    }


def _dotnet(version: int, scratch: Path) -> dict[str, Path]:
    folder = HERE / "dotnet"
    return {"": assemble(scratch, folder / "Truth.dll", [folder / "index.html"], stock_framework(version))}


SITES = {
    "python": Site("Python", 3, _python),
    # Nothing was tuned on it, so it has only the set to judge by.
    "micropython": Site("MicroPython", 3, _micropython, most_slowdown=1.3),
    "wasm": Site("Wasm", 3, _wasm),
    **{f"dotnet{each}": Site(f".NET {each}", 5, partial(_dotnet, each)) for each in VERSIONS},
}
