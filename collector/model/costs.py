"""What profiling cost a recorded thread, as its page measured it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class CallCost:
    """What the probes of one call add to the own time of its caller, and to its own."""

    caller_ns: float
    callee_ns: float
    # The least part of a function's raw time that is its own work.
    least_share: float = 0


@dataclass(frozen=True)
class Costs:
    # Naming, flushing, calibrating and the like. It is in no function's time, raw or corrected.
    own_us: int = 0
    clock_read_ns: float = 0
    # By kind of probe.
    kinds: Mapping[str, CallCost] = field(default_factory=dict)
    # The kind of probe in each wasm module, by its hash.
    modules: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Costs:
        stored = dict(stored)
        kinds = {
            kind: CallCost(
                float(cost["caller_ns"]), float(cost["callee_ns"]), float(cost.get("least_share", 0))
            )
            for kind, cost in dict(stored.get("kinds", {})).items()
        }
        own_us, clock_read_ns = int(stored.get("own_us", 0)), float(stored.get("clock_read_ns", 0))
        return cls(own_us, clock_read_ns, kinds, dict(stored.get("modules", {})))


@dataclass(frozen=True)
class Overhead:
    """What profiling added to all threads of a profile."""

    # The probes' cost, which is what the raw times hold and the corrected ones do not.
    probes_us: int
    own_us: int
    # Calls whose kind of probe was not measured, so that their cost is still in the times.
    unmeasured_calls: int = 0

    @property
    def total_us(self) -> int:
        return self.probes_us + self.own_us
