import webbrowser

import click

from collector.cli.serving import PORT, open_option, print_address, stop_on_termination, wait_for_interrupt
from collector.cli.store_option import store_option
from collector.present.terminal import err
from collector.server.http.access import Access
from collector.server.listener import LOOPBACK, bind, serving, url_of
from collector.server.ui import Catalog
from collector.server.ui.app import create_ui_app
from collector.store.folder import Store
from collector.store.reader import read_info


@click.command("view")
@click.argument("profiles", nargs=-1, required=True, metavar="PROFILE...")
@click.option("--port", type=PORT, default=0, help="[default: a free one]")
@store_option
@open_option
def command(profiles: tuple[str, ...], port: int, store: Store, open_browser: bool) -> None:
    """Show saved profiles in the UI. PROFILE is a file, an id in the store, or `latest`."""
    paths = [store.resolve(reference) for reference in profiles]
    if len(paths) == 1:
        read_info(paths[0])
    app = create_ui_app(Catalog.of_files(paths), Access())
    stop_on_termination()
    with bind(LOOPBACK, port) as listening, serving(app, listening):
        print_address("UI", f"{url_of(listening)}/")
        err.print("Ctrl-C stops.", style="dim")
        if open_browser:
            webbrowser.open(url_of(listening))
        wait_for_interrupt()
