"""Builds a JupyterLite site that needs no network: its Pyodide and every wheel come from the registries."""

import hashlib
import json
import shutil
import sys

from tests.support.recording import PYODIDE
from tests.support.toolchains import cached, pypi_download, run

KERNEL_NEEDS = ("micropip", "ipython", "jedi")


def _with_dependencies(packages, names):
    needed, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop().replace("_", "-").lower()) not in needed:
            needed.add(name)
            waiting += packages[name]["depends"]
    return sorted(needed)


def _add_pyodide(folder):
    shutil.copytree(PYODIDE, folder)
    lock = json.loads((folder / "pyodide-lock.json").read_text())
    packages = lock["packages"]
    needed = _with_dependencies(packages, KERNEL_NEEDS)
    wheels = pypi_download(
        *(f"{name}=={packages[name]['version']}" for name in needed), options=("--python-version", "3.14")
    )
    for package in (packages[name] for name in needed):
        wheel = next(wheels.glob(f"{package['file_name'].partition('-')[0]}-*"))
        shutil.copy(wheel, folder / package["file_name"])
        package["sha256"] = hashlib.sha256(wheel.read_bytes()).hexdigest()
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))


def _build(folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "jupyterlite-core<0.9", "jupyterlite-pyodide-kernel==0.8.8")
    _add_pyodide(folder / "lite/static/pyodide")
    shutil.copytree(pypi_download("comm==0.2.3"), folder / "lite/pypi")
    run(folder / "venv/bin/jupyter-lite", "build", "--output-dir", folder / "site", cwd=folder / "lite")


def jupyterlite_site():
    return cached("jupyterlite-0.8.8", _build) / "site"
