"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collections.abc import Iterator

from collector.base.units import format_duration
from collector.model.profile import Notice, Profile
from collector.present.notices import all_notices
from collector.present.probe_cost import probe_cost_us

_NOTABLE_COST_SHARE = 0.1


def trust_notices(profile: Profile) -> list[Notice]:
    return [*all_notices(profile), *_clock(profile), *_probe_cost(profile)]


def _clock(profile: Profile) -> Iterator[Notice]:
    if profile.info.clock != "shared":
        step = profile.info.clock_step_us
        steps = f", which moves in steps of {format_duration(step)}" if step else ""
        yield Notice(
            "coarse-clock",
            f"The page had no shared memory, so each call read the browser's clock{steps}. For a cheaper "
            "clock, open the app through `collector serve APP` or `collector record`, with isolation on.",
        )


def _probe_cost(profile: Profile) -> Iterator[Notice]:
    cost_us, busy_us = probe_cost_us(profile), int(profile.tree.self_us.sum())
    if cost_us:
        share = cost_us / busy_us
        text = f"Probing added roughly {format_duration(cost_us)}, {share:.0%} of the time in functions."
        if share >= _NOTABLE_COST_SHARE:
            text += (
                " Tiny functions look slower than they are. To leave them out, record again with "
                f"`--mute-hot {profile.info.id}` or a narrower `--include`."
            )
        yield Notice("probe-cost", text)
