"""`collector prune`"""

import re

import click

from collector.base.units import format_bytes
from collector.cli.history_options import matching_runs, parse_age, run_filters
from collector.cli.store_option import store_option
from collector.errors import UsageError
from collector.present.terminal import err, print_warning, printable
from collector.store.folder import Store
from collector.store.history.removal import Limits, delete_profile, runs_over_limits

_BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}


@click.command("prune")
@click.option("--older-than", metavar="AGE", help="Delete runs older than this, such as 30d.")
@click.option("--max-size", metavar="SIZE", help="Delete the oldest runs until the rest fit, such as 2GB.")
@click.option(
    "--keep",
    type=click.IntRange(min=0),
    metavar="N",
    help="Keep the newest N runs of each URL and label. On its own, it deletes all the others.",
)
@run_filters
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted.")
@store_option
def command(
    store: Store,
    older_than: str | None,
    max_size: str | None,
    keep: int | None,
    label: str | None,
    url: str | None,
    commit: str | None,
    dry_run: bool,
) -> None:
    """Delete old profiles. One that is being recorded or cannot be read always stays."""
    limits = Limits(
        None if older_than is None else parse_age(older_than),
        keep,
        None if max_size is None else _parse_size(max_size),
    )
    if limits == Limits():
        raise UsageError("Say what to delete, with --older-than 30d, --keep 10 or --max-size 2GB.")
    runs = matching_runs(store, label, url, commit)
    doomed = runs_over_limits(runs, limits)
    verb = "Would delete" if dry_run else "Deleted"
    for run in doomed:
        if not dry_run:
            delete_profile(run.path)
        click.echo(printable(f"{verb} {run.path}"))
    freed = sum(run.size_bytes for run in doomed)
    err.print(f"{verb} {len(doomed):,} of {len(runs):,} profiles ({format_bytes(freed)}).")
    for run in runs:
        if not run.info.end_reason:
            print_warning(
                f"{run.id} stays: it is still being recorded, or its collector died. "
                f"`collector rm --force {run.id}` deletes it."
            )
    left = sum(run.size_bytes for run in runs) - freed
    if limits.max_bytes is not None and left > limits.max_bytes:
        print_warning(f"The profiles that must stay take {format_bytes(left)}, which is over --max-size.")


def _parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *([a-z]+)", text.strip().lower())
    if match and match[2] in _BYTES:
        return round(float(match[1]) * _BYTES[match[2]])
    raise UsageError(f"Bad size {text!r}. Give a number and a unit (kB, MB or GB), such as 500MB.")
