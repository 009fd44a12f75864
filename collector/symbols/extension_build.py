"""Runs `pyodide build` so that extension modules keep their names and DWARF, and checks that they did."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from collector.errors import CollectorError
from collector.symbols.sources.debug_info import has_dwarf
from collector.symbols.sources.name_section import read_function_names
from collector.wasm.parser import parse_module

# What `pyodide config` calls each set of flags, and the variable that replaces it.
_FLAG_VARIABLES = {
    "cflags": "SIDE_MODULE_CFLAGS",
    "cxxflags": "SIDE_MODULE_CXXFLAGS",
    "ldflags": "SIDE_MODULE_LDFLAGS",
}
# Build backends that would otherwise strip what the compiler kept.
_BACKEND_SETTINGS = {
    "CARGO_PROFILE_RELEASE_DEBUG": "2",
    "CARGO_PROFILE_RELEASE_STRIP": "none",
    "MATURIN_STRIP": "false",
    "SKBUILD_INSTALL_STRIP": "false",
}


class Extension(NamedTuple):
    name: str
    function_count: int
    named_count: int
    has_dwarf: bool


def build_wheels(output: Path, arguments: Sequence[str]) -> list[Path]:
    """The wheels that the build wrote. Its own output goes to standard error."""
    pyodide = _find_pyodide()
    # pyodide-build reads [tool.pyodide.build] from the folder that it runs in, as it does without us.
    flags = {variable: f"{_setting(pyodide, key)} -g" for key, variable in _FLAG_VARIABLES.items()}
    before = _wheels(output)
    command = [pyodide, "build", "--outdir", str(output), *arguments]
    status = subprocess.run(command, env=os.environ | _BACKEND_SETTINGS | flags, stdout=sys.stderr).returncode
    if status:
        raise CollectorError(f"`pyodide build` failed with status {status}. Its output above says why.")
    built = [path for path, modified in _wheels(output).items() if before.get(path) != modified]
    if not built:
        raise CollectorError(f"`pyodide build` wrote no wheel to {output}. Its output above may say why.")
    return built


def extensions_in(wheel: Path) -> Iterator[Extension]:
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.endswith(".so"):
                module = parse_module(archive.read(name), f"{wheel}!{name}")
                named = sum(index >= len(module.imported_functions) for index in read_function_names(module))
                yield Extension(name, len(module.bodies), named, has_dwarf(module))


def _find_pyodide() -> str:
    """PATH first: pyodide-build must run on the Python version of its Pyodide, which ours need not be."""
    if found := shutil.which("pyodide") or shutil.which("pyodide", path=sysconfig.get_path("scripts")):
        return found
    raise CollectorError(
        "`collector build` needs pyodide-build. Install the `build` extra (in a checkout: "
        "pip install '.[build]'), or put `pyodide` on PATH, under the Python version of your Pyodide."
    )


def _setting(pyodide: str, key: str) -> str:
    # A wide terminal keeps the value on one line. On first use, lines about downloads come before it.
    environment = os.environ | {"COLUMNS": "100000"}
    result = subprocess.run([pyodide, "config", "get", key], capture_output=True, text=True, env=environment)
    lines = result.stdout.strip().splitlines()
    if result.returncode:
        last_words = (result.stderr.strip().splitlines() or lines or ["no output"])[-1]
        raise CollectorError(
            f"`pyodide config get {key}` failed: {last_words}\n"
            "Install the build environment for your Pyodide with `pyodide xbuildenv install VERSION`."
        )
    return lines[-1] if lines else ""


def _wheels(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in sorted(folder.glob("*.whl"))}
