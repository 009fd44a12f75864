"""The `-o` option, which hands a command its `output`, and writing there."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from collector.base.atomic import write_atomically
from collector.base.units import format_bytes
from collector.errors import CollectorError, UsageError
from collector.present.terminal import err, printable
from collector.store.schema import SUFFIX

STANDARD_OUTPUT = Path("-")

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False, writable=True, path_type=Path),
    default="-",
    help="The file to write. [default: standard output]",
)


def check_not_a_profile(output: Path, sources: Sequence[Path], example: str) -> None:
    is_file = output != STANDARD_OUTPUT and output.exists()
    if output.suffix == SUFFIX or (is_file and any(map(output.samefile, sources))):
        raise UsageError(f"{output} is a profile's name. Choose another, such as {example}")


def write_output(output: Path, pieces: Iterator[bytes]) -> None:
    if output == STANDARD_OUTPUT:
        _print(pieces)
    else:
        size = write_atomically(output, pieces)
        err.print(printable(f"Wrote {output} ({format_bytes(size)})"))


def _print(pieces: Iterator[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # As after `| head`. click ends quietly.
    except OSError as error:
        raise CollectorError(f"Cannot write the export: {error.strerror}. Name a file with -o.") from error
