"""`collector compare`"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from collector.analysis.compare import check_metric, compare_profiles
from collector.analysis.compare_gate import judge
from collector.analysis.metrics import METRICS
from collector.analysis.sections import Occurrence, check_occurrence
from collector.base.units import parse_duration
from collector.cli.compare_folders import batch_json, batch_lines, compare_folders
from collector.cli.compare_output import LAYOUTS, json_document
from collector.cli.output_file import STANDARD_OUTPUT, check_not_a_profile, output_option, write_output
from collector.cli.percent import parse_percent
from collector.cli.section_options import section_options
from collector.cli.store_option import store_option
from collector.errors import CollectorError, UsageError
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.html import write_comparison
from collector.present.report.comparison import VIEWS, Report
from collector.present.terminal import print_warning
from collector.store.folder import LATEST, PREVIOUS, Store
from collector.store.reader import open_profile

_BYTE_PREFIXES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}


@click.command("compare")
@click.argument("base_reference", metavar="BASE")
@click.argument("new_reference", metavar="NEW")
@click.option(
    "--metric",
    type=click.Choice(tuple(METRICS)),
    default="calls",
    show_default=True,
    help="Calls are exact; own time varies from run to run. "
    "allocated and live need profiles recorded with --memory.",
)
@click.option("--fail-over", metavar="PERCENT", help="Exit with 1 if the total or a function grew by more.")
@click.option(
    "--min-change",
    metavar="AMOUNT",
    help="The least growth with which one function fails the gate: 500, 20ms, 2MB, or a share of the base's "
    "total. [default: 5% for time, else 1%]",
)
@section_options
@click.option("--by", type=click.Choice(VIEWS), help="Show one table. [default: both]")
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=15,
    show_default=True,
    metavar="N",
    help="Rows per table; 0 shows all.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json", "html"]),
    default="text",
    show_default=True,
    help="html is the UI and both profiles in one file.",
)
@click.option("--no-source", is_flag=True, help="Leave out source text, and so its changes.")
@output_option
@store_option
def command(
    base_reference: str,
    new_reference: str,
    metric: str,
    fail_over: str | None,
    min_change: str | None,
    section: str | None,
    occurrence: Occurrence | None,
    by: str | None,
    top: int,
    form: str,
    no_source: bool,
    output: Path,
    store: Store,
) -> None:
    """Show what changed between two profiles, and optionally fail if it grew.

    BASE and NEW are files, ids in the store, `previous` or `latest`; or two folders, paired by label.
    """
    if min_change is not None and fail_over is None:
        raise UsageError("--min-change tunes the gate, and there is none. Add --fail-over, such as 10%.")
    limit = None if fail_over is None else parse_percent(fail_over, "--fail-over")
    floor = None if min_change is None else _parse_min_change(min_change, metric)
    check_occurrence(section, occurrence)

    def report_on(base_path: Path, new_path: Path) -> Report:
        check_not_a_profile(output, [base_path, new_path], "changes.html")
        base, new = open_profile(base_path), open_profile(new_path)
        check_metric(base, new, METRICS[metric])
        comparison = compare_profiles(base, new, section, occurrence)
        verdict = None if limit is None else judge(comparison, new.info, metric, limit, floor)
        if base_path.samefile(new_path):
            print_warning("BASE and NEW are the same profile. `collector list` shows the others.")
        return Report(base, new, comparison, metric, section, verdict, occurrence, not no_source)

    views = [by] if by else VIEWS
    # A folder that happens to be called `latest` does not take that word's meaning away.
    if any(Path(one).is_dir() for one in {base_reference, new_reference} - {"", LATEST, PREVIOUS}):
        if form == "html":
            raise UsageError("An HTML file holds one comparison. Name two profiles, not folders.")
        batch = compare_folders(Path(base_reference), Path(new_reference), report_on)
        _write(output, batch_json(batch) if form == "json" else batch_lines(batch, form, views, top))
        for warning in batch.warnings:
            print_warning(warning)
        if batch.errors:
            raise CollectorError("\n".join(batch.errors))
        reports = list(batch.reports.values())
    else:
        report = report_on(store.resolve(base_reference), store.resolve(new_reference))
        if form == "html":
            options = ExportOptions(
                section=section, occurrence=occurrence, no_source=no_source, metric=metric
            )
            write_output(output, write_comparison(report.base, report.new, options))
        else:
            _write(output, json_document(report) if form == "json" else LAYOUTS[form](report, views, top))
        for warning in report.comparison.warnings:
            print_warning(warning)
        reports = [report]
    for verdict in (report.verdict for report in reports):
        if verdict and not verdict.passed:
            raise CollectorError(
                verdict.objection
                or f"The new profile is over the limit of {fail_over} on {METRICS[metric].title.lower()}. "
                "Fix what grew or, if it is intended, make this profile the base."
            )


def _write(output: Path, content: dict[str, Any] | Iterator[str]) -> None:
    text = json.dumps(content) if isinstance(content, dict) else "\n".join(content)
    if output == STANDARD_OUTPUT:
        click.echo(text)
    else:
        write_output(output, iter([f"{click.unstyle(text)}\n".encode()]))


def _parse_min_change(text: str, metric: str) -> int | Fraction:
    if text.strip().endswith("%"):
        return parse_percent(text, "--min-change")
    return _AMOUNT_PARSERS[METRICS[metric].unit](text)


def _parse_bytes(text: str) -> int:
    if match := re.fullmatch(r"(\d{1,15}\.?\d*|\.\d+) *([kmg]?)b?", text.strip().lower()):
        return round(float(match[1]) * _BYTE_PREFIXES[match[2]])
    raise UsageError(f"Bad --min-change {text!r}. Give a size, such as 500kB or 2MB, or a share, such as 1%.")


def _parse_calls(text: str) -> int:
    if re.fullmatch(r"\d{1,15}", text.strip()):
        return int(text)
    raise UsageError(
        f"Bad --min-change {text!r}. Give a number of calls, such as 500, or a share, such as 1%."
    )


_AMOUNT_PARSERS: dict[str, Callable[[str], int]] = {
    "time": parse_duration,
    "bytes": _parse_bytes,
    "count": _parse_calls,
}
