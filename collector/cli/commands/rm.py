"""`collector rm`"""

from pathlib import Path

import click

from collector.cli.store_option import store_option
from collector.errors import CollectorError
from collector.present.terminal import printable
from collector.store.folder import Store
from collector.store.history.removal import delete_profile
from collector.store.reader import read_info
from collector.store.schema import SUFFIX, ProfileFileError


@click.command("rm")
@click.argument("references", metavar="PROFILE...", nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Also delete profiles that never ended or cannot be read.")
@store_option
def command(references: tuple[str, ...], force: bool, store: Store) -> None:
    """Delete profiles. If one of them is refused, none is deleted."""
    paths = list(dict.fromkeys(store.resolve(reference) for reference in references))
    for path in paths:
        _check_deletable(path, force)
    for path in paths:
        delete_profile(path)
        click.echo(printable(f"Deleted {path}"))


def _check_deletable(path: Path, force: bool) -> None:
    try:
        has_ended = bool(read_info(path).end_reason)
    except ProfileFileError as error:
        if path.suffix != SUFFIX:
            raise CollectorError(
                f"{path} is not a profile, so nothing was deleted. `collector list` shows the ids."
            ) from error
        if not force:
            raise CollectorError(f"{error}\nNothing was deleted. Add --force to delete it anyway.") from error
        return
    if not (has_ended or force):
        raise CollectorError(
            f"{path} is still being recorded, or its collector died. Nothing was deleted. "
            "Stop the recording first, or add --force."
        )
