"""The `--symbols` option of the commands that name functions afterwards, which hands them a `library`."""

from pathlib import Path

import click

from collector.symbols.files import SymbolLibrary

symbols_option = click.option(
    "--symbols",
    "library",
    type=click.Path(path_type=Path),
    metavar="PATH",
    multiple=True,
    callback=lambda _context, _parameter, paths: SymbolLibrary(paths),
    help="A symbol map, source map, unstripped module, wheel, or a folder of them. May be repeated.",
)
