"""`collector compare`"""

from __future__ import annotations

import json
import re
from fractions import Fraction

import click

from collector.analysis.compare import Metric, compare_profiles
from collector.analysis.compare_gate import judge
from collector.base.units import parse_duration
from collector.cli.compare_output import json_document, markdown_lines, text_lines
from collector.cli.percent import parse_percent
from collector.cli.store_option import store_option
from collector.errors import CollectorError, UsageError
from collector.present.report.comparison import VIEWS, Report
from collector.present.terminal import print_warning
from collector.store.folder import Store
from collector.store.reader import open_profile


@click.command("compare")
@click.argument("base_reference", metavar="BASE")
@click.argument("new_reference", metavar="NEW")
@click.option(
    "--metric",
    type=click.Choice(["calls", "time"]),
    default="calls",
    show_default=True,
    help="Calls are exact; own time varies from run to run.",
)
@click.option("--fail-over", metavar="PERCENT", help="Exit with 1 if the total or a function grew by more.")
@click.option(
    "--min-change",
    metavar="AMOUNT",
    help="The least growth with which one function fails the gate: 500, 20ms, or a share of the base's "
    "total. [default: 1% for calls, 5% for time]",
)
@click.option("--section", metavar="NAME", help="Only what ran in this section or interaction.")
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
    "--format", "output", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True
)
@store_option
def command(
    base_reference: str,
    new_reference: str,
    metric: Metric,
    fail_over: str | None,
    min_change: str | None,
    section: str | None,
    by: str | None,
    top: int,
    output: str,
    store: Store,
) -> None:
    """Show what changed between two profiles, and optionally fail if it grew."""
    if min_change is not None and fail_over is None:
        raise UsageError("--min-change tunes the gate, and there is none. Add --fail-over, such as 10%.")
    limit = None if fail_over is None else parse_percent(fail_over, "--fail-over")
    floor = None if min_change is None else _parse_min_change(min_change, metric)
    base_path, new_path = store.resolve(base_reference), store.resolve(new_reference)
    base, new = open_profile(base_path), open_profile(new_path)
    comparison = compare_profiles(base, new, section)
    verdict = None if limit is None else judge(comparison, new.info, metric, limit, floor)
    report = Report(base.info, new.info, comparison, metric, section, verdict)
    if output == "json":
        click.echo(json.dumps(json_document(report)))
    else:
        layout = markdown_lines if output == "markdown" else text_lines
        click.echo("\n".join(layout(report, [by] if by else VIEWS, top)))
    if base_path.samefile(new_path):
        print_warning("BASE and NEW are the same profile. `collector list` shows the others.")
    for warning in comparison.warnings:
        print_warning(warning)
    if verdict and not verdict.passed:
        raise CollectorError(
            verdict.objection
            or f"The new profile is over the limit of {fail_over} on {metric}. "
            "Fix what grew or, if it is intended, make this profile the base."
        )


def _parse_min_change(text: str, metric: Metric) -> int | Fraction:
    if text.strip().endswith("%"):
        return parse_percent(text, "--min-change")
    if metric == "time":
        return parse_duration(text)
    if re.fullmatch(r"\d{1,15}", text.strip()):
        return int(text)
    raise UsageError(
        f"Bad --min-change {text!r}. Give a number of calls, such as 500, or a share, such as 1%."
    )
