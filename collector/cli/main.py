"""Finds the commands, and turns errors into messages and exit codes."""

import importlib
import pkgutil
import sys
from typing import Any

import click

from collector.cli import commands
from collector.errors import CollectorError, UsageError
from collector.present.terminal import print_error, tolerate_any_encoding

EXIT_FAILED = 1
EXIT_USAGE = 2
# On Windows, Click stands in for the shell and expands `*` in every argument. A filter must keep its own.
_TAKE_MANY_FILES = ("rm", "view")


class _Commands(click.Group):
    """Imports a command only when it runs, which keeps start-up short."""

    def main(self, *args: Any, **options: Any) -> Any:
        tolerate_any_encoding()
        expand = len(sys.argv) > 1 and sys.argv[1] in _TAKE_MANY_FILES
        return super().main(*args, **{"windows_expand_args": expand, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CollectorError as error:
            print_error(str(error))
            ctx.exit(EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILED)


@click.group("collector", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wasmscope")
def main() -> None:
    """wasmscope: profile Python, C# and any WebAssembly in the browser."""
