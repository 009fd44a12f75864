"""Tells which toolchain made a module, and how that toolchain is made to keep names."""

from collector.wasm.module import Kind, SectionId, WasmModule

PYODIDE = "pyodide"
PYTHON_EXTENSION = "python-extension"
DOTNET = "dotnet"
EMSCRIPTEN = "emscripten"
UNKNOWN = "unknown"

_RUST_FLAG = "set `strip = false` under [profile.release] in Cargo.toml (`debug = 1` adds files and lines)"
_ADVICE = {
    PYODIDE: "Pyodide's releases are stripped. Build Pyodide with `PYODIDE_SYMBOLS=1 make` to name the rest.",
    PYTHON_EXTENSION: "Build its package with `collector build`, which runs `pyodide build` with `-g`.",
    DOTNET: "Publish with `-p:WasmNativeStrip=false`, or with `-p:WasmEmitSymbolMap=true` to get "
    "dotnet.native.js.symbols. Both need the wasm-tools workload.",
    EMSCRIPTEN: "Link it with `emcc --profiling-funcs` (`-g` adds files and lines), or with "
    "`--emit-symbol-map` to keep the names in a file beside it.",
    "wasm-bindgen": f'To keep them, {_RUST_FLAG}, and for wasm-pack `wasm-opt = ["-O", "-g"]` under '
    "[package.metadata.wasm-pack.profile.release].",
    "rust": f"To keep them, {_RUST_FLAG}, or pass rustc `-C strip=none`.",
    "go": "Build it with `go build -ldflags=-s=false`, that is, without `-s`.",
    "tinygo": "Build it with `tinygo build`, without `-no-debug`.",
    "assemblyscript": "Compile it with `asc --debug` (`--sourceMap` adds files and lines).",
    "clang": "Compile and link it with `clang -g`, without `-s` or `-Wl,--strip-all`, and give any wasm-opt "
    "step `-g`.",
    UNKNOWN: "Its toolchain left no trace. Keep the name section with `clang -g` and no `--strip-all`, "
    "`rustc -C strip=none`, `asc --debug` or `wat2wasm --debug-names`, and give any wasm-opt step `-g`.",
}
LONGEST_MINIFIED_NAME = 3


def build_advice(toolchain: str) -> str:
    return _ADVICE.get(toolchain, _ADVICE[UNKNOWN])


def has_minified_names(module: WasmModule) -> bool:
    """Emscripten renames exports and imports to a, b, ... Ab at -O3 and -Os, which names nothing."""
    exports = module.exports
    if not exports or any(len(each.name) > LONGEST_MINIFIED_NAME for each in exports[:20]):
        return False
    return any(each.module == "a" for each in module.imports) or any(
        each.kind == Kind.MEMORY and len(each.name) == 1 and each.name != "m" for each in exports
    )


def detect_toolchain(module: WasmModule) -> str:
    exports = {each.name for each in module.exports}
    import_modules = {each.module for each in module.imports}
    imports = {each.name for each in module.imports}
    linked = "\n".join(("", *exports, *imports))
    producers = b"".join(module.payload(section) for section in module.custom_sections("producers"))
    data = module.section(SectionId.DATA)

    def holds(text: bytes) -> bool:
        return data is not None and module.data.find(text, data.start, data.end) >= 0

    if "PyRun_SimpleString" in exports:
        return PYODIDE
    if "\nPyInit_" in linked or "\nPyModExport_" in linked:
        return PYTHON_EXTENSION
    if "mono_wasm_load_runtime" in exports:
        return DOTNET
    if b"TinyGo" in producers or "\ntinygo_" in linked or "go_scheduler" in exports:
        return "tinygo"
    if module.custom_sections("go:buildid") or "gojs" in import_modules or b"Go cmd/compile" in producers:
        return "go"
    if "\n__wbindgen_" in linked or "\n__wbg_" in linked:
        return "wasm-bindgen"
    if "emscripten_" in linked or module.custom_sections("dylink.0") or has_minified_names(module):
        return EMSCRIPTEN
    if "__rtti_base" in exports or holds("~lib/".encode("utf-16-le")):
        return "assemblyscript"
    if b"rustc" in producers or holds(b"/rustc/"):
        return "rust"
    if b"clang" in producers or "wasi_snapshot_preview1" in import_modules:
        return "clang"
    return UNKNOWN
