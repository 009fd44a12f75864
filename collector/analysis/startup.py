"""Where the time went before the app was ready. docs/report.md says when that is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collector.analysis.stretches import as_stretches, merged, outermost_calls
from collector.model.event_kinds import INTERACTION, event_kind
from collector.model.profile import Profile
from collector.model.timeline import Event
from collector.model.tree import Ints

DOWNLOAD, COMPILE, IMPORTS, CODE, OTHER = "download", "compile", "imports", "app code", "other"
# The app waits while the profiler prepares a module, which is no part of its own start.
_PROBING = "probing"

# A moment that several of these cover belongs to the first.
_PHASES = (COMPILE, IMPORTS, CODE, DOWNLOAD, _PROBING)
# What is loaded after this long with no loading is not part of the start.
_LONGEST_PAUSE_US = 10_000_000
# In all, not at a time, so that an animation's short rests end the start too.
_IDLE_US = 250_000
_SHORTEST_GAP_US = 10_000
_NEVER = 1 << 62


@dataclass(frozen=True)
class Load:
    """A download, a compilation or an import, as far as it lies in the start."""

    name: str
    thread: int
    start_us: int
    duration_us: int
    # Without the imports inside it.
    own_us: int
    bytes: int | None = None
    is_nested: bool = False


@dataclass(frozen=True)
class Gap:
    """A time in which nothing recorded happened, and what ended `after` and began `before` it, if any."""

    start_us: int
    duration_us: int
    after: str
    before: str


@dataclass(frozen=True)
class Startup:
    """Times are elapsed ones, so they hold the probes' cost. Each list has the longest first."""

    end_us: int
    # Adds up to `duration_us`; "other" is waiting, and work that is not recorded.
    phases_us: dict[str, int]
    # In which the app did nothing but wait for the profiler.
    probing_us: int
    ended_by: str
    downloads: list[Load]
    compiles: list[Load]
    imports: list[Load]
    gaps: list[Gap]

    @property
    def duration_us(self) -> int:
        return self.end_us - self.probing_us

    @property
    def packages(self) -> list[tuple[str, int]]:
        """The own time of imports, by top-level package."""
        sums: Counter[str] = Counter()
        for load in self.imports:
            sums[load.name.partition(".")[0]] += load.own_us
        return sums.most_common()


def has_startup(events: Sequence[Event]) -> bool:
    return any(event_kind(event.kind).startup_phase for event in events)


def startup_of(profile: Profile, calls: Ints | None = None) -> Startup | None:
    """None if no loading was recorded. `calls` is as for `split_startup`, and spares reading the timeline."""
    if not has_startup(profile.events):
        return None
    return split_startup(
        profile.events, outermost_calls(profile, range(len(profile.threads))) if calls is None else calls
    )


def split_startup(events: Sequence[Event], calls: Ints) -> Startup:
    """`calls` has the start and end of each outermost call, and `events` come by start time."""
    loads = [event for event in events if event_kind(event.kind).startup_phase and event.duration_us > 0]
    end_us, ended_by = _end(events, loads, calls)
    loads = [event for event in loads if event.start_us < end_us]
    of_phase = {
        phase: [event for event in loads if event_kind(event.kind).startup_phase == phase]
        for phase in _PHASES
    }
    phases: dict[str, int] = {}
    so_far = _ranges([])
    for phase in _PHASES:
        so_far = np.concatenate(
            [so_far, (calls if phase == CODE else _ranges(of_phase[phase])).clip(0, end_us)]
        )
        starts, ends = merged(so_far)
        phases[phase] = int((ends - starts).sum()) - sum(phases.values())
    ordered = {phase: phases[phase] for phase in (DOWNLOAD, COMPILE, IMPORTS, CODE)}
    return Startup(
        end_us,
        {**ordered, OTHER: end_us - sum(phases.values())},
        phases[_PROBING],
        ended_by,
        _loads(of_phase[DOWNLOAD], end_us, nest=False),
        _loads(of_phase[COMPILE], end_us, nest=False),
        _loads(of_phase[IMPORTS], end_us, nest=True),
        _gaps(so_far, loads, end_us),
    )


