"""Scripts that bring the shim into an app's workers. See runtime_hooks/threads/bootstrap.ts."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from starlette.types import Scope

from collector.base.assets import asset_path

SHIM_PATH = "/__wasmscope__/shim.js"
_PARAMETER = re.compile(rb"(?:^|&)__wasmscope__=(classic|module),[^&]*$")
# What must stay at the top of a script: a hashbang, and `"use strict"` after any comments.
_PROLOGUE = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:\#![^\n]*\n)?
         (?:(?:\s|//[^\n]*\n|/\*.*?\*/)*+(?:"use[ ]strict"|'use[ ]strict');?)?""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Bootstrap:
    script: bytes
    # Of the request for the app's own script.
    query: bytes


def requested_bootstrap(scope: Scope) -> Bootstrap | None:
    """A classic worker's shim imports the app's script itself, to tell a failed load from a failed run."""
    if not (match := _PARAMETER.search(scope["query_string"])):
        return None
    query = scope["query_string"][: match.start()]
    if match[1] == b"classic":
        return Bootstrap(f'importScripts("{SHIM_PATH}");'.encode(), query)
    own = b"./" + scope["raw_path"].rpartition(b"/")[2] + (b"?" + query if query else b"")
    return Bootstrap(f'import "{SHIM_PATH}"; import {json.dumps(own.decode("latin-1"))};'.encode(), query)


def service_worker_with_hook(script: bytes, endpoint: str) -> bytes:
    hook = asset_path("service_worker.js").read_text(encoding="utf-8").strip()
    prologue = _PROLOGUE.match(script)
    at = prologue.end() if prologue else 0
    call = f";((WASMSCOPE_ENDPOINT)=>{{{hook}}})({json.dumps(endpoint)});"
    return script[:at] + call.encode() + script[at:]
