"""`collector list`"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import click

from collector.base.units import format_bytes, format_duration
from collector.cli.history_options import matching_runs, parse_age, run_filters
from collector.cli.store_option import store_option
from collector.model.profile import SAMPLED
from collector.present.columns import aligned_lines
from collector.present.report.figures import calls_text
from collector.present.terminal import err, printable
from collector.store.folder import Store
from collector.store.history.runs import COMPLETE, STATES, Run

_FIGURE_ORDERS: dict[str, Callable[[Run], Any]] = {
    "started": lambda run: run.started,
    "duration": lambda run: run.info.duration_us,
    "calls": lambda run: run.summary.calls,
    "busy": lambda run: run.busy_share,
    "memory": lambda run: run.summary.peak_memory_bytes or 0,
    "longest-task": lambda run: run.summary.longest_task_us,
    "size": lambda run: run.size_bytes,
}
_TEXT_ORDERS: dict[str, Callable[[Run], Any]] = {
    "label": lambda run: run.info.label,
    "url": lambda run: run.info.url,
}
_ORDERS = _FIGURE_ORDERS | _TEXT_ORDERS
_HEADINGS = (
    *("ID", "Started", "Label", "Commit"),
    *("Duration", "Calls", "Busy", "Memory", "Longest task", "Size"),
    *("URL", "Notes"),
)
_FIGURE_COLUMNS = range(4, 10)
_COMMIT_LENGTH = 7
_URL_LENGTH = 60


@click.command("list")
@run_filters
@click.option("--since", metavar="AGE", help="Only runs newer than this, such as 12h or 7d.")
@click.option("--state", type=click.Choice(STATES), help="Only runs in this state.")
@click.option("--flagged", is_flag=True, help="Only runs that stand out from earlier ones.")
@click.option(
    "--sort",
    type=click.Choice(tuple(_ORDERS)),
    default="started",
    show_default=True,
    help="Newest or largest first; text from A to Z.",
)
@click.option("--reverse", is_flag=True, help="Turn the order around.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Show only the first N.")
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True)
@store_option
def command(
    store: Store,
    label: str | None,
    url: str | None,
    commit: str | None,
    since: str | None,
    state: str | None,
    flagged: bool,
    sort: str,
    reverse: bool,
    limit: int | None,
    output: str,
) -> None:
    """List the stored profiles, and flag those that stand out."""
    age, now = None if since is None else parse_age(since), datetime.now(UTC)
    runs = [
        run
        for run in matching_runs(store, label, url, commit)
        if state in (None, run.state) and (run.outliers or not flagged)
        if age is None or now - run.started <= age
    ]
    runs.sort(key=_ORDERS[sort], reverse=sort in _FIGURE_ORDERS)
    runs = (runs[::-1] if reverse else runs)[:limit]
    if output == "json":
        click.echo("[" + ",".join(f"\n{json.dumps(run.as_json())}" for run in runs) + "\n]")
    elif runs:
        _print_table(runs)
    elif store.paths():
        err.print(printable(f"No readable profile in {store.folder} matches."))
    else:
        err.print(printable(f"There are no profiles in {store.folder}. `collector record` makes one."))


def _print_table(runs: Sequence[Run]) -> None:
    heading, *lines = aligned_lines([_HEADINGS, *map(_row, runs)], _FIGURE_COLUMNS)
    styled = (
        click.style(line, fg="yellow") if run.outliers else line
        for line, run in zip(lines, runs, strict=True)
    )
    click.echo("\n".join([click.style(heading, bold=True), *styled]))


def _row(run: Run) -> tuple[str, ...]:
    info, summary = run.info, run.summary
    notes = [f"! {outlier}" for outlier in run.outliers]
    if run.state != COMPLETE:
        notes.append(f"{run.state} ({info.end_reason})" if info.end_reason else run.state)
    return (
        run.id,
        f"{run.started.astimezone():%Y-%m-%d %H:%M}",
        info.label or "-",
        (info.commit or "-")[:_COMMIT_LENGTH],
        format_duration(info.duration_us),
        calls_text(summary.calls, info.clock == SAMPLED),
        f"{run.busy_share:.0%}",
        "-" if summary.peak_memory_bytes is None else format_bytes(summary.peak_memory_bytes),
        format_duration(summary.longest_task_us) if summary.longest_task_us else "-",
        format_bytes(run.size_bytes),
        _shortened(info.url) or "-",
        "  ".join(notes),
    )


def _shortened(url: str) -> str:
    half = _URL_LENGTH // 2
    return url if len(url) <= _URL_LENGTH else f"{url[: half - 1]}…{url[-half:]}"
