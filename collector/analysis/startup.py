"""Where the time went before the app was ready."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.model.event_kinds import INTERACTION, event_kind
from collector.model.timeline import Event
from collector.model.tree import Ints

# A moment that several of these cover belongs to the first.
_PHASES = ("compile", "imports", "app code", "download")
_IDLE_US = 1_000_000


@dataclass(frozen=True)
class Startup:
    end_us: int
    # Adds up to `end_us`; "other" is waiting, and work that is not recorded.
    phases_us: dict[str, int]


def has_startup(events: Sequence[Event]) -> bool:
    return any(event_kind(event.kind).startup_phase for event in events)


def split_startup(events: Sequence[Event], calls: Ints) -> Startup:
    """`calls` has the start and end of each outermost call.

    Start-up lasts until the first interaction, or until nothing happens for a second after code has run.
    """
    covered = {
        phase: np.array(
            [
                (event.start_us, event.end_us)
                for event in events
                if event_kind(event.kind).startup_phase == phase
            ],
            np.int64,
        ).reshape(-1, 2)
        for phase in _PHASES
    }
    covered["app code"] = calls
    starts, ends = _merged(np.concatenate(list(covered.values())))
    first_call = int(calls[:, 0].min()) if len(calls) else 0
    rests = (np.append(starts[1:], np.inf) - ends >= _IDLE_US) & (ends >= first_call)
    interactions = (event.start_us for event in events if event.kind == INTERACTION)
    end_us = min(int(ends[rests][0]), *interactions, 1 << 62) if rests.any() else 0

    phases: dict[str, int] = {}
    so_far = np.zeros((0, 2), np.int64)
    for phase in _PHASES:
        so_far = np.concatenate([so_far, covered[phase].clip(0, end_us)])
        starts, ends = _merged(so_far)
        phases[phase] = int((ends - starts).sum()) - sum(phases.values())
    ordered = {phase: phases[phase] for phase in ("download", "compile", "imports", "app code")}
    return Startup(end_us, {**ordered, "other": end_us - sum(phases.values())})


def _merged(ranges: Ints) -> tuple[Ints, Ints]:
    """The starts and ends of the stretches that the ranges cover."""
    starts, ends = np.sort(ranges, axis=0).T
    gap = starts[1:] > ends[:-1]
    return np.append(starts[:1], starts[1:][gap]), np.append(ends[:-1][gap], ends[-1:])
