"""The fewest functions that cover a share of all own time, as tab-separated values."""

from collections.abc import Iterator

import numpy as np

from collector.analysis.totals import function_totals
from collector.model.profile import PROFILER, Profile
from collector.model.tree import Ints
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import escape_field, source_position
from collector.present.exports.picked import picked_tree
from collector.present.exports.records import in_pieces

_HEADINGS = ("name", "self_ms", "share", "cumulative_share", "calls", "runtime", "module", "source", "index")


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    totals = function_totals(picked_tree(profile, options), len(profile.functions))
    # The profiler's stand-in frames are not code that could be compiled.
    self_us = totals.self_us * np.array([f.runtime != PROFILER for f in profile.functions], np.int64)
    rows = _rows(profile, self_us, totals.calls, options.share)
    yield from in_pieces(("\t".join(map(escape_field, row)) + "\n").encode() for row in rows)


def _rows(profile: Profile, self_us: Ints, calls: Ints, share: float) -> Iterator[tuple[str, ...]]:
    yield _HEADINGS
    all_us, covered_us = int(self_us.sum()), 0
    for function_id in np.argsort(-self_us, kind="stable").tolist():
        # Rounded, so that an exact 90% is not missed by a floating-point hair.
        if covered_us >= round(share * all_us, 3):
            return
        function, own_us = profile.functions[function_id], int(self_us[function_id])
        covered_us += own_us
        yield (
            function.name,
            f"{own_us / 1000:.3f}",
            f"{own_us / all_us:.4f}",
            f"{covered_us / all_us:.4f}",
            "unknown (sampled)" if function.sampled else str(calls[function_id]),
            function.runtime,
            function.module,
            source_position(function),
            "" if function.index is None else str(function.index),
        )
