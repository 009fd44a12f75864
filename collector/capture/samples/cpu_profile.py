"""V8's CPU profile: the `Profiler.Profile` of the DevTools protocol, and the content of a `.cpuprofile`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from collector.model.tree import NO_PARENT, Ints

IDLE, PROGRAM, GARBAGE_COLLECTOR = "(idle)", "(program)", "(garbage collector)"
MAX_NODES = 1_000_000
_MAX_TEXT = 8192
_MAX_TIME_US = 1 << 52
_LONGEST_PROFILE_US = 30 * 24 * 3600 * 10**6
_WASM_URL = re.compile(r"^wasm://|\.wasm($|[?#])")
_WASM_INDEX = re.compile(r"(?:wasm-function\[|\$func)(\d{1,9})\]?")
_WRAPPERS = ("js-to-wasm", "wasm-to-js")


@dataclass(frozen=True)
class Frame:
    name: str
    url: str
    script: str
    # From 0, where the function's parameters begin. -1 if unknown.
    line: int
    column: int

    @property
    def is_native(self) -> bool:
        """One of the engine's or the browser's own functions."""
        return not self.url and self.line < 0

    @cached_property
    def is_wrapper(self) -> bool:
        """What the engine puts between JavaScript and wasm."""
        return self.name.startswith(_WRAPPERS)

    @cached_property
    def wasm_index(self) -> int | None:
        """Known only of a function that has no name."""
        return int(found[1]) if (found := _WASM_INDEX.fullmatch(self.name)) else None


@dataclass(frozen=True, eq=False)
class CpuProfile:
    """A stack is the number of its innermost frame. Stack 0 is the empty one, and a parent comes first."""

    frames: list[Frame]
    parent: list[int]
    # For each sample, in order of time.
    stack: Ints
    time_us: Ints
    start_us: int
    end_us: int

    @classmethod
    def read(cls, document: Any) -> CpuProfile:
        """From parsed JSON. Raises ValueError, with the cause."""
        try:
            return cls._read(document)
        except KeyError as error:
            raise ValueError(f"it lacks {error}") from error
        except (TypeError, AttributeError, OverflowError) as error:
            raise ValueError("a value is of the wrong kind") from error

    @classmethod
    def _read(cls, document: Any) -> CpuProfile:
        frames, parent, number_of = _read_nodes(document["nodes"])
        start_us, end_us = (int(document[key]) for key in ("startTime", "endTime"))
        samples, steps = document["samples"], np.array(document["timeDeltas"], np.float64)
        if steps.shape != (len(samples),):
            raise ValueError("its samples and their times differ in number")
        is_sane = abs(start_us) < _MAX_TIME_US and 0 <= end_us - start_us < _LONGEST_PROFILE_US
        if not (is_sane and np.all(np.abs(steps) < _LONGEST_PROFILE_US)):
            raise ValueError("its times are out of range")
        if not number_of.keys() >= set(samples):
            raise ValueError("a sample refers to a node that it does not hold")
        stack = np.array([number_of[sample] for sample in samples], np.int64)
        # V8 has two sources of samples, so a step can go back.
        time_us = start_us + np.cumsum(steps).clip(0, end_us - start_us).astype(np.int64)
        order = np.argsort(time_us, kind="stable")
        return cls(frames, parent, stack[order], time_us[order], start_us, end_us)

    def is_wasm(self, frame: Frame) -> bool:
        return frame.is_wrapper or frame.wasm_index is not None or frame.url in self._wasm_urls

    def is_state(self, stack: int, name: str) -> bool:
        """Whether it is IDLE, PROGRAM or GARBAGE_COLLECTOR."""
        return self.frames[stack].name == name and self.frames[stack].is_native

    @cached_property
    def interrupted(self) -> Ints:
        """As `stack`. But a garbage collection has no callers, so it gets the stack that it interrupted."""
        seen = np.unique(self.stack).tolist()
        is_gc, is_idle = (
            np.isin(np.arange(len(self.frames)), [stack for stack in seen if self.is_state(stack, name)])
            for name in (GARBAGE_COLLECTOR, IDLE)
        )
        before = self.stack[np.maximum.accumulate(np.arange(len(self.stack)) * ~is_gc[self.stack])]
        return np.where(is_idle[before], self.stack, before)

    @cached_property
    def _wasm_urls(self) -> set[str]:
        return {
            frame.url
            for frame in {id(frame): frame for frame in self.frames}.values()
            if frame.url and (_WASM_URL.search(frame.url) or frame.is_wrapper or frame.wasm_index is not None)
        }


def _read_nodes(nodes: list[Any]) -> tuple[list[Frame], list[int], dict[object, int]]:
    if not 0 < len(nodes) <= MAX_NODES:
        raise ValueError(f"it has {len(nodes):,} call paths, and must have from 1 to {MAX_NODES:,}")
    by_id = {node["id"]: node for node in nodes}
    children = {key: list(node.get("children", ())) for key, node in by_id.items()}
    # Traces name each node's parent instead.
    for key, node in by_id.items():
        if node.get("parent") in children and "children" not in by_id[node["parent"]]:
            children[node["parent"]].append(key)
    order, parent, number_of = [nodes[0]["id"]], [NO_PARENT], {nodes[0]["id"]: 0}
    for key in order:
        for child in children[key]:
            if child in number_of or child not in by_id:
                raise ValueError("its nodes do not form a tree")
            number_of[child] = len(order)
            order.append(child)
            parent.append(number_of[key])
    # Few are distinct, and each is read once.
    frames: dict[tuple[object, ...], Frame] = {}
    described = (by_id[key]["callFrame"] for key in order)
    listed = [
        frames.get(same := tuple(each.items())) or frames.setdefault(same, _read_frame(each))
        for each in described
    ]
    return listed, parent, number_of


def _read_frame(frame: Any) -> Frame:
    name, url, script = (
        str(frame.get(key, ""))[:_MAX_TEXT].encode(errors="replace").decode()
        for key in ("functionName", "url", "scriptId")
    )
    line, column = (min(max(int(frame.get(key, -1)), -1), 1 << 30) for key in ("lineNumber", "columnNumber"))
    return Frame(name, url, script, line, column)
