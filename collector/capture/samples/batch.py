"""About a second of one thread's samples, with each stack reduced to what the tree needs."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from collector.capture.ingest.wire import Fields, Hello, WireError
from collector.capture.samples.cpu_profile import IDLE, CpuProfile, Frame
from collector.capture.samples.scripts import ScriptNames
from collector.model.profile import Function
from collector.model.tree import Ints

Path = tuple[Function, ...]

# V8 keeps only the innermost frames of a deeper stack.
_DEEPEST = 255
# `Session.ownWork` of the shim. A minifier leaves the names of methods alone.
_OWN_WORK = "ownWork"
_OWN_URLS = ("__wasmscope__", "/wasmscope.js")


class Stack(NamedTuple):
    # The app's JavaScript above the first wasm frame, and below the last, outermost first.
    callers: Path = ()
    callees: Path = ()
    wasm: tuple[Frame, ...] = ()
    # JavaScript that lies between two wasm frames is left out, and so is the shim's.
    is_in_shim: bool = False
    # The shim is at work for itself, or nothing runs.
    is_void: bool = False
    # Its outermost frames are there.
    is_whole: bool = True
    depth: int = 0

    @property
    def tells_callers(self) -> bool:
        """Of the wasm that was running. The engine gives some samples no stack at all."""
        return self.is_whole and bool(self.wasm)


_EMPTY, _VOID = Stack(), Stack(is_void=True)
# The Self-Profiling API does not tell an idle page from one that collects garbage. Known by its identity.
MAYBE_IDLE = Stack(is_whole=False)
_NO_STACK = "(no stack)"


@dataclass(frozen=True, eq=False)
class Delivery:
    """A `Profiler.consoleProfileFinished` event of a profile that the shim began."""

    hello: Hello
    # The thread's own clock, just before the profile began.
    began_us: int
    shim_script: str
    profile: CpuProfile

    @classmethod
    def read(cls, event: object) -> Delivery:
        """`event` may be JSON text."""
        try:
            values = json.loads(event) if isinstance(event, str | bytes) else event
            fields = Fields(values)
            title = Fields(json.loads(fields.text("title", 1 << 20)))
            hello, shim = Hello.read(title.nested("wasmscope")), fields.nested("location").text("scriptId")
            return cls(hello, title.time("began"), shim, CpuProfile.read(fields.value("profile")))
        except (ValueError, RecursionError) as error:
            raise WireError(f"the samples cannot be read ({error})") from error


@dataclass(frozen=True, eq=False)
class Batch:
    hello: Hello
    # What to take from a time here to get the thread's own. Too large if the thread was interrupted.
    clock_lead_us: int
    start_us: int
    time_us: Ints
    stack: Ints
    stacks: list[Stack]

    @classmethod
    def of(cls, delivery: Delivery, names: ScriptNames, *, builtins: bool) -> Batch:
        profile = delivery.profile
        page_url = delivery.hello.url if delivery.hello.is_page else ""
        stacks = [_VOID]
        # An interpreter's start has tens of thousands of stacks a second, nearly all of them within wasm.
        for number, frame in enumerate(profile.frames[1:], 1):
            above = stacks[parent] if (parent := profile.parent[number]) else _EMPTY
            callers, callees, wasm, is_in_shim, is_void, is_whole, depth = above
            if is_void or depth >= _DEEPEST:
                stacks.append(above)
                continue
            if not depth and profile.is_state(number, _NO_STACK):
                stacks.append(MAYBE_IDLE)
                continue
            if profile.is_wasm(frame):
                wasm, callees = (*wasm, frame), ()
                # A sample that catches a wasm function as it begins loses its callers.
                is_whole &= depth > 0 or frame.is_wrapper
            elif profile.is_state(number, IDLE):
                is_void = True
            elif frame.script == delivery.shim_script or any(part in frame.url for part in _OWN_URLS):
                is_in_shim, is_void = True, frame.name == _OWN_WORK
            elif is_in_shim and _is_shims_use_of_node(frame, profile.frames[parent]):
                pass
            # Code with no URL is a driver's, or made by `eval`. It counts as its caller's.
            elif frame.url or (builtins and frame.is_native and _is_in_app(above)):
                function, is_in_shim = names.function(frame, page_url), False
                callers, callees = (callers, (*callees, function)) if wasm else ((*callers, function), ())
            is_whole &= depth + 1 < _DEEPEST
            stacks.append(Stack(callers, callees, wasm, is_in_shim, is_void, is_whole, depth + 1))
        seen, stack = np.unique(profile.interrupted, return_inverse=True)
        lead_us = profile.start_us - delivery.began_us
        return cls(
            delivery.hello,
            lead_us,
            profile.start_us,
            profile.time_us,
            stack,
            [stacks[number] for number in seen.tolist()],
        )


def _is_shims_use_of_node(frame: Frame, caller: Frame) -> bool:
    """Node's timers and clock are JavaScript. What a proxy of the shim's calls, the app has called."""
    return frame.url.startswith("node:") and caller.name != "apply"


def _is_in_app(stack: Stack) -> bool:
    return not stack.is_in_shim and bool(stack.callees if stack.wasm else stack.callers)
