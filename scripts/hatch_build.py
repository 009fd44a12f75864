"""Builds the shim and the UI into the package, so that a wheel needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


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
            subprocess.run([npm, "ci", "--omit=dev", "--ignore-scripts"], cwd=self.root, check=True)
        subprocess.run([npm, "run", "build"], cwd=self.root, check=True)
