from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import click
from rich.text import Text

from collector.browser.page_run import RunSettings
from collector.capture.options import project_options
from collector.cli.doctor.finding import Finding
from collector.cli.doctor.headers import check_headers
from collector.cli.doctor.machine import check_machine
from collector.cli.doctor.trial import check_by_recording
from collector.cli.serving import DEFAULT_PORT, PORT
from collector.cli.store_option import store_option
from collector.errors import CollectorError
from collector.present.terminal import out, printable
from collector.server.app_host.target import Target
from collector.server.listener import LOOPBACK
from collector.store.folder import Store

_TRIAL_SECONDS = 60
_STYLES = {"ok": "green", "warning": "bold yellow", "problem": "bold red"}


@click.command("doctor")
@click.argument("target", required=False)
@click.option("--port", type=PORT, default=DEFAULT_PORT, show_default=True, help="As for `serve`.")
@click.option("--pyodide", metavar="DIR_OR_URL", help="As for `record`.")
@click.option("--browser-path", type=click.Path(path_type=Path), metavar="FILE", help="The Chromium to use.")
@store_option
def command(
    target: str | None, port: int, pyodide: str | None, browser_path: Path | None, store: Store
) -> None:
    """Say what would stop or degrade a recording.

    With TARGET, as for `record`, it also makes a trial recording, which it does not keep.
    """
    app = Target.parse(target, pyodide) if target else None
    problems = _show(check_machine(store, port, browser_path))
    if app and not problems:
        if app.url:
            problems += _show(check_headers(app.url, f"http://{LOOPBACK}:{port}"))
        settings = RunSettings(timeout=_TRIAL_SECONDS, browser_path=browser_path)
        problems += _show(check_by_recording(app, project_options(), settings))
    if problems:
        raise CollectorError("A recording would fail. Each problem above has its remedy.")


def _show(findings: Iterable[Finding]) -> int:
    problems = 0
    for finding in findings:
        level = (f"{finding.level:9}", _STYLES[finding.level])
        out.print(
            Text.assemble(level, (f"{finding.subject:12}", "bold"), printable(finding.text)), soft_wrap=True
        )
        problems += finding.level == "problem"
    return problems
