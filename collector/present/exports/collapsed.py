"""Collapsed stacks: `root;caller;callee 123`, a line per call path."""

from collections.abc import Iterator

from collector.analysis.metrics import METRICS
from collector.model.profile import Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import escape_field, thread_labels
from collector.present.exports.picked import picked_tree
from collector.present.exports.records import in_pieces
from collector.present.exports.stacks import walk_stacks


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    metric = METRICS[options.metric]
    metric.check(profile)
    tree = picked_tree(profile, options)
    frames = [_frame(function.marked_name) for function in profile.functions]
    threads = tree.thread.tolist()
    has_several_threads = len(set(threads)) > 1
    roots = [_frame(f"[{label}]") if has_several_threads else b"" for label in thread_labels(profile)]
    weights = tree.counts[metric.counter].tolist()
    yield from in_pieces(
        b"%b%b %d\n" % (roots[threads[node]], stack[:-1], weights[node])
        for node, stack in walk_stacks(tree, frames)
        if weights[node]
    )


def _frame(name: str) -> bytes:
    return f"{escape_field(name, ';')};".encode()
