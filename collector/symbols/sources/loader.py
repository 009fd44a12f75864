"""Emscripten's JavaScript loader, which gives minified exports their C names back."""

import re

from collector.symbols.source import Companion, NameList, Origin, SourceKind
from collector.symbols.toolchain import has_minified_names
from collector.wasm.module import Kind, WasmModule

_ASSIGNMENT = re.compile(
    rb"""(?:\.|\[["'])_(\w{3,200}+)(?:["']\])?\s*+=\s*+  # Module._main= or Module["_main"]=
    (?:[\w$]++\s*+=\s*+){0,3}                            # other variables that get it too
    [\w$]++(?:\.asm|\[["']asm["']\])?                    # the exports
    (?:\.|\[["'])([\w$]{1,3}+)(?:["']\])?(?=[;,)}\n]|$)  # .Ab or ["Ab"]""",
    re.VERBOSE,
)


def is_loader(url: str) -> bool:
    return url.endswith((".js", ".js.gz"))


def loader_names(module: WasmModule, script: bytes) -> NameList:
    """Empty unless it reads as this module's loader: it uses most of the exports, and no others."""
    functions = module.exported(Kind.FUNCTION)
    pairs = [(key.decode(), name.decode()) for name, key in _ASSIGNMENT.findall(script)]
    keys = {key for key, _ in pairs}
    fits = keys <= {each.name for each in module.exports} and 2 * len(keys) >= len(functions)
    names = {functions[key]: name for key, name in reversed(pairs) if key in functions}
    return NameList(Origin.LOADER, names if fits else {})


def _guesses(module: WasmModule, name: str) -> list[str]:
    return [f"{name.removesuffix('.wasm')}.js"] if has_minified_names(module) else []


KIND = SourceKind(Origin.LOADER, companion=Companion(is_loader, loader_names), guesses=_guesses)
