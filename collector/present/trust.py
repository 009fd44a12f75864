"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collections.abc import Iterator

from collector.analysis.metrics import LIVE, Metric
from collector.model import notices
from collector.model.profile import SAMPLED, Notice, Profile
from collector.model.samples import sampled_nodes
from collector.present.notices import all_notices

ESTIMATES = "Bytes marked ~ are estimated from samples."


def trust_notices(profile: Profile) -> list[Notice]:
    return [*all_notices(profile), *_clock(profile), *reading_notices(profile)]


def reading_notices(profile: Profile) -> list[Notice]:
    """How its times came about."""
    if profile.info.clock == SAMPLED:
        return [notices.sampled(is_all=True)]
    has_samples = sampled_nodes(profile.tree, profile.functions).any()
    return [times_notice(profile), *[notices.sampled(is_all=False)] * bool(has_samples)]


def _clock(profile: Profile) -> Iterator[Notice]:
    if profile.info.clock not in ("shared", SAMPLED):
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


def memory_note(metric: Metric, *, is_narrowed: bool) -> str:
    """How to read a view by a metric of memory."""
    if metric != LIVE:
        return f"Allocated bytes include those that were freed again. {ESTIMATES}"
    meaning = (
        "what was added in this part, up to what the same code still holds at the end"
        if is_narrowed
        else "those not yet freed at the end of the recording"
    )
    return f"Live bytes are {meaning}. {ESTIMATES}"
