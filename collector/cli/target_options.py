"""Flags about how the app is hosted, shared by `serve` and `record`."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

_OPTIONS = [
    click.option(
        "--pyodide",
        metavar="DIR_OR_URL",
        help="The Pyodide that runs a .py file. With a folder as the app, a DIR is served at /pyodide/.",
    ),
    click.option(
        "--isolation/--no-isolation",
        default=None,
        help="Shared memory gives the cheap clock. By default it is on where it does not change the app.",
    ),
    click.option(
        "--follow-symlinks", is_flag=True, help="Also serve links that lead out of the app's folder."
    ),
    click.option("--label", default="", metavar="TEXT", help="A name for the profile."),
]


def target_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
