import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from collector.cli.symbols_option import symbols_option
from collector.errors import UsageError
from collector.present.terminal import err, print_warning, printable
from collector.symbols.files import SymbolLibrary
from collector.symbols.local_modules import LocalModule, checked_warnings, open_modules
from collector.symbols.source import Origin
from collector.symbols.toolchain import build_advice

_INDEX = re.compile(r"(?:(\d{1,9}):)?(?:(\d{1,9})|wasm-function\[(\d{1,9})\]|\$func(\d{1,9}))")
_OFFSET = re.compile(r"(?:(\d{1,9}):)?0x([0-9a-fA-F]{1,8})")


@click.command("symbols")
@click.argument("module", type=click.Path(path_type=Path))
@click.argument("indices", metavar="[INDEX]...", nargs=-1)
@symbols_option
@click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def command(module: Path, indices: Sequence[str], library: SymbolLibrary, output_format: str) -> None:
    """Name the functions of a wasm module or component.

    Prints each function's index, name and source line, and where the name came from. INDEX is a function
    index (7, or wasm-function[7]) or an offset from a stack trace (0x1a3); with none, all are listed. In a
    component, 1:7 is function 7 of core module 1.
    """
    modules = open_modules(module, library)
    checked_warnings((each.table for each in modules), library)
    if indices:
        rows = [row for text in indices for row in _rows_for(text, modules, module)]
    else:
        rows = [_row(each, index) for each in modules for index in range(len(each.table))]
    click.echo(json.dumps(rows, indent=1) if output_format == "json" else _as_text(rows))
    for notice in checked_warnings((each.table for each in modules), library):
        print_warning(notice.message)
    for each in modules:
        shown = [row for row in rows if row.get("module") == each.number]
        if unnamed := sum(row["source"] == Origin.NONE.value for row in shown):
            outline = each.table.outline
            summary = f"{outline.name}: no name for {unnamed:,} of {len(shown):,}."
            err.print(printable(f"{summary} {build_advice(outline.toolchain)}"))


def _rows_for(text: str, modules: Sequence[LocalModule], path: Path) -> list[dict[str, Any]]:
    match = _INDEX.fullmatch(text) or _OFFSET.fullmatch(text)
    if not match:
        raise UsageError(
            f"Bad index {text!r}. Give a function index such as 7, or an offset such as 0x1a3. "
            "A symbol file goes after --symbols."
        )
    chosen = [each for each in modules if match[1] is None or (each.number or 0) == int(match[1])]
    if not chosen:
        raise UsageError(f"{path} has no core module {match[1]}. They go from 0 to {len(modules) - 1}.")
    if match.re is _OFFSET:
        offset = int(match[2], 16)
        places = ((each, each.table.outline.function_at(offset)) for each in chosen)
        if rows := [_row(each, index, offset) for each, index in places if index is not None]:
            return rows
        raise UsageError(f"No function of {path} is at {text}. Check that the offset is from this build.")
    index = int(match[2] or match[3] or match[4])
    if rows := [_row(each, index) for each in chosen if index < len(each.table)]:
        return rows
    count = max(len(each.table) for each in chosen)
    raise UsageError(f"{path} has no function {text}: it has {count:,}, counted from 0 with imports first.")


def _row(module: LocalModule, index: int, offset: int | None = None) -> dict[str, Any]:
    name, file, line, origin = module.table.symbol(index)
    if offset is not None:
        file, line = module.table.location_at(index, offset) or (file, line)
    row = {"index": index, "name": name, "file": file, "line": line, "source": origin.value}
    return row if module.number is None else {"module": module.number, **row}


def _as_text(rows: Sequence[dict[str, Any]]) -> str:
    indices = [f"{row['module']}:{row['index']}" if "module" in row else str(row["index"]) for row in rows]
    index_width = max(map(len, indices), default=0)
    source_width = max((len(row["source"]) for row in rows), default=0)
    lines = []
    for index, row in zip(indices, rows, strict=True):
        place = ":".join(str(part) for part in (row["file"], row["line"]) if part)
        line = f"{index:>{index_width}}  {row['source']:<{source_width}}  {row['name']}  {place}"
        lines.append(printable(line.rstrip()))
    return "\n".join(lines)
