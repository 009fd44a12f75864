"""`collector export`"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from collector.analysis.time_range import range_tree
from collector.base.units import format_duration
from collector.cli.output_file import STANDARD_OUTPUT, check_not_a_profile, output_option, write_output
from collector.cli.store_option import store_option
from collector.errors import UsageError
from collector.model.profile import Profile
from collector.present.exports.exporter import Exporter, ExportOptions
from collector.present.exports.options import RANGE
from collector.present.exports.registry import EXPORTERS, export_stream
from collector.present.terminal import print_warning
from collector.store.folder import Store
from collector.store.reader import open_profile

_FORMAT_LIST = "\b\nFormats:\n" + "\n".join(f"  {e.name:<15}{e.description}" for e in EXPORTERS.values())
_OPTIONS = {option.name: option for exporter in EXPORTERS.values() for option in exporter.takes}


def _export_flags(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS.values()):
        default = f" [default: {option.default_text}]" if option.default_text else ""
        kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"flag_value": "1"}
        flag = click.option(f"--{option.name}", option.key, default=None, help=option.help + default, **kind)
        function = flag(function)
    return function


@click.command("export", epilog=_FORMAT_LIST)
@click.argument("reference", metavar="PROFILE")
@click.option(
    "--format", "name", type=click.Choice(tuple(EXPORTERS)), metavar="F", required=True, help="See below."
)
@output_option
@_export_flags
@store_option
def command(reference: str, name: str, output: Path, store: Store, **given: str | None) -> None:
    """Write a profile in another tool's format."""
    exporter = EXPORTERS[name]
    options = _options(exporter, given)
    source = store.resolve(reference)
    if output == STANDARD_OUTPUT and exporter.is_binary and sys.stdout.isatty():
        raise UsageError(f"{name} is a binary format. Name a file for it: -o profile{exporter.suffix}")
    check_not_a_profile(output, [source], f"profile{exporter.suffix}")
    profile = open_profile(source)
    write_output(output, export_stream(profile, name, options))
    for caveat in _caveats(profile, exporter, options):
        print_warning(caveat)


def _options(exporter: Exporter, given: dict[str, str | None]) -> ExportOptions:
    texts = {name: text for name, option in _OPTIONS.items() if (text := given[option.key]) is not None}
    for name in texts.keys() - exporter.options:
        users = ", ".join(other.name for other in EXPORTERS.values() if name in other.options)
        raise UsageError(f"--{name} does not apply to {exporter.name}. It is for: {users}.")
    return exporter.parse_options(texts)


def _caveats(profile: Profile, exporter: Exporter, options: ExportOptions) -> Iterator[str]:
    """Other tools cannot show what a profile says about itself, so it is said here."""
    info = profile.info
    if not info.complete:
        yield (
            f"The profile is incomplete ({info.end_reason or 'it has not ended'}). "
            "Calls that were still running end where its data ends."
        )
    yield from (notice.message for notice in info.warnings)
    yield from exporter.caveats(profile, options)
    within = options[RANGE]
    if within and not exporter.timeline_only and (note := range_tree(profile, within).note):
        yield note
    if exporter.timeline_only:
        if profile.overhead:
            yield (
                f"{exporter.name} keeps real timestamps, which include the "
                f"{format_duration(profile.overhead.total_us)} that profiling added. For corrected times, "
                "export as speedscope or pprof."
            )
        held, made = profile.detail.span_count(), int(profile.tree.calls.sum() + profile.tree.resumes.sum())
        if held < made:
            yield (
                f"{exporter.name} shows the timeline, which holds {held:,} of the profile's {made:,} calls. "
                "To have them all, record with --min-duration 0, or export as speedscope or pprof."
            )
