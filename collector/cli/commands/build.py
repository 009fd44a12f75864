from collections.abc import Sequence
from pathlib import Path

import click

from collector.errors import CollectorError
from collector.present.terminal import err, print_warning, printable
from collector.symbols.extension_build import build_wheels, extensions_in

_REMEDY = (
    "Delete its build folder, in case objects from an earlier build were reused, and take any -g0, -s or "
    "strip step out of its build settings."
)


@click.command("build", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[SRC] [PYODIDE_BUILD_OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "-o",
    "--outdir",
    type=click.Path(file_okay=False, path_type=Path),
    default="dist",
    show_default=True,
    metavar="DIR",
    help="Where the wheels go.",
)
def command(arguments: Sequence[str], outdir: Path) -> None:
    """Build a Pyodide extension that keeps its names and DWARF.

    Runs `pyodide build` on SRC (by default the current folder) with its usual optimisation, plus -g. Other
    options go to `pyodide build`. Prints the path of each wheel.
    """
    stripped = []
    for wheel in build_wheels(outdir, arguments):
        extensions = list(extensions_in(wheel))
        if not extensions:
            print_warning(f"{wheel.name} has no extension module, so there were no native names to keep.")
        for name, function_count, named_count, has_dwarf in extensions:
            if not named_count:
                stripped.append(name)
                continue
            err.print(printable(f"{name}: {named_count:,} of {function_count:,} functions have names."))
            if not has_dwarf:
                print_warning(f"{name} has no DWARF, so no files or lines. {_REMEDY}")
        click.echo(wheel)
    if stripped:
        raise CollectorError(f"The project's build stripped {', '.join(stripped)}. {_REMEDY}")
