"""Shows the call paths that spent a budget."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from collector.analysis.metrics import Metric
from collector.model.profile import Function
from collector.model.tree import CallTree, Ints
from collector.present.report.figures import calls_text

_PATHS_SHOWN = 3
_FRAMES_SHOWN = 10


def describe_paths(tree: CallTree, functions: Sequence[Function], weight: Ints, metric: Metric) -> str:
    """Each frame comes with its own count, so the place where calls multiply stands out."""
    ranked = np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)].tolist()
    width = len(f"{int(tree.calls.max(initial=0)):,}")
    lines = []
    for node in ranked[:_PATHS_SHOWN]:
        spent = metric.format(int(weight[node])) + " calls" * (not metric.is_cost)
        path = tree.path(node)
        lines.append(f"\n{spent} by this path:")
        if len(path) > _FRAMES_SHOWN:
            lines.append(f"  {'':>{width}}   ({len(path) - _FRAMES_SHOWN} outer frames)")
        for depth, frame in enumerate(path[-_FRAMES_SHOWN:]):
            function = functions[tree.function[frame]]
            calls = calls_text(int(tree.calls[frame]), function.sampled)
            lines.append(f"  {calls:>{width}} x {'  ' * depth}{function.marked_name}{_place(function)}")
    if len(ranked) > _PATHS_SHOWN:
        lines.append(f"\nand {len(ranked) - _PATHS_SHOWN:,} smaller paths")
    return "\n".join(lines)


def _place(function: Function) -> str:
    return (
        f"  ({PurePosixPath(function.file).name}:{function.line})" if function.file and function.line else ""
    )
