import gzip
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from collector.base.atomic import write_atomically
from collector.cli.output_file import check_not_a_profile
from collector.cli.store_option import store_option
from collector.cli.symbols_option import symbols_option
from collector.errors import UsageError
from collector.present.terminal import err, print_warning, printable
from collector.store.folder import Store
from collector.store.reader import open_profile
from collector.store.schema import SUFFIX
from collector.symbols.apply.formats import format_of
from collector.symbols.apply.frames import FrameNamer
from collector.symbols.apply.named_module import known_names, with_names
from collector.symbols.apply.saved_profile import symbolize_profile
from collector.symbols.coverage import name_coverage
from collector.symbols.decoding import GZIP_MAGIC, decompressed
from collector.symbols.files import SymbolLibrary, read_file
from collector.symbols.local_modules import checked_warnings, open_modules
from collector.symbols.toolchain import build_advice
from collector.wasm.parser import MAGIC

_STANDARD_STREAM = Path("-")
_SQLITE_MAGIC = b"SQLite format 3\0"


@click.command("symbolize")
@click.argument("file")
@click.option(
    "--module",
    "modules",
    type=click.Path(path_type=Path),
    metavar="M",
    multiple=True,
    help="The module or component that ran. Symbol files beside it are found. May be repeated.",
)
@symbols_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="OUT",
    help="Where to write. [default: FILE for a profile, perf map or jitdump, else standard output]",
)
@store_option
def command(
    file: str, modules: Sequence[Path], library: SymbolLibrary, output: Path | None, store: Store
) -> None:
    """Put real names into a saved profile, another tool's output, or a wasm module.

    FILE is a profile (a file, an id or `latest`), a DevTools trace, a .cpuprofile, a stack trace, or a
    perf map or jitdump from V8 or wasmtime. `-` reads standard input.

    If FILE is a wasm module or component, OUT is a copy with a name section and the same code.
    """
    path = Path(file)
    if path != _STANDARD_STREAM and not path.exists():
        path = store.resolve(file)
    if path.suffix == SUFFIX or _is_sqlite(path):
        _name_profile(path, modules, library, output or path)
        return
    stored = sys.stdin.buffer.read() if path == _STANDARD_STREAM else read_file(path)
    name = "standard input" if path == _STANDARD_STREAM else str(path)
    data = decompressed(stored, name)
    if not data.startswith(MAGIC):
        _name_other_output(
            path, name, data, stored.startswith(GZIP_MAGIC), FrameNamer(modules, library), output
        )
    elif modules or not output or _STANDARD_STREAM in (path, output):
        raise UsageError(
            "To name a module, give its file, any --symbols and an output file, with no --module: "
            "collector symbolize app.wasm --symbols app.js.symbols -o named.wasm"
        )
    else:
        _name_module(path, data, library, output)


def _name_module(path: Path, data: bytes, library: SymbolLibrary, output: Path) -> None:
    check_not_a_profile(output, [], "named.wasm")
    modules = open_modules(path, library)
    tables = [module.table for module in modules]
    checked_warnings(tables, library)
    names = list(map(known_names, modules))
    warnings = checked_warnings(tables, library)
    named = with_names(data, names)
    write_atomically(output, [gzip.compress(named, 6) if output.suffix == ".gz" else named])
    for notice in warnings:
        print_warning(notice.message)
    for table, known in zip(tables, names, strict=True):
        if unnamed := len(table) - len(known):
            advice = build_advice(table.outline.toolchain)
            print_warning(f"In {table.outline.name}, {unnamed:,} of the functions have no name. {advice}")
    counts = f"{sum(map(len, names)):,} of {sum(map(len, tables)):,}"
    err.print(printable(f"Named {counts} functions. Wrote {output}."))


def _name_profile(path: Path, modules: Sequence[Path], library: SymbolLibrary, output: Path) -> None:
    if output == _STANDARD_STREAM:
        raise UsageError("A profile cannot go to standard output. Give -o a file, or leave it out.")
    changed_count, warnings = symbolize_profile(path, output, modules, library)
    coverage = name_coverage(open_profile(output))
    for notice in (*warnings, *coverage.notices):
        print_warning(notice.message)
    share = f"{coverage.named_share:.1%} of its time is named"
    err.print(printable(f"Functions updated in {output}: {changed_count:,}. Now {share}."))


def _name_other_output(
    path: Path, name: str, data: bytes, was_gzip: bool, namer: FrameNamer, output: Path | None
) -> None:
    kind = format_of(data)
    output = output or (path if kind.in_place and path.is_file() else _STANDARD_STREAM)
    on_terminal = output == _STANDARD_STREAM and sys.stdout.isatty()
    if on_terminal and kind.title != "stack trace":
        raise UsageError(f"A {kind.title} is of no use on a terminal. Say where to write it with -o.")
    result, warnings = kind.rewrite(data, name, namer)
    if on_terminal:
        click.echo(
            "\n".join(printable(line.expandtabs()) for line in result.decode(errors="replace").splitlines())
        )
    elif output == _STANDARD_STREAM:
        click.echo(result, nl=False)
    else:
        is_gzip = output.suffix == ".gz" or (output == path and was_gzip)
        write_atomically(output, [gzip.compress(result, 6) if is_gzip else result])
    for warning in (*namer.warnings, *warnings):
        print_warning(warning)
    where = "" if output == _STANDARD_STREAM else f" Wrote {output}."
    err.print(printable(f"Named {namer.named_count:,} of {namer.frame_count:,} distinct wasm frames.{where}"))


def _is_sqlite(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    except OSError:
        return False
