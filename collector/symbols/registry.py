"""Every kind of symbol source. To add one, write its file in `sources/` and list it here."""

from collector.symbols.source import Origin, SourceKind
from collector.symbols.sources import (
    compiled_methods,
    debug_info,
    linkage,
    loader,
    method_tables,
    name_section,
    source_map,
    symbol_map,
    twin,
)

# Best first: a function takes its name from the first that has one.
SOURCES: list[SourceKind] = [
    compiled_methods.KIND,
    name_section.KIND,
    debug_info.KIND,
    source_map.KIND,
    symbol_map.KIND,
    twin.KIND,
    linkage.EXPORTS,
    linkage.IMPORTS,
    loader.KIND,
    method_tables.KIND,
]


def ranks() -> dict[str, int]:
    """The place of each origin. Lower is better."""
    return {origin: rank for rank, origin in enumerate([*(kind.origin for kind in SOURCES), Origin.NONE])}
