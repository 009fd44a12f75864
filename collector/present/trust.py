"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collections.abc import Iterator

from collector.model import notices
from collector.model.profile import Notice, Profile
from collector.present.notices import all_notices
from collector.present.probe_cost import probe_cost_us


def trust_notices(profile: Profile) -> list[Notice]:
    return [*all_notices(profile), *_clock(profile), *_probe_cost(profile)]


def _clock(profile: Profile) -> Iterator[Notice]:
    if profile.info.clock != "shared":
        yield notices.coarse_clock(step_us=profile.info.clock_step_us)


def _probe_cost(profile: Profile) -> Iterator[Notice]:
    cost_us, busy_us = probe_cost_us(profile), int(profile.tree.self_us.sum())
    if cost_us:
        yield notices.probe_cost(cost_us=cost_us, share=cost_us / busy_us, profile_id=profile.info.id)
