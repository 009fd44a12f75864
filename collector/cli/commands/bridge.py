import sys

import click

from collector.automation.bridge import VERSION, answer_all
from collector.errors import CollectorError


@click.command("bridge", hidden=True)
@click.argument("version", type=int)
def command(version: int) -> None:
    """Record for the npm package's Playwright fixture, which runs this itself."""
    if version != VERSION:
        raise CollectorError(
            "The npm package and the collector are of different versions. Install the same of both."
        )
    for answer in answer_all(sys.stdin):
        print(answer, flush=True)
