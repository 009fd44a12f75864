"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collections.abc import Iterator

from collector.model import notices
from collector.model.profile import Notice, Profile
from collector.present.notices import all_notices


def trust_notices(profile: Profile) -> list[Notice]:
    return [*all_notices(profile), *_clock(profile), times_notice(profile)]


def _clock(profile: Profile) -> Iterator[Notice]:
    if profile.info.clock != "shared":
        yield notices.coarse_clock(step_us=profile.info.clock_step_us)


def times_notice(profile: Profile) -> Notice:
    """What profiling added, and whether the times still hold it."""
    if profile.overhead is None:
        return notices.uncorrected()
    return notices.probe_cost(
        probes_us=profile.overhead.probes_us,
        own_us=profile.overhead.own_us,
        app_us=int(profile.tree.self_us.sum()),
        passes=profile.info.options.get("passes", 1),
    )
