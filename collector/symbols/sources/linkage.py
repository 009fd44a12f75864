"""Export and import names."""

from collector.symbols.source import NameList, Origin, SymbolSource
from collector.wasm.module import Kind, WasmModule

_LONGEST_MINIFIED_NAME = 3


def has_minified_names(module: WasmModule) -> bool:
    """Emscripten renames exports and imports to a, b, ... Ab at -O3 and -Os, which names nothing."""
    exports = module.exports
    if not exports or any(len(each.name) > _LONGEST_MINIFIED_NAME for each in exports[:20]):
        return False
    return any(each.module == "a" for each in module.imports) or any(
        each.kind == Kind.MEMORY and len(each.name) == 1 and each.name != "m" for each in exports
    )


def linkage_sources(module: WasmModule) -> list[SymbolSource]:
    minified = has_minified_names(module)
    shortest = _LONGEST_MINIFIED_NAME + 1 if minified else 0
    imports = {index: each.name for index, each in enumerate(module.imported_functions)}
    imports = {index: name for index, name in imports.items() if len(name) >= shortest}
    exports: dict[int, str] = {}
    aliased: dict[int, list[str]] = {}
    for name, kind, index in module.exports:
        if kind != Kind.FUNCTION or len(name) < shortest or index in imports:
            continue
        if index in exports:
            aliased.setdefault(index, [exports[index]]).append(name)
        exports[index] = name
    for index, names in aliased.items():
        exports[index] = min(names, key=lambda name: (name.startswith("_"), len(name)))
    return [NameList(Origin.EXPORT, exports), NameList(Origin.IMPORT, imports)]
