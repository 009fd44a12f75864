"""Emscripten's symbol map: a line of INDEX:NAME for each function, imports included."""

import re
from collections.abc import Mapping

from collector.model.notices import symbols_unconfirmed
from collector.symbols.decoding import decoded_text, opening_text
from collector.symbols.outline import Outline
from collector.symbols.readable_names import readable_name
from collector.symbols.source import (
    FileFormat,
    MalformedSymbolsError,
    MismatchError,
    NameList,
    Origin,
    SourceKind,
    SymbolSource,
)
from collector.symbols.toolchain import DOTNET, EMSCRIPTEN, PYODIDE, PYTHON_EXTENSION, detect_toolchain
from collector.wasm.module import WasmModule

_ENTRY = re.compile(r"([0-9]{1,9})[ \t]*:[ \t]*([^\x00-\x08\x0b-\x1f]+)")
_JAVASCRIPT_ENTRY = re.compile(r"[A-Za-z_$][\w$]{0,2}:\w+")
# Short names are in too many others to prove anything.
_SHORTEST_TELLING_NAME = 3
# An export can be an alias, so a few that are missing from the map prove nothing.
_EXPORTS_THAT_CANNOT_ALL_BE_ALIASES = 3
_AGREEMENTS_PER_CONFLICT = 50


class SymbolMap:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.names: dict[int, str] = {}
        self.last_line = 0
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            if line := line.strip():
                self._add(line, number)
        if not self.names:
            raise MalformedSymbolsError(file, "line 1", "it is empty")

    def _add(self, line: str, number: int) -> None:
        entry = _ENTRY.fullmatch(line)
        if not entry:
            problem = f"expected INDEX:NAME but found {line[:60]!r}"
            if _JAVASCRIPT_ENTRY.fullmatch(line):
                problem += ", as in the map of a JavaScript build (-sWASM=0)"
            raise MalformedSymbolsError(self.file, f"line {number}", problem)
        if self.names.setdefault(int(entry[1]), entry[2]) != entry[2]:
            raise MalformedSymbolsError(self.file, f"line {number}", f"function {entry[1]} is named twice")
        self.last_line = number

    def sources_for(self, outline: Outline) -> list[SymbolSource]:
        agreements, conflict = _compare_linkage(self.names, outline)
        listed = max(self.names) + 1
        # Newer maps leave out the functions that the optimiser made, and the last may be one of those.
        ends_in_gap = len(self.names) < listed < outline.function_count and agreements
        if listed != outline.function_count and not ends_in_gap:
            reason = f"it lists {listed:,} functions but the module has {outline.function_count:,}"
            if listed < outline.function_count:
                reason += f", so it is cut short after line {self.last_line} or is for another module"
            raise MismatchError(self.file, outline.name, reason)
        if conflict:
            raise MismatchError(self.file, outline.name, conflict)
        source = NameList(Origin.SYMBOL_MAP, self.names)
        if not agreements:
            source.confirmed = False
            source.caveat = symbols_unconfirmed(module=outline.name, file=self.file, evidence="count")
        return [source]


def _compare_linkage(names: Mapping[int, str], outline: Outline) -> tuple[int, str | None]:
    """How many exports agree with the map, and why it cannot be this module's, if so."""
    places = {name: index for index, name in names.items()}
    exports = {name: index for name, index in outline.exports.items() if len(name) >= _SHORTEST_TELLING_NAME}
    agreeing, conflicts = [], []
    for role, known in (("exports", exports), ("imports", outline.imports)):
        for name, index in known.items():
            # Wrappers are named after what they wrap: legalstub$f, f.command_export, __wasi_fd_write.
            if _same_function(name, names.get(index, "")):
                agreeing.append(role)
            elif name in places and len(name) >= _SHORTEST_TELLING_NAME:
                conflicts.append(
                    f"the module {role} {name!r} as function {index}, but the file has it at {places[name]}"
                )
    if len(conflicts) * _AGREEMENTS_PER_CONFLICT > len(agreeing):
        return 0, conflicts[0]
    if "exports" not in agreeing and len(exports) >= _EXPORTS_THAT_CANNOT_ALL_BE_ALIASES:
        name, index = next(iter(exports.items()))
        return 0, f"it has none of the module's exports (function {index} is {name!r}, for one)"
    return agreeing.count("exports"), None


def _same_function(linked: str, mapped: str) -> bool:
    if linked.startswith("_Z"):
        # The map may hold it demangled.
        return linked in mapped or readable_name(linked) == readable_name(mapped)
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(linked.lstrip('_'))}(?![A-Za-z0-9])", mapped) is not None


def _guesses(module: WasmModule, name: str) -> list[str]:
    stem, toolchain = name.removesuffix(".wasm"), detect_toolchain(module)
    if toolchain in (PYODIDE, PYTHON_EXTENSION):
        return []
    if toolchain == DOTNET:
        return ["dotnet.native.js.symbols"]
    outputs = ("js", "mjs", "html") if toolchain == EMSCRIPTEN else ("js",)
    return [*(f"{stem}.{output}.symbols" for output in outputs), f"{name}.symbols", f"{stem}.symbols"]


FORMAT = FileFormat(
    (".symbols",),
    recognises=lambda data: bool(_ENTRY.match(opening_text(data))),
    parse=lambda data, file: SymbolMap(decoded_text(data, file), file),
)
KIND = SourceKind(Origin.SYMBOL_MAP, file_format=FORMAT, guesses=_guesses)
