"""`collector report`"""

import json
import sys

import click

from collector.analysis.metrics import METRICS, TIME
from collector.analysis.sections import Occurrence
from collector.capture.filters.lookup import find_functions
from collector.cli.section_options import section_options
from collector.cli.store_option import store_option
from collector.errors import UsageError
from collector.present.notices import all_notices
from collector.present.report.markdown import markdown_lines
from collector.present.report.request import DEFAULT_ROWS, Layout, Request
from collector.present.report.text import print_report
from collector.present.report.views import CALL_OPTIONS, VIEWS, report_blocks, report_document
from collector.store.folder import Store
from collector.store.reader import open_profile


@click.command("report")
@click.argument("reference", metavar="PROFILE")
@click.option("--view", type=click.Choice(tuple(VIEWS)), default="tree", show_default=True)
@click.option(
    "--metric",
    type=click.Choice(tuple(METRICS)),
    default=TIME.name,
    show_default=True,
    help="What to rank by. allocated and live need a profile recorded with --memory.",
)
@section_options
@click.option("--focus", metavar="PATTERN", help="Only these functions, and what they call.")
@click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Rows per table; 0 shows all, as JSON always does. [default: up to {DEFAULT_ROWS}]",
)
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True
)
@click.option("--all", "everything", is_flag=True, help="Fold nothing and leave nothing out, as JSON does.")
@click.option("--raw", is_flag=True, help="Leave the probes' cost in the times. JSON has both.")
@store_option
def command(
    reference: str,
    view: str,
    metric: str,
    section: str | None,
    occurrence: Occurrence | None,
    focus: str | None,
    top: int | None,
    form: str,
    everything: bool,
    raw: bool,
    store: Store,
) -> None:
    """Print a profile. PROFILE is a file, an id in the store, `latest` or `previous`."""
    given = (section is not None, occurrence is not None, focus is not None, metric != TIME.name, raw)
    for option, is_given in zip(CALL_OPTIONS, given, strict=True):
        if is_given and option not in VIEWS[view].takes:
            users = ", ".join(other.name for other in VIEWS.values() if option in other.takes)
            raise UsageError(f"--{option} does not apply to the {view} view. It is for: {users}.")
    profile = open_profile(store.resolve(reference))
    layout = Layout(view, METRICS[metric], top, everything, raw and form != "json")
    request = Request.of(profile, layout, section, occurrence)
    if focus is not None:
        request = request.focused(focus, find_functions(profile.functions, focus))
    if form == "json":
        sys.stdout.write(json.dumps(report_document(request)) + "\n")
    elif form == "markdown":
        warnings = (notice.message for notice in all_notices(profile))
        click.echo("\n".join(markdown_lines(report_blocks(request), warnings)))
    else:
        print_report(request)
