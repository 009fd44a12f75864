"""Names the modules in a file that the user gave on the command line."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from collector.errors import CollectorError
from collector.model.notices import SYMBOLS_MISMATCH
from collector.model.profile import Notice
from collector.symbols.decoding import decompressed
from collector.symbols.files import SymbolLibrary, read_file
from collector.symbols.naming import name_module
from collector.symbols.side_files import read_side_files
from collector.symbols.sources.compiled_methods import assemblies_beside
from collector.symbols.table import SymbolTable
from collector.wasm.parser import core_modules, is_component, parse_module


@dataclass(frozen=True)
class LocalModule:
    data: bytes
    table: SymbolTable
    # Its place among the core modules of a component, and the offset at which it starts there.
    number: int | None = None
    start: int = 0


def open_modules(path: Path, library: SymbolLibrary) -> list[LocalModule]:
    """One module, or each core module of a component."""
    data = decompressed(read_file(path), str(path))
    name = path.name.removesuffix(".gz")
    if not is_component(data):
        module = parse_module(data, str(path))
        side_files = read_side_files(module, path.with_name(name))
        assemblies = (decompressed(read_file(file), str(file)) for file in assemblies_beside(module, path))
        return [LocalModule(data, name_module(module, side_files, library, assemblies))]
    modules = []
    for number, (start, end) in enumerate(core_modules(data, str(path))):
        module = parse_module(data[start:end], f"{path} (core module {number})")
        modules.append(LocalModule(module.data, name_module(module, library=library), number, start))
    if not modules:
        raise CollectorError(f"{path} is a component with no core module, so it has no functions to name.")
    return modules


def checked_warnings(tables: Iterable[SymbolTable], library: SymbolLibrary) -> list[Notice]:
    """The tables' warnings. Raises if a path given as --symbols was of no use to any of them."""
    tables = list(tables)
    for path in library.paths:
        files = library.files_at(path)
        if any(file.users for file in files):
            continue
        reasons = [file.refusal for file in files if file.refusal]
        if len(reasons) == 1:
            raise CollectorError(reasons[0])
        if not files:
            raise CollectorError(
                f"{path} holds no symbol files. They are *.symbols, *.wasm.map, *.wasm, *.so and *.whl."
            )
        listing = "".join(f"\n  {reason}" for reason in reasons[:5])
        raise CollectorError(f"None of the {len(files)} symbol files in {path} fits.{listing}")
    taken = {file.name for file in library.files() if file.users}
    warnings = dict.fromkeys(notice for table in tables for notice in table.warnings)
    return [
        notice
        for notice in warnings
        if not (notice.code == SYMBOLS_MISMATCH and notice.fields["file"] in taken)
    ]
