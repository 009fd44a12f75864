"""Decodes and checks what a page sends. docs/wire-format.md is the reference."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from collector.model.costs import CallCost, Costs
from collector.model.counters import BASIC, Counts
from collector.model.tree import Ints

WIRE_VERSION = 1
MAX_MESSAGE_BYTES = 48 << 20
MAX_NAME_LENGTH = 8192
MAX_SOURCE_LENGTH = 4_000_000
MAX_DETAIL_LENGTH = 65_536
MAX_DEPTH = 65_535
MAX_FUNCTION_ID = 1 << 30
_MAX_LIST_ITEMS = 100_000
_MAX_COST_NS = 10**9
# Every number is exact in a double, and sums of them stay far from overflowing.
_MAX_NUMBER = 1 << 52

# u32 node, u32 end counted from the slice's start, u64 (duration << 16 | depth).
SPAN = np.dtype([("node", "<u4"), ("end", "<u4"), ("duration_and_depth", "<i8")])
DEPTH_BITS = 16


class WireError(Exception):
    """A message that no shim of this version sends. It ends its own connection only."""


class Fields:
    """Typed access to one message."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise WireError("a message is not a map")
        self._values = values

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def value(self, name: str) -> object:
        return self._values.get(name)

    def text(self, name: str, limit: int = MAX_NAME_LENGTH) -> str:
        return _checked_text(name, self._values.get(name), limit)

    def optional_text(self, name: str, limit: int = MAX_NAME_LENGTH) -> str | None:
        return self.text(name, limit) if name in self else None

    def texts(self, name: str) -> list[str]:
        return [_checked_text(name, item, MAX_MESSAGE_BYTES)[:MAX_NAME_LENGTH] for item in self._list(name)]

    def integers(self, name: str, high: int) -> list[int]:
        return [Fields({name: item}).integer(name, 0, high) for item in self._list(name)]

    def number(self, name: str, low: int = 0, high: int = _MAX_NUMBER) -> float:
        value = self._values.get(name)
        if not isinstance(value, int | float) or not low <= value <= high:
            raise WireError(f"{name} must be a number from {low} to {high}")
        return value

    def integer(self, name: str, low: int = 0, high: int = _MAX_NUMBER) -> int:
        return int(self.number(name, low, high))

    def time(self, name: str) -> int:
        return self.integer(name, -_MAX_NUMBER)

    def flag(self, name: str) -> bool:
        return self._values.get(name) is True

    def nested(self, name: str) -> Fields:
        return Fields(self._values.get(name))

    def nested_list(self, name: str) -> list[Fields]:
        return [Fields(item) for item in self._list(name)]

    def json_object(self, name: str) -> dict[str, Any]:
        try:
            value = json.loads(self.optional_text(name, MAX_DETAIL_LENGTH) or "{}", parse_constant=str)
        except (ValueError, RecursionError) as error:
            raise WireError(f"{name} is not JSON") from error
        return value if isinstance(value, dict) else {"value": value}

    def binary(self, name: str, limit: int) -> bytes:
        value = self._values.get(name)
        if not isinstance(value, bytes) or len(value) > limit:
            raise WireError(f"{name} must be binary, of at most {limit} bytes")
        return value

    def records(self, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
        value = self._values.get(name)
        if not isinstance(value, bytes) or len(value) % dtype.itemsize:
            raise WireError(f"{name} must be binary, in rows of {dtype.itemsize} bytes")
        return np.frombuffer(value, dtype)

    def table(self, name: str, kind: str, columns: int, low: int = 0) -> Ints:
        values = self.records(name, np.dtype((kind, columns)))
        if len(values) and not low <= values.min() <= values.max() <= _MAX_NUMBER:
            raise WireError(f"{name} holds a number out of range")
        return values.astype(np.int64)

    def _list(self, name: str) -> list[object]:
        value = self._values.get(name)
        if not isinstance(value, list):
            raise WireError(f"{name} must be a list")
        return value


def _checked_text(name: str, value: object, limit: int) -> str:
    if not isinstance(value, str) or len(value) > limit:
        raise WireError(f"{name} must be text of at most {limit} characters")
    return value


def decode(data: bytes) -> Fields:
    try:
        return Fields(
            msgpack.unpackb(data, unicode_errors="replace", max_array_len=_MAX_LIST_ITEMS, max_map_len=64)
        )
    except (ValueError, msgpack.UnpackException) as error:
        raise WireError(f"a message is not valid msgpack ({error or type(error).__name__})") from error


def encode(message: dict[str, Any]) -> bytes:
    return msgpack.packb(message)


@dataclass(frozen=True)
class Hello:
    recording: str
    thread: str
    name: str
    is_page: bool
    url: str
    browser: str
    time_origin_ms: float
    page_origin_ms: float
    shared_clock: bool
    saved: int

    @classmethod
    def read(cls, fields: Fields) -> Hello:
        if fields.text("type") != "hello":
            raise WireError("the first message must be hello")
        if (version := fields.integer("version")) != WIRE_VERSION:
            raise WireError(
                f"the shim speaks wire version {version} and this collector {WIRE_VERSION}. "
                "Load /shim.js from this collector, not a saved copy"
            )
        latest_ms = 10**13
        return cls(
            recording=fields.text("recording", 128),
            thread=fields.text("thread", 128),
            name=fields.text("name"),
            is_page=fields.flag("isPage"),
            url=fields.text("url", MAX_MESSAGE_BYTES)[:MAX_NAME_LENGTH],
            browser=fields.text("browser"),
            time_origin_ms=fields.number("timeOrigin", 0, latest_ms),
            page_origin_ms=fields.number("pageOrigin", 0, latest_ms),
            shared_clock=fields.flag("sharedClock"),
            saved=fields.integer("saved") if "saved" in fields else 0,
        )


def read_costs(fields: Fields) -> Costs:
    def nanoseconds(source: Fields, name: str) -> float:
        return round(source.number(name, 0, _MAX_COST_NS), 3)

    return Costs(
        own_us=fields.integer("ownUs"),
        clock_read_ns=nanoseconds(fields, "clockReadNs"),
        kinds={
            each.text("kind", 64): CallCost(
                nanoseconds(each, "callerNs"),
                nanoseconds(each, "calleeNs"),
                round(each.number("leastShare", 0, 1), 3),
            )
            for each in fields.nested_list("kinds")
        },
        modules={each.text("hash", 128): each.text("kind", 64) for each in fields.nested_list("modules")},
    )


@dataclass(frozen=True, eq=False)
class Slice:
    """In the sending thread's own numbering and time."""

    start: int
    end: int
    first_node: int
    nodes: Ints
    # The nodes that changed, and their running totals.
    changed: Ints
    counts: Counts
    first_span: int
    span_count: int
    spans: NDArray[Any]
    stack: Ints
    health: dict[str, int]
    merged: bool
    parked: bool

    @classmethod
    def read(cls, fields: Fields) -> Slice:
        health = fields.nested("health")
        start = fields.integer("start")
        names = fields.texts("counterNames") if "counterNames" in fields else BASIC
        counters = fields.table("counters", "<f8", 1 + len(names)).reshape(-1, 1 + len(names))
        result = cls(
            start=start,
            end=fields.integer("end", start),
            first_node=fields.integer("firstNode"),
            nodes=fields.table("nodes", "<i4", 2, low=-1),
            changed=counters[:, 0],
            counts=Counts(len(counters), dict(zip(names, counters[:, 1:].T, strict=True))),
            first_span=fields.integer("firstSpan"),
            span_count=fields.integer("spanCount"),
            spans=fields.records("spans", SPAN),
            stack=fields.table("stack", "<f8", 2),
            health={
                name: health.integer(name)
                for name in ("repaired", "tooDeep", "ticking", "stalled", "longestStall")
            },
            merged=fields.flag("merged"),
            parked=fields.flag("parked"),
        )
        result._check_references()
        return result

    def _check_references(self) -> None:
        node_count = self.first_node + len(self.nodes)
        if np.any(self.nodes[:, 0] >= np.arange(self.first_node, node_count)):
            raise WireError("a node comes before its parent")
        for ids in (self.changed, self.stack[:, 0], self.spans["node"]):
            if len(ids) and ids.max() >= node_count:
                raise WireError("a slice refers to a node that was never sent")
        if len(np.unique(self.changed)) < len(self.changed):
            raise WireError("a slice counts a node twice")
        if len(self.spans) not in (0, self.span_count) or self.spans["duration_and_depth"].min(initial=0) < 0:
            raise WireError("the spans do not match their count, or have a negative length")
        if len(self.stack) > MAX_DEPTH:
            raise WireError(f"a stack is deeper than {MAX_DEPTH}")
