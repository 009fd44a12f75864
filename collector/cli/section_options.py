"""`--section` and `--occurrence`, which hand a command its `section` and `occurrence`."""

from collections.abc import Callable

import click

from collector.analysis.sections import parse_occurrence
from collector.present.exports.options import OCCURRENCE, SECTION


def section_options(function: Callable[..., None]) -> Callable[..., None]:
    occurrence = click.option(
        "--occurrence",
        metavar=OCCURRENCE.metavar,
        help=OCCURRENCE.help,
        callback=lambda _context, _parameter, text: None if text is None else parse_occurrence(text),
    )
    return click.option("--section", metavar=SECTION.metavar, help=SECTION.help)(occurrence(function))
