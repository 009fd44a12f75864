"""The part of a profile that an export's options pick: a section or a range, and a thread."""

from dataclasses import replace

import numpy as np

from collector.analysis.lines import has_lines
from collector.analysis.sections import check_occurrence, section_ranges, section_tree
from collector.analysis.time_range import range_tree
from collector.analysis.transforms import active_nodes, keep_nodes, without_idle_nodes
from collector.base.units import format_duration
from collector.errors import UsageError
from collector.model.profile import Profile
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree, Ints
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.labels import thread_labels
from collector.present.exports.options import OCCURRENCE, RANGE, THREAD


def picked_tree(profile: Profile, options: ExportOptions) -> CallTree:
    _check(profile, options)
    if within := options[RANGE]:
        tree = range_tree(profile, within).tree
    else:
        tree = section_tree(profile, options.section, options[OCCURRENCE])
    thread = options[THREAD]
    return without_idle_nodes(tree if thread is None else keep_nodes(tree, tree.thread == thread))


def picked_lines(profile: Profile, options: ExportOptions) -> tuple[CallTree, Ints]:
    """The same tree with its lines as nodes, each with its function; and each node's line, or 0.

    A range has no lines: its ends are divided by the timeline, which holds only calls.
    """
    if options[RANGE] or not has_lines(profile):
        tree = picked_tree(profile, options)
        return tree, np.zeros(len(tree), np.int64)
    lines, thread = profile.detail.lines(picked_ranges(profile, options)), options[THREAD]
    kept = active_nodes(lines.tree) & (thread is None or lines.tree.thread == thread)
    tree = keep_nodes(lines.tree, kept)
    return replace(tree, function=profile.tree.function[lines.call_of[kept]]), (-tree.function).clip(0)


def picked_ranges(profile: Profile, options: ExportOptions) -> list[TimeRange] | None:
    """None is all of the time."""
    _check(profile, options)
    if options.section is not None:
        return section_ranges(profile, options.section, options[OCCURRENCE])
    return [within] if (within := options[RANGE]) else None


def _check(profile: Profile, options: ExportOptions) -> None:
    check_occurrence(options.section, options[OCCURRENCE])
    within, thread = options[RANGE], options[THREAD]
    if within and options.section is not None:
        raise UsageError("A section and a range both say what time to export. Give one of them.")
    if within and within[0] > (end := profile.info.duration_us):
        raise UsageError(f"The range begins after the profile ends. Give one within {format_duration(end)}.")
    if thread is not None and thread >= len(profile.threads):
        threads = ", ".join(f"{number} ({label})" for number, label in enumerate(thread_labels(profile)))
        raise UsageError(f"The profile has no thread {thread}. It has: {threads or 'none'}.")
