"""Writes the example as a static site: `python -m examples.blazor build/orders`."""

from pathlib import Path

import click

from examples.blazor.site import VERSIONS, assemble_example, stock_framework


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--dotnet", type=click.Choice(VERSIONS), default=VERSIONS[-1], help="The runtime's version.")
def main(folder: Path, dotnet: int) -> None:
    """Write the Blazor example into FOLDER."""
    if not stock_framework(dotnet).is_dir():
        raise click.ClickException("The .NET runtimes are not installed. Run `make setup` first.")
    assemble_example(folder, dotnet)
    click.echo(f"Now run: collector serve {folder} --include MyApp --open")


main()
