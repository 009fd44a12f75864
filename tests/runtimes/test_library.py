"""The collector and the shim tell library code by the same patterns, each in its own engine."""

import json

from collector.model.profile import Function
from collector.runtimes.registry import RUNTIMES, runtime_of
from tests.support.typescript import evaluate

LIBRARY = [
    {"runtime": "python", "file": "/lib/python314.zip/json/decoder.py"},
    {"runtime": "python", "file": "<frozen importlib._bootstrap>"},
    {"runtime": "dotnet", "module": "System"},
    {"runtime": "dotnet", "module": "System.Private.CoreLib"},
    {"runtime": "dotnet", "module": "Microsoft.JSInterop"},
    {"runtime": "dotnet", "module": "aot.instances"},
    {"runtime": "wasm", "name": "<core::ops::Range as Iterator>::next"},
    {"runtime": "wasm", "name": "memcpy", "file": "/emsdk/emscripten/system/lib/libc/memcpy.c"},
]
APP = [
    {"runtime": "python", "file": "/home/pyodide/lib/python.py"},
    {"runtime": "python", "module": "System"},
    {"runtime": "dotnet", "module": "Systematic"},
    {"runtime": "dotnet", "module": "MyApp.System"},
    {"runtime": "wasm", "name": "game::core::step", "file": "src/not-rustc/step.rs"},
    {"runtime": "js", "name": "std::log"},
    {"runtime": "unheard-of", "module": "System"},
]
EXPECTED = [True] * len(LIBRARY) + [False] * len(APP)


def test_in_the_collector():
    functions = [Function(**{"name": "f", **case}) for case in LIBRARY + APP]
    assert [runtime_of(function).is_library(function) for function in functions] == EXPECTED


def test_in_the_shim(tmp_path):
    config = {"runtimes": {name: {"library": runtime.library} for name, runtime in RUNTIMES.items()}}
    program = f"""
        import {{ libraryTest }} from "hooks/library";
        const config = {json.dumps(config)};
        export default {json.dumps(LIBRARY + APP)}.map((known) => libraryTest(config, known.runtime)(known));
    """
    assert evaluate(program, tmp_path) == EXPECTED
