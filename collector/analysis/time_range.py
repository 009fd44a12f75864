"""The call tree of a stretch of time.

Counts are stored in slices of about 100 ms. Those that lie within the range are added up. One that an end of
the range cuts through is divided by the timeline, which lacks the short calls.
"""

from dataclasses import dataclass

import numpy as np

from collector.model.counters import CALLS, RAW_SELF_US, RESUMES, SELF_US, Counts
from collector.model.profile import SAMPLED, Profile
from collector.model.samples import sampled_nodes
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree, Ints, Mask, sum_by

_LOWER_BOUNDS = (
    "Calls are lower bounds: this range cuts through running code, and the short calls near its ends are not "
    "on the timeline. Their time is their caller’s own. A section or a click is always exact."
)


@dataclass(frozen=True, eq=False)
class RangeTree:
    """It has the nodes of the profile's tree. A call is counted in the range in which it began."""

    tree: CallTree
    # More calls may have been made than it says.
    is_lower_bound: bool = False

    @property
    def note(self) -> str:
        return _LOWER_BOUNDS if self.is_lower_bound else ""


def range_tree(profile: Profile, within: TimeRange) -> RangeTree:
    start, end = within
    # Slices are cut at the edges of sections.
    if any((section.start_us, section.end_us) == within for section in profile.sections):
        return RangeTree(profile.detail.tree_during([within]))
    slices = profile.detail.slice_times()
    _, starts, ends = slices
    inside = (starts >= start) & (ends <= end)
    if inside.all() or (start <= 0 and end >= profile.info.duration_us):
        return RangeTree(profile.tree)
    # A slice is fetched by its middle, so those that share one go together.
    middles = (starts + ends) // 2
    touches = inside | ((starts < end) & (ends > start))
    is_cut = np.isin(middles, middles[touches]) & np.isin(middles, middles[~inside])

    def tree_of(chosen: Mask) -> CallTree:
        return profile.detail.tree_during([(middle, middle) for middle in middles[chosen].tolist()])

    whole = tree_of(inside & ~is_cut)
    if not is_cut.any():
        return RangeTree(whole)
    cut = tree_of(is_cut)
    part, is_exact = _divided(cut, *_on_timeline(profile, slices[:, is_cut], within))
    part = _with_javascript(profile, cut, part, slices[:, is_cut], within)
    counts = Counts.of(**{name: column + part.get(name, 0) for name, column in whole.counts.items()})
    return RangeTree(whole.with_counts(counts), not is_exact)


def _with_javascript(
    profile: Profile, cut: CallTree, part: Counts, slices: Ints, within: TimeRange
) -> Counts:
    """What a recording samples is not on its timeline, so it is taken to be spread evenly over its slices."""
    if profile.info.clock == SAMPLED:
        return part
    _, starts, ends = slices
    share = (ends.clip(*within) - starts.clip(*within)).sum() / max((ends - starts).sum(), 1)
    is_outside = ~cut.at_or_below(~sampled_nodes(cut, profile.functions))
    own = np.rint(cut.self_us * share).astype(np.int64)
    return part.replaced(
        **{name: np.where(is_outside, own, part[name]) for name in (SELF_US, RAW_SELF_US) if name in part}
    )


def _on_timeline(profile: Profile, slices: Ints, within: TimeRange) -> tuple[Ints, Ints]:
    """By node, the bars that begin and the time in bars: in these slices, and in their part in the range."""
    in_slices, in_range = np.zeros((2, 2, len(profile.tree)), np.int64)
    for thread, first, last in slices.T.tolist():
        windows = ((in_slices, first, last), (in_range, max(first, within[0]), min(last, within[1])))
        for spans in profile.detail.spans(thread, (first, last)):
            for (begun, time), start, end in windows:
                began = (spans.start_us >= start) & (spans.start_us < end)
                begun += np.bincount(spans.node[began], minlength=len(begun))
                overlap = np.minimum(spans.end_us, end) - np.maximum(spans.start_us, start)
                time += sum_by(spans.node, overlap.clip(0), len(time))
    return in_slices, in_range


def _divided(cut: CallTree, in_slices: Ints, in_range: Ints) -> tuple[Counts, bool]:
    """The part of `cut` that lies in the range, and whether its calls are exact."""
    entries = cut.calls + cut.resumes
    is_listed = (in_slices[0] >= entries) & in_slices.any(axis=0)

    # If all of a node's calls are on the timeline and on one side of the cut, so are those below it.
    is_in = cut.at_or_below(is_listed & (in_range == in_slices).all(axis=0))
    is_out = cut.at_or_below(is_listed & (in_range.sum(axis=0) == 0))
    # A bar may be a resumption, which is no call.
    columns = {
        name: (in_range[0] - cut.counts[other]).clip(0, cut.counts[name])
        for name, other in ((CALLS, RESUMES), (RESUMES, CALLS))
    }
    # The timeline has real times, which hold probes and waits, so it gives only a share of the node's total.
    share = np.where(is_in, 1, in_range[1] / np.maximum(np.maximum(in_slices[1], cut.raw.total_us), 1))
    for name, form in ((SELF_US, cut), (RAW_SELF_US, cut.raw)):
        columns[name] = _own(cut, np.rint(share * form.total_us).astype(np.int64))
    counts = {name: np.where(is_in, column, columns.get(name, 0)) for name, column in cut.counts.items()}
    is_known = is_in | is_out | (entries == 0) | (is_listed & ((cut.resumes == 0) | (cut.calls == 0)))
    return Counts.of(**counts), bool(is_known.all())


def _own(tree: CallTree, total: Ints) -> Ints:
    return (total - sum_by(tree.parent + 1, total, len(tree) + 1)[1:]).clip(0)
