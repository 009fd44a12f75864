import json
import sys

import click

from collector.analysis.bottom_up import bottom_up
from collector.analysis.sections import section_tree
from collector.analysis.transforms import without_idle_nodes
from collector.cli.store_option import store_option
from collector.present.report.json import report_data
from collector.present.report.text import Layout, print_report
from collector.store.folder import Store
from collector.store.reader import open_profile

_MAX_INVERTED_NODES = 1_000_000


@click.command("report")
@click.argument("reference", metavar="PROFILE")
@click.option("--view", type=click.Choice(["tree", "bottom-up", "flat"]), default="tree", show_default=True)
@click.option("--section", metavar="NAME", help="Only what ran in this section or interaction.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--all", "everything", is_flag=True, help="In text, fold nothing and leave nothing out.")
@click.option("--raw", is_flag=True, help="In text, leave the probes' cost in the times. JSON has both.")
@store_option
def command(
    reference: str, view: str, section: str | None, form: str, everything: bool, raw: bool, store: Store
) -> None:
    """Print a profile. PROFILE is a file, an id in the store, or `latest`."""
    profile = open_profile(store.resolve(reference))
    tree = without_idle_nodes(section_tree(profile, section))
    if form == "text":
        layout = Layout(view, fold=False, min_percent=0, raw=raw) if everything else Layout(view, raw=raw)
        print_report(profile, tree, layout, section)
        return
    inverted = view == "bottom-up"
    nodes = bottom_up(tree, max_nodes=_MAX_INVERTED_NODES) if inverted else tree
    sys.stdout.write(json.dumps(report_data(profile, tree, nodes, threads=not inverted)) + "\n")
