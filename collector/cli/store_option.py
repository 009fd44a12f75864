"""The `--store` option, which hands a command its `store`."""

from pathlib import Path

import click

from collector.store.folder import DEFAULT_FOLDER, FOLDER_VARIABLE, Store

store_option = click.option(
    "--store",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    callback=lambda _context, _parameter, folder: Store(folder),
    help=f"Folder of profiles. [default: ${FOLDER_VARIABLE}, else {DEFAULT_FOLDER}]",
)
