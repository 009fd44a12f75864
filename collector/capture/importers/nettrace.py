"""The samples in a `.nettrace`, as .NET's EventPipe and `dotnet-trace collect` write it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import IO

import numpy as np

from collector.capture.importers.importer import Importer, UnusableError
from collector.capture.importers.nettrace_format import MAGIC, Cursor, Trace, TraceEvent
from collector.capture.importers.sampled_profile import (
    MAX_SAMPLES,
    MAX_THREADS,
    SampledThread,
    Stacks,
    check_count,
    write_sampled,
)
from collector.model import notices
from collector.model.profile import DOTNET, SAMPLED, Function
from collector.model.tree import NO_PARENT, Ints
from collector.runtimes.registry import runtime_of

_RUNTIME, _RUNDOWN = "Microsoft-Windows-DotNETRuntime", "Microsoft-Windows-DotNETRuntimeRundown"
_SAMPLE = ("Microsoft-DotNETCore-SampleProfiler", 0)
# As each is loaded or unloaded, and for all that are loaded as the trace begins or ends.
_METHODS = {(_RUNTIME, 143), (_RUNTIME, 144), (_RUNDOWN, 143), (_RUNDOWN, 144)}
_MODULES = {(_RUNTIME, 152), (_RUNTIME, 153), (_RUNDOWN, 153), (_RUNDOWN, 154)}
_OUTSIDE_MANAGED_CODE = b"\x01\0\0\0"

_UNKNOWN = Function("(unknown code)", DOTNET, library=True, probe=SAMPLED)
_WAITS = re.compile(r"^(System\.Threading\.|Interop\.Sys\.).*(Wait|Sleep|Join|Monitor\.\w*Enter)[^.]*$")
_TYPE_ARGUMENTS = re.compile(r"`\d+|\[.*\]")
_BEFORE_TYPE = re.compile(r"\b(?:value class|class) |\b(?:\w+\.)+")
# A thread with no managed frame is not sampled, so a gap of this many usual ones is no sample's time.
_LONGEST_GAP = 50
_USUAL_GAP_US = 1000
_LONGEST_TRACE_US = 30 * 24 * 3600 * 10**6
_MAX_NAME = 2000
_NOTABLE_UNKNOWN = 0.01


@dataclass(frozen=True)
class _Method:
    size: int
    module: int
    name: str
    parameters: str


class _Code:
    """Which method each address is in."""

    def __init__(self) -> None:
        self._methods: dict[int, _Method] = {}
        self._modules: dict[int, str] = {}
        self._functions: dict[int, Function] = {}

    def add(self, event: TraceEvent) -> None:
        fields = Cursor(event.payload)
        if event.kind in _MODULES:
            (module,) = fields.unpack("<Q16x")
            self._modules[module] = PureWindowsPath(fields.text()[-_MAX_NAME:]).stem
            return
        module, start, size = fields.unpack("<8xQQI8x")
        owner, name, signature = (fields.text()[:_MAX_NAME] for _ in range(3))
        owner = _TYPE_ARGUMENTS.sub("", owner).replace("+", ".")
        parameters = _BEFORE_TYPE.sub("", signature[signature.find("(") :])
        self._methods[start] = _Method(size, module, f"{owner}.{name}".lstrip("."), parameters)

    def function_at(self, address: int) -> Function:
        """Once all have been added. A return address can lie just past its method."""
        place = bisect_right(self._starts, address) - 1
        if place < 0 or address > (start := self._starts[place]) + self._methods[start].size:
            return _UNKNOWN
        if start not in self._functions:
            method = self._methods[start]
            name = method.name + method.parameters * (self._overloads[method.name] > 1)
            function = Function(name, DOTNET, self._modules.get(method.module, ""), probe=SAMPLED)
            self._functions[start] = replace(function, library=runtime_of(function).is_library(function))
        return self._functions[start]

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self._methods)

    @cached_property
    def _overloads(self) -> Counter[str]:
        return Counter(name for name, _ in {(each.name, each.parameters) for each in self._methods.values()})


def _write(file: IO[bytes], path: Path) -> None:
    trace, code = Trace(file.read()), _Code()
    seen, rows = _read_samples(trace, code)
    stacks, stack_of, is_unknown = Stacks(), list[int](), list[bool]()
    for addresses, is_outside in seen:
        frames = _functions(addresses, trace.pointer_bytes, code)
        is_waiting = is_outside and bool(frames) and _WAITS.match(frames[0].name.partition("(")[0])
        stack = NO_PARENT
        for function in () if is_waiting else reversed(frames):
            stack = stacks.below(stack, function)
        stack_of.append(stack)
        is_unknown.append(frames[:1] == [_UNKNOWN])
    threads = [_thread(key, row, np.array(stack_of, np.int64)) for key, row in rows.items()]
    warnings = [notices.trace_lost_events(count=trace.lost_events)] * bool(trace.lost_events)
    sampled = np.concatenate([row[:, 1] for row in rows.values()])
    if (share := float(np.array(is_unknown)[sampled].mean())) >= _NOTABLE_UNKNOWN:
        warnings.append(notices.trace_lacks_names(share=share))
    write_sampled(path, stacks, threads, trace.started_at, warnings)


def _read_samples(trace: Trace, code: _Code) -> tuple[list[tuple[bytes, bool]], dict[int, Ints]]:
    """Each distinct stack, and whether it was outside managed code; by thread, rows of time and stack."""
    seen: dict[tuple[bytes, bool], int] = {}
    rows: dict[int, array[int]] = defaultdict(lambda: array("q"))
    count = 0
    for event in trace.events({_SAMPLE, *_METHODS, *_MODULES}):
        if event.kind != _SAMPLE:
            code.add(event)
            continue
        time_us = event.time * 10**6 // trace.ticks_per_second
        if abs(time_us) > _LONGEST_TRACE_US:
            raise ValueError("its times are out of range")
        stack = seen.setdefault((event.stack, event.payload == _OUTSIDE_MANAGED_CODE), len(seen))
        rows[event.thread].extend((max(time_us, 0), stack))
        check_count(count := count + 1, MAX_SAMPLES, "samples")
        check_count(len(rows), MAX_THREADS, "threads")
    if not rows:
        raise UnusableError(f"holds no samples. Record it again with the provider {_SAMPLE[0]}.")
    return list(seen), {key: np.array(row, np.int64).reshape(-1, 2) for key, row in rows.items()}


def _functions(addresses: bytes, pointer_bytes: int, code: _Code) -> list[Function]:
    """Innermost first. Unknown frames that follow each other are one."""
    if len(addresses) % pointer_bytes:
        raise ValueError("a stack is damaged")
    found: list[Function] = []
    for address in np.frombuffer(addresses, f"<u{pointer_bytes}").tolist():
        function = code.function_at(address)
        if function is not _UNKNOWN or found[-1:] != [_UNKNOWN]:
            found.append(function)
    return found


def _thread(key: int, rows: Ints, stack_of: Ints) -> SampledThread:
    """A sample lasts until the next."""
    start_us, seen = rows[np.argsort(rows[:, 0], kind="stable")].T
    gaps = np.diff(start_us)
    usual = max(int(np.median(gaps)), 1) if len(gaps) else _USUAL_GAP_US
    lengths = np.append(np.where(gaps > _LONGEST_GAP * usual, usual, gaps), usual)
    return SampledThread(f"thread {key}", stack_of[seen], start_us, start_us + lengths)


IMPORTER = Importer(
    "a .NET trace (.nettrace)", lambda head: head.startswith(MAGIC), _write, max_megabytes=256
)
