"""The short report that `%%wasmscope` shows below a notebook's cell."""

import re
from collections.abc import Iterator
from dataclasses import replace

from collector.analysis.sections import runs_by_name
from collector.analysis.transforms import keep_nodes
from collector.base.units import format_duration
from collector.errors import CollectorError
from collector.model.profile import Profile
from collector.present.notices import all_notices
from collector.present.report import lines, trees
from collector.present.report.blocks import Block, Line, Note, Space, counted
from collector.present.report.request import Layout, Request
from collector.present.report.text import plain_lines

_ROWS = 10
_CELL_FILE = re.compile(r"<ipython-input-(\d+)-[0-9a-f]+>")


def cell_report(profile: Profile, section: str, thread: int) -> tuple[str, int]:
    """Of the section's latest run, and that run's number: a kernel that restarts counts its cells anew."""
    occurrence = len(runs_by_name(profile).get(section, ()))
    if not occurrence:
        raise CollectorError("This cell was not recorded.")
    request = Request.of(profile, Layout(top=_ROWS), section, occurrence)
    # Meanwhile the page draws the notebook, which is not the cell's work.
    own = keep_nodes(request.tree, request.tree.thread == thread)
    request = replace(request, tree=own, nodes=profile.tree.thread == thread)
    return _CELL_FILE.sub(r"In[\1]", "\n".join(plain_lines(_blocks(request)))), occurrence


def _blocks(request: Request) -> Iterator[Block]:
    tree = request.tree
    if not len(tree):
        yield Line(
            "No calls were recorded in this cell. Check the filters, and that the recording is not paused."
        )
        return
    yield Line(f"{counted(int(tree.calls.sum()), 'call')} · {format_duration(tree.self_us.sum())} running")
    yield Space()
    yield from trees.top_down(request)
    yield Space()
    yield from lines.lines(request)
    if request.profile.overhead:
        measured = format_duration(tree.raw.self_us.sum())
        yield Note(
            f"With the probes' cost, it ran for {measured}. Times marked ~ are mostly correction for that."
        )
    if notices := all_notices(request.profile):
        yield Note(f"The recording has {counted(len(notices), 'warning')}, which the UI shows.")
