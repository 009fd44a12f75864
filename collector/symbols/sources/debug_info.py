"""DWARF, read on first use. Its addresses count from the start of the code section's payload."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from functools import cached_property

import numpy as np

from collector.symbols.dwarf.entries import Attribute, DebugInfo, Entry, Unit
from collector.symbols.dwarf.forms import ADDRESS_INDEX_FORMS, Form, Sections
from collector.symbols.dwarf.lines import LineTable, Row
from collector.symbols.outline import Outline
from collector.symbols.source import Location, MismatchError, Origin, SourceKind, SymbolSource
from collector.wasm.module import WasmModule

URL_SECTION = "external_debug_info"
_LARGEST_LINE = 1 << 31
# A size prefix is at most this long, and some tools count it as part of the function.
_SIZE_PREFIX = 5


def has_dwarf(module: WasmModule) -> bool:
    return bool(module.custom_sections(".debug_info"))


class Dwarf(SymbolSource):
    """`holder` has the sections, and `outline` the layout of the code that they describe."""

    def __init__(
        self,
        holder: WasmModule,
        outline: Outline,
        origin: Origin = Origin.DWARF,
        *,
        same_offsets: bool = True,
    ) -> None:
        self.origin = origin
        self._sections = Sections(holder)
        self._outline = outline
        self._same_offsets = same_offsets
        self._line_tables: dict[Unit, LineTable | None] = {}

    @property
    def described_functions(self) -> int:
        return len(self._functions)

    def name(self, index: int) -> str | None:
        entry = self._entry(index)
        for attribute in (Attribute.LINKAGE_NAME, Attribute.MIPS_LINKAGE_NAME, Attribute.NAME):
            if value := entry.get(attribute):
                return value.unit.string(value)
        return None

    def location(self, index: int) -> Location | None:
        entry = self._entry(index)
        if (file := entry.get(Attribute.DECL_FILE)) and (table := self._line_table(file.unit)):
            line = entry.get(Attribute.DECL_LINE)
            return _location(table, file.number, line.number if line else 0)
        table, rows = self._rows(index)
        first = next((row for row in rows if row.line), None)
        return _location(table, first.file, first.line) if table and first else None

    def location_at(self, index: int, offset: int) -> Location | None:
        if not self._same_offsets:
            return None
        table, rows = self._rows(index)
        before = bisect_right(rows, offset - self._outline.code_start, key=lambda row: row.address)
        if not table or not before or not rows[before - 1].line:
            return None
        return _location(table, rows[before - 1].file, rows[before - 1].line)

    @cached_property
    def _info(self) -> DebugInfo:
        return DebugInfo(self._sections)

    @cached_property
    def _functions(self) -> dict[int, Entry]:
        """Only entries that span exactly one function count, so stale DWARF names nothing wrongly."""
        outline = self._outline
        starts, ends = ((offsets - outline.code_start).tolist() for offsets in (outline.starts, outline.ends))
        by_end = {end: defined for defined, end in enumerate(ends)}
        functions: dict[int, Entry] = {}
        astray = 0
        for unit in self._info.units:
            for start, entry in unit.functions():
                if not (high := entry.get(Attribute.HIGH_PC)) or not 0 < start < 1 << 31:
                    continue
                is_address = high.form == Form.ADDR or high.form in ADDRESS_INDEX_FORMS
                defined = by_end.get(unit.address(high) if is_address else start + high.number)
                if defined is not None and 0 <= starts[defined] - start <= _SIZE_PREFIX:
                    functions.setdefault(outline.imported_count + defined, entry)
                else:
                    astray += 1
        if astray > len(functions):
            reason = (
                f"{astray:,} of its {astray + len(functions):,} functions are not where the module has them, "
                "as when a tool changes the code after linking (give wasm-opt -g)"
            )
            raise MismatchError(f"the DWARF in {self._sections.module.file}", outline.name, reason)
        return functions

    @cached_property
    def _units_by_function(self) -> dict[int, list[Unit]]:
        """For code that has lines but no entry, as from -gline-tables-only or assembly."""
        starts = self._outline.starts - self._outline.code_start
        units: dict[int, list[Unit]] = {}
        for unit in self._info.units:
            if table := self._line_table(unit):
                hints = np.array(table.address_hints(), np.int64)
                for defined in np.unique(np.searchsorted(starts, hints, "right") - 1).tolist():
                    units.setdefault(self._outline.imported_count + defined, []).append(unit)
        return units

    def _entry(self, index: int) -> Entry:
        return self._info.completed(self._functions.get(index, {}))

    def _rows(self, index: int) -> tuple[LineTable | None, list[Row]]:
        if not (body := self._outline.body(index)):
            return None, []
        entry = self._functions.get(index)
        units = [entry[Attribute.LOW_PC].unit] if entry else self._units_by_function.get(index, [])
        span = (body.start - self._outline.code_start, body.stop - self._outline.code_start)
        for table in filter(None, map(self._line_table, units)):
            first, stop = (bisect_left(table.rows, edge, key=lambda row: row.address) for edge in span)
            # With no entry to vouch for them, the rows must at least begin where the function does.
            if first < stop and (entry or table.rows[first].address - span[0] <= _SIZE_PREFIX):
                return table, table.rows[first:stop]
        return None, []

    def _line_table(self, unit: Unit) -> LineTable | None:
        if unit not in self._line_tables:
            offset = unit.root.get(Attribute.STMT_LIST) if ".debug_line" in self._sections else None
            directory = unit.string(unit.root.get(Attribute.COMP_DIR)) or ""
            self._line_tables[unit] = LineTable(self._sections, offset.number, directory) if offset else None
        return self._line_tables[unit]


def _location(table: LineTable, file_number: int, line: int) -> Location | None:
    file = table.file(file_number)
    return Location(file, line if 0 < line < _LARGEST_LINE else None) if file else None


KIND = SourceKind(
    Origin.DWARF,
    in_module=lambda module, outline: Dwarf(module, outline) if has_dwarf(module) else None,
    url_section=URL_SECTION,
)
