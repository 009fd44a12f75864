"""Two passes: one run counts every call, and another, with the tiny, hot functions muted, gives the times."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from collector.analysis.retiming import retime
from collector.capture.instrument import muting
from collector.capture.options import RecordingOptions
from collector.model import notices
from collector.model.correction import Correction
from collector.model.counters import RETIMED_RAW_US, RETIMED_US
from collector.model.profile import LINE, Notice, ProfileInfo, with_line_function
from collector.store.history.summary import keep_summary
from collector.store.reader import open_profile, open_stored, read_info
from collector.store.schema import SUFFIX
from collector.store.writer import ProfileWriter

# Runs of the same work differ a little, as in what a garbage collection finds.
_NOTABLE_DIFFERENCE = 0.01
_EXAMPLES = 3


@contextmanager
def second_pass(first: Path, options: RecordingOptions) -> Iterator[tuple[RecordingOptions, Path]]:
    """Gives the options and the output for the second run. Its times then go into the first's profile."""
    with tempfile.TemporaryDirectory() as folder:
        second = Path(folder, f"second-pass{SUFFIX}")
        try:
            yield (
                replace(options, mute_hot=str(first), lines=(), own_lines=False, memory=False, js=False),
                second,
            )
        finally:
            if second.exists() and read_info(second).complete:
                _join(first, second)
            else:
                _save(ProfileWriter(first), read_info(first), [notices.second_pass_failed()])


def _join(first: Path, second: Path) -> None:
    timed, stored = open_profile(second), open_stored(first)
    # The second run has no lines, so they share their function's time as what is muted does.
    tree, functions = with_line_function(stored.tree, stored.functions)
    corrected = Correction(tree, functions, stored.threads).corrected(tree.counts)
    counted = replace(stored, functions=functions, tree=tree.with_counts(corrected))
    is_muted = muting.membership(timed.info.options["muted"])
    retiming = retime(counted, timed, lambda function: function is LINE or is_muted(function))
    writer = ProfileWriter(first)
    columns = {RETIMED_US: retiming.self_us, RETIMED_RAW_US: retiming.raw_self_us}
    writer.set_totals(stored.tree.counts.replaced(**columns))
    warnings = []
    if retiming.differing_share >= _NOTABLE_DIFFERENCE:
        names = [function.name for function in retiming.differing[:_EXAMPLES]]
        warnings.append(notices.passes_differ(share=retiming.differing_share, examples=names))
    _save(writer, replace(stored.info, options={**stored.info.options, "passes": 2}), warnings)


def _save(writer: ProfileWriter, info: ProfileInfo, warnings: list[Notice]) -> None:
    writer.set_info(replace(info, warnings=[*info.warnings, *warnings]))
    writer.commit()
    keep_summary(writer.path)
