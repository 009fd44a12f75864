"""Estimates how much of the recorded time is the profiler's own."""

import numpy as np

from collector.model.profile import DOTNET, PYTHON, Profile

# Nanoseconds per call with the shared clock, as `make bench` gives them on a fast host. Machines differ.
_PROBE_NS = {PYTHON: 120, DOTNET: 60}
_WASM_PROBE_NS = 20
_TWO_CLOCK_READS_NS = 300


def probe_cost_us(profile: Profile) -> int:
    """A rough figure, never more than the time that was recorded."""
    clock_ns = 0 if profile.info.clock == "shared" else _TWO_CLOCK_READS_NS
    costs = np.array([_PROBE_NS.get(function.runtime, _WASM_PROBE_NS) for function in profile.functions])
    tree = profile.tree
    total_ns = ((tree.calls + tree.resumes) * (costs[tree.function] + clock_ns)).sum()
    return min(int(total_ns / 1000), int(tree.self_us.sum()))
