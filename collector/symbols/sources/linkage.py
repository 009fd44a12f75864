"""Export and import names."""

from collector.symbols.source import NameList, Origin, SourceKind
from collector.symbols.toolchain import LONGEST_MINIFIED_NAME, has_minified_names
from collector.wasm.module import Kind, WasmModule


def _shortest_real_name(module: WasmModule) -> int:
    return LONGEST_MINIFIED_NAME + 1 if has_minified_names(module) else 0


def _import_names(module: WasmModule) -> dict[int, str]:
    shortest = _shortest_real_name(module)
    return {
        index: each.name for index, each in enumerate(module.imported_functions) if len(each.name) >= shortest
    }


def _export_names(module: WasmModule) -> dict[int, str]:
    shortest, imports = _shortest_real_name(module), _import_names(module)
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
    return exports


EXPORTS = SourceKind(
    Origin.EXPORT, in_module=lambda module, _: NameList(Origin.EXPORT, _export_names(module))
)
IMPORTS = SourceKind(
    Origin.IMPORT, in_module=lambda module, _: NameList(Origin.IMPORT, _import_names(module))
)
