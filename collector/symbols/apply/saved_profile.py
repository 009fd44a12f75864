"""Names the wasm functions of a profile that is already saved."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from collector.errors import CollectorError, UsageError
from collector.model.notices import SYMBOL_KINDS
from collector.model.profile import WASM, Function, Notice, Profile
from collector.store.copying import copy_profile
from collector.store.reader import open_profile
from collector.store.writer import ProfileWriter
from collector.symbols.files import SymbolLibrary
from collector.symbols.local_modules import checked_warnings, open_modules
from collector.symbols.naming import name_outline
from collector.symbols.outline import outline_from_facts
from collector.symbols.registry import ranks
from collector.symbols.source import Origin
from collector.symbols.table import SymbolTable


class Outcome(NamedTuple):
    changed_count: int
    warnings: Sequence[Notice]


def symbolize_profile(
    path: Path, output: Path, module_paths: Sequence[Path], library: SymbolLibrary
) -> Outcome:
    """Nothing is written unless every file that was given fits a module of the profile."""
    profile = open_profile(path)
    tables, library = _tables(profile, path, module_paths, library)
    writer = ProfileWriter(output)
    improved: set[str] = set()
    changed_count = 0
    rank_of = ranks()
    # As its warnings have them. A table that was made from a file goes by the path.
    module_names = {module.hash: module.name for module in profile.modules}
    for function_id, old in enumerate(profile.functions):
        table = tables.get(old.module_hash or "")
        if table is None or old.module_hash is None or old.index is None or not 0 <= old.index < len(table):
            continue
        new = _merged(old, table.function(old.index, old.module_hash), rank_of)
        if new != old:
            changed_count += 1
            improved.add(module_names[old.module_hash])
            writer.set_function(function_id, new)
            if new.source and new.file and (text := table.source_text(new.file)):
                writer.set_source(new.source, text)
    warnings = checked_warnings(tables.values(), library)
    kept = [
        notice
        for notice in profile.info.warnings
        if not (notice.code in SYMBOL_KINDS and notice.fields.get("module") in improved)
    ]
    if improved:
        writer.set_info(replace(profile.info, warnings=list(dict.fromkeys([*kept, *warnings]))))
    if not (output.exists() and output.samefile(path)):
        copy_profile(path, output)
    writer.commit()
    return Outcome(changed_count, warnings)


def _tables(
    profile: Profile, path: Path, module_paths: Sequence[Path], library: SymbolLibrary
) -> tuple[dict[str, SymbolTable], SymbolLibrary]:
    probed = {function.module_hash for function in profile.functions}
    modules = {module.hash: module for module in profile.modules if module.hash in probed}
    if not modules:
        raise CollectorError(
            f"{path} has no wasm functions to name. Under Python or C#, record with --native."
        )
    if not module_paths and not library.paths:
        raise UsageError(
            "Say where the names are: --symbols for a symbol map, source map, unstripped module, wheel or "
            "folder, or --module for the module that ran, with its symbol files beside it."
        )
    tables: dict[str, SymbolTable] = {}
    twins = []
    for module_path in module_paths:
        local = {hashlib.sha256(each.data).hexdigest(): each for each in open_modules(module_path, library)}
        tables |= {digest: each.table for digest, each in local.items() if digest in modules}
        if not local.keys() & modules.keys():
            twins.append(module_path)
    if twins:
        library = SymbolLibrary([*library.paths, *twins])
        return _tables(profile, path, [each for each in module_paths if each not in twins], library)
    for digest, module in modules.items():
        if digest not in tables and (module.facts or not tables):
            tables[digest] = name_outline(outline_from_facts(module.facts, module.name), library)
    return tables, library


def _merged(old: Function, new: Function, rank_of: Mapping[str, int]) -> Function:
    """A name gives way only to one from as good a source. An import keeps the name that JavaScript has."""
    was_named = old.name_source != Origin.NONE.value
    is_as_good = rank_of[new.name_source] <= rank_of.get(old.name_source, -1)
    if new.name_source != Origin.NONE.value and (not was_named or (is_as_good and old.runtime == WASM)):
        old = replace(old, name=new.name, name_source=new.name_source, library=old.library or new.library)
        if new.runtime != WASM:
            old = replace(old, runtime=new.runtime, module=new.module)
    if new.file and (not old.file or (new.source and not old.source)):
        old = replace(
            old, file=new.file, line=new.line, source=new.source, library=old.library or new.library
        )
    return old
