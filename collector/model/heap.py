"""What is still live, from what was allocated and what was freed."""

import numpy as np

from collector.model.counters import (
    ALLOCATED_BYTES,
    FREED_BYTES,
    FREED_PROXIES,
    GROWN_BYTES,
    LIVE_BYTES,
    LIVE_PROXIES,
    PROXIES,
    Counts,
)

# This field is true in a warning that the freeing of some blocks cannot be seen.
LIVE_UNKNOWN = "liveUnknown"

_LIVE = {LIVE_BYTES: (ALLOCATED_BYTES, FREED_BYTES), LIVE_PROXIES: (PROXIES, FREED_PROXIES)}
# A profile in which the second is 0 everywhere does without the first.
_ONLY_WITH = {GROWN_BYTES: GROWN_BYTES, PROXIES: PROXIES, LIVE_PROXIES: PROXIES}


def with_live(counts: Counts, whole: Counts, *, is_live_unknown: bool) -> Counts:
    """`counts` are of a stretch of the profile, or all of it. Both are as they were stored.

    What a node has live in a stretch is what it added then, but no more than it holds at the profile's end.
    """
    live = {
        name: np.clip(counts[made] - counts[freed], 0, np.maximum(whole[made] - whole[freed], 0))
        for name, (made, freed) in _LIVE.items()
        if made in counts and freed in counts
    }
    unused = [name for name, needed in _ONLY_WITH.items() if not np.any(whole.get(needed, 0))]
    # A block whose freeing cannot be seen is recorded as freed at once. If all are, nothing is known.
    if LIVE_BYTES in live and is_live_unknown and np.array_equal(whole[ALLOCATED_BYTES], whole[FREED_BYTES]):
        unused.append(LIVE_BYTES)
    return counts.replaced(**live).without(FREED_BYTES, FREED_PROXIES, *unused)
