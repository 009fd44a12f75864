"""How a page learns where its .NET runtime keeps profilers: it sends the runtime's bytes."""

import hashlib
import threading
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, jsonify, request

from collector.errors import CollectorError
from collector.runtimes.dotnet.aot_names import is_aot_build
from collector.runtimes.dotnet.hooks import locate_hooks
from collector.runtimes.dotnet.locator import locate_profiler
from collector.symbols.sources.compiled_methods import assembly_names
from collector.wasm.module import WasmModule
from collector.wasm.parser import MAX_MODULE_BYTES, parse_module

_CACHED_RUNTIMES = 32


def blueprint() -> Blueprint:
    routes = Blueprint("dotnet", __name__)
    analyses: dict[bytes, dict[str, Any]] = {}
    lock = threading.Lock()

    @routes.post("/dotnet/layout")
    def layout() -> Response:
        request.max_content_length = MAX_MODULE_BYTES
        data = request.get_data(cache=False)
        key = hashlib.sha256(data).digest()
        with lock:
            analyses[key] = analyses.pop(key) if key in analyses else _analyse(data)
            if len(analyses) > _CACHED_RUNTIMES:
                del analyses[next(iter(analyses))]
            return jsonify(analyses[key])

    return routes


def _analyse(data: bytes) -> dict[str, Any]:
    try:
        module = parse_module(data, "the runtime")
        layout = locate_profiler(module)
        hooks = locate_hooks(module, layout)
        return {
            "layout": asdict(layout),
            "hooks": {**asdict(hooks), "edits": [(start, end, list(new)) for start, end, new in hooks.edits]},
            "compiled": _compiled(module) if is_aot_build(module) else None,
        }
    except CollectorError as error:
        return {"unrecognised": str(error).removesuffix(".")}


def _compiled(module: WasmModule) -> dict[str, Any]:
    try:
        return {"assemblies": assembly_names(module)}
    except CollectorError as error:
        return {"unrecognised": str(error)}
