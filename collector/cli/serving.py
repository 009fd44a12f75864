"""What the commands that keep a server up share."""

import signal
import time
from contextlib import suppress

import click
from rich.text import Text

from collector.present.terminal import out

DEFAULT_PORT = 8765
PORT = click.IntRange(0, 65535)

open_option = click.option("--open", "open_browser", is_flag=True, help="Open the UI in a browser.")


def print_address(label: str, address: str) -> None:
    out.print(Text.assemble((f"{label:<12}", "bold"), (address, "cyan")), soft_wrap=True)


def stop_on_termination() -> None:
    """Treat SIGTERM as Ctrl-C, so that a cancelled job keeps its profile too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def wait_for_interrupt() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)