def _end(events: Sequence[Event], loads: Sequence[Event], calls: Ints) -> tuple[int, str]:
    starts, ends = merged(_ranges(loads))
    first_call = int(calls[:, 0].min()) if len(calls) else 0
    compiled = (event.end_us for event in loads if event_kind(event.kind).startup_phase == COMPILE)
    can_run = min(first_call, *compiled, _NEVER)

    def is_loaded(time: int) -> bool:
        return time >= can_run and np.searchsorted(starts, time) == np.searchsorted(ends, time, "right")

    # A click while the app is still loading is impatience, not use.
    used = next((e.start_us for e in events if e.kind == INTERACTION and is_loaded(e.start_us)), _NEVER)
    loaded, seen = (first_call if first_call < used else can_run), set()
    for event in loads:
        if event.start_us >= used or event.start_us > loaded + _LONGEST_PAUSE_US:
            break
        # Polling asks for one address again and again.
        key = (event.thread, event.kind, str(event.detail.get("url", event.name)))
        if key not in seen:
            loaded = max(loaded, event.end_us)
        seen.add(key)
    # The code that runs on from there, or that was running, belongs to the start too.
    starts, ends = merged(np.concatenate([calls[calls[:, 1] > loaded], [[0, loaded]]]))
    idle = np.cumsum(np.append(0, starts[1:] - ends[:-1]))
    end_us = int(ends[(idle <= _IDLE_US) & ((starts < used) | (starts == 0))].max())
    if end_us + _IDLE_US > used:
        return min(end_us, used), "The start ends before the first click or key press."
    return end_us, "The start ends where the app came to rest after its last download, compilation or import."


def _loads(events: Sequence[Event], end_us: int, *, nest: bool) -> list[Load]:
    durations = [min(event.end_us, end_us) - max(event.start_us, 0) for event in events]
    own, nested = durations.copy(), [False] * len(events)
    running: dict[int, list[int]] = {}
    for place, event in enumerate(events if nest else ()):
        stack = running.setdefault(event.thread, [])
        # By its middle, since the two ends of an import are rounded apart.
        while stack and events[stack[-1]].end_us < event.start_us + event.duration_us / 2:
            stack.pop()
        if stack:
            own[stack[-1]] -= durations[place]
            nested[place] = True
        stack.append(place)
    found = [
        Load(
            event.name,
            event.thread,
            max(event.start_us, 0),
            duration,
            max(own_us, 0),
            _size(event),
            is_nested,
        )
        for event, duration, own_us, is_nested in zip(events, durations, own, nested, strict=True)
    ]
    return sorted(found, key=lambda load: -load.duration_us)


def _size(event: Event) -> int | None:
    size = event.detail.get("bytes")
    return size if isinstance(size, int) else None


def _gaps(covered: Ints, loads: Sequence[Event], end_us: int) -> list[Gap]:
    starts, ends = merged(np.concatenate([covered, [[0, 0], [end_us, end_us]]]))
    labels = [(event, f"{event_kind(event.kind).startup_phase}".removesuffix("s")) for event in loads]
    ending = {event.end_us: f"{phase} {event.name}" for event, phase in labels}
    beginning = {event.start_us: f"{phase} {event.name}" for event, phase in reversed(labels)}
    gaps = [
        Gap(start, end - start, ending.get(start, "code" if start else ""), beginning.get(end, "code"))
        for start, end in zip(ends[:-1].tolist(), starts[1:].tolist(), strict=True)
        if end - start >= _SHORTEST_GAP_US
    ]
    return sorted(gaps, key=lambda gap: -gap.duration_us)


def _ranges(events: Sequence[Event]) -> Ints:
    return as_stretches((event.start_us, event.end_us) for event in events)
