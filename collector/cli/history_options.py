"""What `list` and `prune` share: choosing runs by label, URL and commit, and reading an age."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

import click

from collector.errors import UsageError
from collector.present.terminal import print_warning
from collector.store.folder import Store
from collector.store.history.runs import Run, read_history

_Command = TypeVar("_Command", bound=Callable[..., Any])
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def run_filters(command: _Command) -> _Command:
    command = click.option("--commit", metavar="PREFIX", help="Only runs of this git commit.")(command)
    command = click.option("--url", metavar="TEXT", help="Only runs whose URL contains this.")(command)
    return click.option("--label", metavar="LABEL", help="Only runs with exactly this label.")(command)


def matching_runs(store: Store, label: str | None, url: str | None, commit: str | None) -> list[Run]:
    """Newest first. Files that cannot be read are named in warnings."""
    # An unset shell variable must not widen what `prune` deletes.
    for option, value in (("--url", url), ("--commit", commit)):
        if value == "":
            raise UsageError(f"{option} is empty. Give it a value, or leave it out to match every run.")
    runs, errors = read_history(store)
    for error in errors:
        print_warning(str(error))
    return [
        run
        for run in runs
        if label in (None, run.info.label)
        and (url is None or url in run.info.url or url in run.series[0])
        and (commit is None or _is_same_commit(run.info.commit, commit))
    ]


def parse_age(text: str) -> timedelta:
    if match := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([smhdw])", text.strip()):
        return timedelta(seconds=float(match[1]) * _SECONDS[match[2]])
    raise UsageError(f"Bad age {text!r}. Give a number and a unit (s, m, h, d or w), such as 30d.")


def _is_same_commit(recorded: str | None, wanted: str) -> bool:
    """Either may be the abbreviated one."""
    return bool(recorded and (recorded.startswith(wanted) or wanted.startswith(recorded)))
