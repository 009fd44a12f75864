"""Gathers the sources of symbols that fit a module."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from urllib.parse import unquote

from collector.errors import CollectorError
from collector.model.notices import symbols_missing
from collector.model.profile import Notice
from collector.symbols.files import SymbolFile, SymbolLibrary, stem_of
from collector.symbols.outline import Outline, outline_of
from collector.symbols.registry import SOURCES
from collector.symbols.side_files import declared_url, url_file_name
from collector.symbols.source import MismatchError, SymbolSource
from collector.symbols.sources import debug_info
from collector.symbols.sources.compiled_methods import compiled_code
from collector.symbols.table import SymbolTable, notice_for
from collector.wasm.module import WasmModule

# A single-page app's server answers any missing file with its home page.
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


def name_module(
    module: WasmModule,
    side_files: Mapping[str, bytes] | None = None,
    library: SymbolLibrary | None = None,
    assemblies: Iterable[bytes] = (),
) -> SymbolTable:
    """Bad symbols never raise: they are left out, with a warning in the table.

    `module.file` is the module's name. `side_files` has what was found of `side_file_urls`, by URL.
    `assemblies` are those of a .NET app that was compiled ahead of time.
    """
    outline = outline_of(module, module.file)
    warnings: list[Notice] = []
    own = list(_from_module(module, outline, warnings))
    companions = [kind.companion for kind in SOURCES if kind.companion]
    beside = []
    for url, data in (side_files or {}).items():
        if companion := next((each for each in companions if each.has_url(url)), None):
            own.append(companion.read(module, data))
        elif not _WEB_PAGE.match(data):
            name = url if url_file_name(url) else f"{module.file}'s inline map"
            beside.append(SymbolFile(name, partial(bytes, data)))
    named = bool(module.custom_sections("name"))
    # Files come first, because separate DWARF replaces embedded DWARF.
    sources = [*_from_files(outline, beside, library, warnings, named=named), *own]
    external = declared_url(module, debug_info.URL_SECTION)
    if external and not warnings and not any(isinstance(source, debug_info.Dwarf) for source in sources):
        warnings.append(symbols_missing(module=module.file, url=unquote(external)[:200]))
    compiled = None
    try:
        compiled = compiled_code(module, assemblies)
    except CollectorError as error:
        warnings.append(notice_for(error, outline.name))
    if compiled and compiled.caveat:
        warnings.append(compiled.caveat)
    return SymbolTable(outline, sources, warnings, compiled)


def name_outline(outline: Outline, library: SymbolLibrary) -> SymbolTable:
    """For a module whose bytes are gone."""
    warnings: list[Notice] = []
    return SymbolTable(outline, list(_from_files(outline, [], library, warnings, named=False)), warnings)


def _from_module(module: WasmModule, outline: Outline, warnings: list[Notice]) -> Iterator[SymbolSource]:
    for kind in SOURCES:
        try:
            if kind.in_module and (source := kind.in_module(module, outline)):
                yield source
        except CollectorError as error:
            warnings.append(notice_for(error, outline.name))


def _from_files(
    outline: Outline,
    beside: list[SymbolFile],
    library: SymbolLibrary | None,
    warnings: list[Notice],
    *,
    named: bool,
) -> Iterator[SymbolSource]:
    """A page has many modules and a folder many files, so only a file meant for this one may warn."""
    stem = stem_of(outline.name)
    given = sorted(
        library.files() if library else [], key=lambda file: (not file.explicit, file.stem != stem)
    )
    refusals: list[tuple[SymbolFile, CollectorError]] = []
    found = False
    for file in (*given, *beside):
        meant = file.explicit or file.stem == stem
        try:
            sources = file.sources_for(outline)
        except CollectorError as error:
            if not file.refusal or file.stem == stem:
                file.refusal = str(error)
            if meant:
                refusals.append((file, error))
            continue
        if (
            all(source.confirmed for source in sources)
            or file.stem == stem
            or (meant and not file.users - {outline.name})
        ):
            found = True
            file.users.add(outline.name)
            warnings.extend(source.caveat for source in sources if source.caveat)
            yield from sources
        elif not file.refusal:
            file.refusal = (
                f"Only its number of functions ties {file.name} to {outline.name}. "
                "If it is that module's, name the file itself with --symbols."
            )
    for file, problem in refusals:
        is_for_another = (
            file.stem != stem and file not in beside and (file.users - {outline.name} or named or found)
        )
        is_superseded = found and not file.explicit
        if not isinstance(problem, MismatchError) or not (is_for_another or is_superseded):
            warnings.append(notice_for(problem, outline.name))
