"""Runs the shim's own modules under Node."""

import json
import subprocess
from pathlib import Path

HOOKS = Path(__file__).parents[2] / "runtime_hooks"
_RUNNER = """
const { bundle } = await import(process.argv[1]);
const code = await bundle(process.argv[2], "esm");
const module = await import(`data:text/javascript,${encodeURIComponent(code)}`);
console.log(JSON.stringify(module.default));
"""


def bundled(entry):
    """As a script for a page."""
    source = "const { bundle } = await import(process.argv[1]); console.log(await bundle(process.argv[2]));"
    command = ["node", "--input-type=module", "-e", source, (HOOKS / "bundler.js").as_uri(), entry]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def evaluate(source, folder):
    """The default export of `source`, which imports from `hooks/`."""
    entry = folder / "entry.ts"
    entry.write_text(source.replace('from "hooks/', f'from "{HOOKS.as_posix()}/'), encoding="utf-8")
    command = ["node", "--input-type=module", "-e", _RUNNER, (HOOKS / "bundler.js").as_uri(), entry]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
