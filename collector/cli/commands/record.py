from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import click
from click.core import ParameterSource
from rich.status import Status

from collector.base.atomic import write_atomically
from collector.browser.page_run import RunSettings
from collector.browser.record import RunListener, record
from collector.browser.steps import load_steps
from collector.capture.options import RecordingOptions
from collector.cli.recording_options import RecordingCommand
from collector.cli.serving import stop_on_termination
from collector.cli.store_option import store_option
from collector.cli.target_options import target_options
from collector.model.profile import ProfileInfo
from collector.node.command import CommandFailed, exit_as
from collector.node.record import Limits, record_command
from collector.present.report.spread import median_run, print_spread
from collector.present.report.text import print_hottest_paths
from collector.present.terminal import err, print_labelled, print_warning
from collector.server.app_host.target import Target
from collector.server.embedded import RunResult
from collector.store.folder import Store
from collector.store.reader import open_profile

DEFAULT_TIMEOUT_SECONDS = 120
SECONDS = click.FloatRange(0)
_FOR_BROWSERS = (
    "until",
    "script",
    "headed",
    "console",
    "browser_path",
    "pyodide",
    "isolation",
    "follow_symlinks",
)


class _RecordCommand(RecordingCommand):
    """What follows `--` is a command, unless it is one word that names no program: that is a TARGET."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        words = args[at + 1 :]
        if len(words) == 1 and not shutil.which(words[0]):
            at, words = len(args), []
        rest = super().parse_args(ctx, args[:at])
        ctx.params["words"] = words
        if bool(words) == (ctx.params["target"] is not None):
            raise click.UsageError("Give either a TARGET, or -- and a command: -- node app.mjs", ctx)
        for name in _FOR_BROWSERS if words else ():
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE:
                flag = f"--{name.replace('_', '-')}"
                raise click.UsageError(
                    f"{flag} is for an app in a browser, not a command. Leave it out.", ctx
                )
        return rest


@click.command("record", cls=_RecordCommand)
@click.argument("target", required=False, metavar="TARGET | -- COMMAND...")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: into the store]"
)
@click.option("--until", metavar="JS", help="Stop when this expression is true in the page.")
@click.option(
    "--script",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="STEPS.py",
    help="Once the page has loaded, call this file's run(page) or run(page, section).",
)
@click.option(
    "--repeat",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Record N runs, and show medians and spread.",
)
@click.option(
    "--passes",
    type=click.IntRange(1, 2),
    default=1,
    metavar="N",
    help="With 2, count in one run, and time another with the tiny, hot functions muted.",
)
@click.option("--duration", type=SECONDS, metavar="S", help="Record for this many seconds.")
@click.option(
    "--timeout",
    type=SECONDS,
    metavar="S",
    help=f"Give up, keeping the profile; 0 never does. [default: --duration plus {DEFAULT_TIMEOUT_SECONDS}]",
)
@click.option("--headed", is_flag=True, help="Show the browser. By default, record until it is closed.")
@click.option("--console", is_flag=True, help="Echo the page's console to standard error.")
@click.option("--browser-path", type=click.Path(path_type=Path), metavar="FILE", help="The Chromium to use.")
@store_option
@target_options
def command(
    target: str,
    words: list[str],
    output: Path | None,
    until: str | None,
    script: Path | None,
    repeat: int,
    passes: int,
    duration: float | None,
    timeout: float | None,
    headed: bool,
    console: bool,
    browser_path: Path | None,
    store: Store,
    pyodide: str | None,
    isolation: bool | None,
    follow_symlinks: bool,
    label: str,
    options: RecordingOptions,
) -> None:
    """Profile an app in Chromium, or a command in Node.

    TARGET is a URL, a folder, an HTML file, or a .py file to run in Pyodide. Unless told when to
    stop, it records until the page has gone quiet.

    After --, give a command such as `node app.mjs` or `npx vitest run`. Every Node process that it starts
    is profiled. Its output and exit status pass through, and the report goes to standard error.
    """
    if words:
        limits = Limits(duration, timeout or None)

        def run_command(destination: Path | None) -> RunResult:
            return record_command(
                words, options, limits, store, destination, label=label, passes=passes, listener=_Problems()
            )

        try:
            with redirect_stdout(sys.stderr):
                _record_runs(run_command, repeat, output)
        except CommandFailed as failure:
            if str(failure):
                print_warning(str(failure))
            exit_as(failure.status)
        return
    app = Target.parse(target, pyodide, follow_symlinks=follow_symlinks)
    if timeout is None and not headed:
        timeout = DEFAULT_TIMEOUT_SECONDS + (duration or 0)
    settings = RunSettings(
        load_steps(script) if script else None,
        until,
        duration,
        timeout or None,
        headed,
        isolation,
        browser_path,
    )
    stop_on_termination()

    def run_page(destination: Path | None) -> RunResult:
        with err.status(f"Opening {target}") as status:
            progress = _Progress(status, echo=console, script=app.is_script)
            return record(
                app, options, settings, store, destination, label=label, passes=passes, listener=progress
            )

    _record_runs(run_page, repeat, output)


def _record_runs(record_one: Callable[[Path | None], RunResult], repeat: int, output: Path | None) -> None:
    saved: list[Path] = []
    for run in range(1, repeat + 1):
        result = record_one(output.with_suffix(f".{run}{output.suffix}") if output and repeat > 1 else output)
        if result.failure or not result.path:
            if result.path:
                _show(result.path, in_store=not output)
            raise result.failure or AssertionError("a run has neither a profile nor a failure")
        saved.append(result.path)
        if repeat > 1:
            err.print(f"Run {run} of {repeat}: {result.path}")
    profiles = [open_profile(path) for path in saved]
    typical = saved[median_run(profiles)]
    if output and repeat > 1:
        write_atomically(output, [typical.read_bytes()])
    _show(output or typical, in_store=not output)
    if repeat > 1:
        print_spread(profiles)


def _show(path: Path, *, in_store: bool) -> None:
    profile = open_profile(path)
    print_hottest_paths(profile)
    err.print(f"Saved {path}. Explore it with: collector view {profile.info.id if in_store else path}")


class _Problems(RunListener):
    def problem(self, message: str) -> None:
        print_warning(message)


class _Progress(_Problems):
    def __init__(self, status: Status, *, echo: bool, script: bool) -> None:
        self._status = status
        self._echo = echo
        self._is_script = script

    def started(self, info: ProfileInfo) -> None:
        if not err.is_terminal:
            err.print("Recording")

    def progress(self, seconds: float, calls: int) -> None:
        self._status.update(f"Recording: {seconds:.0f} s, {calls:,} calls")

    def console(self, kind: str, text: str) -> None:
        # What a script prints is its output.
        if self._echo or (self._is_script and kind == "log"):
            print_labelled("console", "dim", text)

    def page_error(self, text: str) -> None:
        if not (self._is_script and "SystemExit" in text):
            print_labelled("page error", "red", text.rstrip())
