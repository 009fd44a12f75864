"""The runs of each named section, and narrowing a profile to them."""

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from collector.errors import CollectorError, UsageError
from collector.model.event_kinds import event_kind
from collector.model.profile import Profile
from collector.model.timeline import Event, TimeRange
from collector.model.tree import CallTree

# A run of a section: its number from 1, by start time, or the longest.
Occurrence = int | Literal["slowest"]

_NAMES_LISTED = 20


@dataclass(frozen=True)
class SectionRuns:
    """Times are elapsed ones, so they hold waiting and the probes' cost."""

    name: str
    kind: str
    runs: int
    total_us: int
    median_us: int
    # By nearest rank, so it is the time of a real run: the worst, if there are fewer than 20.
    p95_us: int
    worst_us: int
    worst_occurrence: int
    worst_range: TimeRange


def runs_by_name(profile: Profile) -> dict[str, list[Event]]:
    by_name: dict[str, list[Event]] = {}
    for section in profile.sections:
        by_name.setdefault(section.name, []).append(section)
    return by_name


def section_runs(profile: Profile) -> list[SectionRuns]:
    """The section with the longest run comes first."""
    return sorted(map(summary_of, runs_by_name(profile).values()), key=lambda summary: -summary.worst_us)


def summary_of(runs: Sequence[Event]) -> SectionRuns:
    times = [run.duration_us for run in runs]
    place = times.index(max(times))
    worst = runs[place]
    return SectionRuns(
        worst.name,
        worst.kind,
        len(runs),
        sum(times),
        round(statistics.median(times)),
        sorted(times)[math.ceil(len(times) * 95 / 100) - 1],
        worst.duration_us,
        place + 1,
        (worst.start_us, worst.end_us),
    )


def parse_occurrence(text: str) -> Occurrence:
    if text == "slowest":
        return "slowest"
    if re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        return int(text)
    raise UsageError(f"Bad occurrence {text!r}. Give the number of a run, from 1, or `slowest`.")


def run_label(occurrence: Occurrence | None) -> str:
    """What follows a section's name in a heading."""
    if occurrence is None:
        return ""
    return ", its slowest run" if occurrence == "slowest" else f", run {occurrence}"


def section_tree(profile: Profile, name: str | None, occurrence: Occurrence | None = None) -> CallTree:
    """What ran in the sections or interactions of that name. `None` means the whole profile."""
    check_occurrence(name, occurrence)
    if name is None:
        return profile.tree
    return tree_of_runs(profile, _chosen_runs(profile, name, occurrence))


def tree_of_runs(profile: Profile, runs: Sequence[Event]) -> CallTree:
    tree = profile.detail.tree_during([(run.start_us, run.end_us) for run in runs])
    if not event_kind(runs[0].kind).is_steady or len(profile.threads) == 1:
        return tree
    # Other threads' slices are not cut at its edges, and are far longer than it is.
    is_own = np.isin(tree.thread, list({run.thread for run in runs}))
    return tree.with_counts(tree.counts.map(lambda column: column * is_own))


def chosen_ranges(
    profile: Profile, name: str | None, occurrence: Occurrence | None
) -> list[TimeRange] | None:
    """None means the whole profile."""
    return None if name is None else section_ranges(profile, name, occurrence)


def check_occurrence(name: str | None, occurrence: Occurrence | None) -> None:
    if occurrence not in (None, "slowest") and type(occurrence) is not int:
        raise UsageError(f"Bad occurrence {occurrence!r}. Give a whole number, from 1, or 'slowest'.")
    if name is None and occurrence is not None:
        raise UsageError("An occurrence is one run of a section, and none is named. Add --section NAME.")


def section_ranges(profile: Profile, name: str, occurrence: Occurrence | None = None) -> list[TimeRange]:
    return [(run.start_us, run.end_us) for run in _chosen_runs(profile, name, occurrence)]


def _chosen_runs(profile: Profile, name: str, occurrence: Occurrence | None) -> list[Event]:
    runs = [section for section in profile.sections if section.name == name]
    if not runs:
        raise CollectorError(f"The profile has no section named {name!r}. {_names_on_offer(profile)}")
    return runs if occurrence is None else [runs[run_number(runs, occurrence) - 1]]


def run_number(runs: Sequence[Event], occurrence: Occurrence) -> int:
    """From 1."""
    if occurrence == "slowest":
        return max(range(len(runs)), key=lambda place: runs[place].duration_us) + 1
    if not 1 <= occurrence <= len(runs):
        choice = "1" if len(runs) == 1 else f"1 to {len(runs):,}"
        raise CollectorError(
            f"Section {runs[0].name!r} has no occurrence {occurrence}. Give {choice}, or `slowest`."
        )
    return occurrence


def _names_on_offer(profile: Profile) -> str:
    if names := list(dict.fromkeys(repr(section.name) for section in profile.sections)):
        return f"It has: {', '.join(names[:_NAMES_LISTED])}."
    return "It has no sections; open one in the app with wasmscope.section()."
