from __future__ import annotations

import socket
import webbrowser
from contextlib import ExitStack, suppress
from urllib.parse import quote, urlsplit

import click

from collector.base.units import format_duration
from collector.capture.ingest.hub import HubListener
from collector.capture.options import RecordingOptions
from collector.cli.recording_options import RecordingCommand
from collector.cli.serving import (
    DEFAULT_PORT,
    PORT,
    open_option,
    print_address,
    stop_on_termination,
    wait_for_interrupt,
)
from collector.cli.store_option import store_option
from collector.cli.target_options import target_options
from collector.errors import CollectorError
from collector.model.profile import ProfileInfo
from collector.present.terminal import err, print_warning, printable
from collector.server.app_host.injection import Injection
from collector.server.app_host.isolation import Isolation
from collector.server.app_host.target import Target
from collector.server.collector import Collector
from collector.server.http.access import Access, guarded, host_name, is_localhost
from collector.server.listener import LOOPBACK, bind, serving, url_of
from collector.server.ui import Catalog
from collector.server.ui.app import create_ui_app
from collector.store.folder import Store


@click.command("serve", cls=RecordingCommand)
@click.argument("app", required=False)
@click.option(
    "--port", type=PORT, default=DEFAULT_PORT, show_default=True, help="For the UI, shim and socket."
)
@click.option("--app-port", type=PORT, help="For APP. [default: the next port, if it is free]")
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option(
    "--token", envvar="WASMSCOPE_TOKEN", help="A secret that visitors need. Required beyond loopback."
)
@click.option(
    "--allow-origin", multiple=True, metavar="ORIGIN", help="Also accept recordings from this site."
)
@store_option
@open_option
@target_options
def command(
    app: str | None,
    port: int,
    app_port: int | None,
    host: str,
    token: str | None,
    allow_origin: tuple[str, ...],
    store: Store,
    open_browser: bool,
    pyodide: str | None,
    isolation: bool | None,
    follow_symlinks: bool,
    label: str,
    options: RecordingOptions,
) -> None:
    """Collect profiles and show them.

    APP, a folder or a dev server's URL, is served on a second port with the shim injected.
    """
    access = Access.for_host(host, allow_origin, token)
    target = Target.parse(app, pyodide, follow_symlinks=follow_symlinks) if app else None
    store.check_writable()
    stop_on_termination()
    with ExitStack() as stack:
        listening = stack.enter_context(bind(host, port))
        facts = {"target": str(target)} if target else {}
        collector = Collector(listening, store, options, access, label=label, facts=facts, listener=_Log())
        addresses = {"UI": _with_token(f"{collector.url}/", token)}
        if target:
            isolating = Isolation(isolation, target.needs_no_isolation, print_warning)
            hosted = Injection(target.app(print_warning), collector, isolating)
            app_socket = stack.enter_context(_bind_app_port(host, port, app_port))
            stack.enter_context(serving(guarded(hosted, access, access.page_token), app_socket))
            addresses["App"] = _with_token(
                _app_origin(app_socket, target, host) + target.entry, access.page_token
            )
        stack.enter_context(collector.running(create_ui_app(Catalog.of_store(store), access, collector.hub)))
        for name, address in addresses.items():
            print_address(name, address)
        print_address("Script tag", f'<script src="{collector.shim_url}"></script>')
        first_step = (
            "Open the app" if target else "Put the tag before the app's own scripts, and load the app"
        )
        err.print(f"{first_step}. Profiles go to {store.folder}. Ctrl-C stops.", style="dim")
        for address in addresses.values() if open_browser else ():
            webbrowser.open(address)
        wait_for_interrupt()


def _bind_app_port(host: str, port: int, app_port: int | None) -> socket.socket:
    """A steady port keeps the app's origin, and so its storage, from one run to the next."""
    if app_port is not None:
        return bind(host, app_port, "--app-port")
    with suppress(CollectorError, OverflowError):
        return bind(host, port and port + 1)
    return bind(host, 0)


def _app_origin(listening: socket.socket, target: Target, host: str) -> str:
    """Cookies and CORS go by the host's name, so an app that was made for `localhost` stays there."""
    address, port = listening.getsockname()[:2]
    name = next(filter(is_localhost, (host_name(target.url), host)), None)
    return f"http://{name}:{port}" if name and address in (LOOPBACK, "::1") else url_of(listening)


def _with_token(url: str, token: str | None) -> str:
    parts = urlsplit(url)
    query = "&".join(filter(None, [parts.query, token and f"token={quote(token, safe='')}"]))
    return parts._replace(query=query).geturl()


class _Log(HubListener):
    def started(self, info: ProfileInfo) -> None:
        err.print(f"Recording {info.id} from {printable(info.url)}")

    def ended(self, info: ProfileInfo) -> None:
        state = "" if info.complete else f", incomplete ({info.end_reason})"
        err.print(f"Saved {info.id}: {format_duration(info.duration_us)}{state}")
        for notice in info.warnings:
            print_warning(notice.message)

    def problem(self, message: str) -> None:
        print_warning(message)
