from pathlib import Path

import click

from collector.base.atomic import check_writable
from collector.capture.importers.registry import import_profile
from collector.cli.store_option import store_option
from collector.errors import CollectorError, UsageError
from collector.present.terminal import err, print_warning, printable
from collector.store.folder import STORE_REMEDY, Store, new_profile_id
from collector.store.reader import read_info


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The profile. [default: in the store]",
)
@store_option
def command(file: Path, output: Path | None, store: Store) -> None:
    """Make a profile of another tool's samples: a .cpuprofile or a .nettrace."""
    path = output or store.path_for(new_profile_id())
    if path.exists() and path.samefile(file):
        raise UsageError(f"{path} is the file to import. Name another with -o, such as run.wprof.")
    if not file.is_file():
        raise UsageError(f"{file} is not a regular file. Save it as one first.")
    check_writable(path, "Choose another file with -o." if output else STORE_REMEDY)
    try:
        with file.open("rb") as content:
            import_profile(content, str(file), path)
    except OSError as error:
        raise CollectorError(
            f"Cannot import {file}: {error.strerror}. Check it, and the free space."
        ) from error
    for notice in read_info(path).warnings:
        print_warning(notice.message)
    err.print(printable(f"Saved {path}. Explore it with: collector view {output or path.stem}"))
