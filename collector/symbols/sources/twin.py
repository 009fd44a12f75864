"""A second wasm file that kept what the module lost: an unstripped twin, or separate DWARF."""

import numpy as np

from collector.model.notices import symbols_unconfirmed
from collector.symbols.outline import Outline, outline_of
from collector.symbols.source import FileFormat, MismatchError, NameList, Origin, SourceKind, SymbolSource
from collector.symbols.sources.debug_info import Dwarf, has_dwarf
from collector.symbols.sources.name_section import read_function_names
from collector.symbols.toolchain import DOTNET, PYODIDE, PYTHON_EXTENSION, detect_toolchain
from collector.wasm.module import WasmModule
from collector.wasm.parser import MAGIC, parse_module

# With fewer, two different programs can well have the same sequence of signatures.
_FUNCTIONS_THAT_IDENTIFY = 50
# How far encoding the same function again may change its size.
_SIZE_RATIO, _SIZE_SLACK = 2, 16


class Twin:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        self._module = parse_module(data, file)
        self.outline = outline_of(self._module, file)
        self._names = read_function_names(self._module)

    def sources_for(self, outline: Outline) -> list[SymbolSource]:
        own = self.outline
        if own.build_id and outline.build_id and own.build_id != outline.build_id:
            reason = f"its build id is {own.build_id} but the module's is {outline.build_id}"
            raise MismatchError(self.file, outline.name, reason)
        if not len(own.starts) and has_dwarf(self._module):
            return [self._dwarf_alone(outline)]
        same_code = own.code_digest == outline.code_digest
        if difference := _difference(own, outline, same_code=same_code):
            raise MismatchError(self.file, outline.name, difference)
        sources = self.own_sources(outline if same_code else None, same_offsets=same_code)
        if not sources:
            raise MismatchError(self.file, outline.name, "it is stripped too: it has no names and no DWARF")
        if not same_code:
            sources[0].caveat = symbols_unconfirmed(
                module=outline.name, file=self.file, evidence="signatures"
            )
        return sources

    def own_sources(self, layout: Outline | None = None, *, same_offsets: bool = True) -> list[SymbolSource]:
        """Unchecked. `layout` is that of a module with the same code, perhaps at another offset."""
        sources: list[SymbolSource] = [NameList(Origin.TWIN, self._names)] if self._names else []
        if has_dwarf(self._module):
            origin = Origin.TWIN if self._names else Origin.DWARF
            sources.append(Dwarf(self._module, layout or self.outline, origin, same_offsets=same_offsets))
        return sources

    def _dwarf_alone(self, outline: Outline) -> SymbolSource:
        dwarf = Dwarf(self._module, outline)
        if not (self.outline.build_id and outline.build_id) and not dwarf.described_functions:
            reason = "it has no code, build id or DWARF function to check against the module"
            raise MismatchError(self.file, outline.name, reason)
        return dwarf


def _difference(twin: Outline, module: Outline, *, same_code: bool) -> str | None:
    if twin.function_count != module.function_count:
        return f"it has {twin.function_count:,} functions but the module has {module.function_count:,}"
    if twin.imported_count != module.imported_count:
        return f"it imports {twin.imported_count:,} functions but the module {module.imported_count:,}"
    for name, index in module.exports.items():
        if twin.exports.get(name, index) != index:
            return f"the module exports {name!r} as function {index}, but the file as {twin.exports[name]}"
    if twin.signatures_digest != module.signatures_digest:
        return "their functions have different signatures"
    if same_code:
        return None
    sizes = np.stack([twin.ends - twin.starts, module.ends - module.starts])
    unlike = np.flatnonzero(sizes.max(axis=0) > _SIZE_RATIO * sizes.min(axis=0) + _SIZE_SLACK)
    if len(unlike):
        return f"their code differs, in function {module.imported_count + unlike[0]} for one"
    return "their code differs" if len(module.starts) < _FUNCTIONS_THAT_IDENTIFY else None


def _guesses(module: WasmModule, name: str) -> list[str]:
    if detect_toolchain(module) in (DOTNET, PYODIDE, PYTHON_EXTENSION):
        return []
    return [f"{name.removesuffix('.wasm')}.debug.wasm"]


KIND = SourceKind(
    Origin.TWIN,
    file_format=FileFormat((".wasm", ".so", ".debug", ".dwarf"), lambda data: data.startswith(MAGIC), Twin),
    guesses=_guesses,
)
