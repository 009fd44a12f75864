"""Builds the shim and the UI into the package, so that a wheel needs no Node."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_BUILD_PACKAGES = ("@msgpack/msgpack", "@preact/signals", "assemblyscript", "esbuild", "preact", "vite", "ws")


class BrowserCodeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In a checkout, `make build` keeps the bundles fresh.
        if self.target_name != "wheel" or version == "editable":
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError(
                "Building wasmscope from source needs Node.js 20.19 or later, with npm. "
                "Install it, or install a wasmscope wheel instead."
            )
        if not (Path(self.root) / "node_modules").is_dir():
            _install_build_packages(npm, Path(self.root))
        subprocess.run([npm, "run", "build:all"], cwd=self.root, check=True)


def _install_build_packages(npm: str, root: Path) -> None:
    """At their locked versions, and without the hundreds of megabytes that only the tests need."""
    tools = json.loads((root / "package.json").read_text(encoding="utf-8"))["devDependencies"]
    manifest = {"dependencies": {name: tools[name] for name in _BUILD_PACKAGES}}
    with tempfile.TemporaryDirectory(dir=root) as folder:
        Path(folder, "package.json").write_text(json.dumps(manifest), encoding="utf-8")
        shutil.copy(root / "package-lock.json", folder)
        subprocess.run([npm, "ci", "--ignore-scripts"], cwd=folder, check=True)
        Path(folder, "node_modules").rename(root / "node_modules")
