"""Feeds damaged messages to the wire decoder: `python -m tests.capture.ingest.fuzz MINUTES`."""

import random
import struct
import sys
import tempfile
import time
from pathlib import Path

import msgpack

from collector.capture.ingest import wire
from collector.capture.ingest.recording import Recording
from collector.model.profile import ProfileInfo
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.registry import export_stream
from collector.present.report.json import report_data
from collector.store.reader import open_profile
from tests.support.wire import RUNTIME, function, hello, time_slice

SPAN = struct.pack("<IIq", 1, 50, 20 << 16 | 1)
CONVERSATION = [
    hello(),
    RUNTIME,
    {**function(1, "app.f"), "file": "app.py", "line": 1, "source": "k", "library": False},
    function(2, "app.g"),
    {"type": "module", "firstId": 3, "count": 3, "hash": "a" * 64},
    {"type": "attachment", "kind": "dotnet-methods", "text": "{}"},
    {"type": "source", "key": "k", "text": "def f(): pass"},
    {"type": "event", "kind": "section", "name": "s", "start": 0, "id": 1, "detail": '{"a": 1}'},
    {
        **time_slice([(-1, 1), (0, 2)], [(0, 1, 0, 5), (1, 1, 0, 20)], stack=[(0, 5)]),
        "spans": SPAN,
        "spanCount": 1,
    },
    {**time_slice([(1, 4)], [(0, 1, 0, 9), (2, 4, 1, 7)], first_node=2, start=100, end=200), "firstSpan": 1},
    {"type": "event", "kind": "section", "name": "s", "start": 0, "id": 1, "duration": 200},
    {"type": "filter-use", "matched": ["app"], "seen": ["app.f"]},
    {"type": "warning", "code": "c", "message": "m"},
    {"type": "dropped", "count": 2},
    {"type": "end", "time": 300},
]
ODD_VALUES = [None, True, -1, 0, 1, 2, 7, 2**31, 2**52, 2**63, -(2**52), 0.5, float("nan"), float("inf")]
ODD_VALUES += ["", "\0", "[]", "1e999", "x" * 9000, b"", b"\xff" * 16, [], [1], {}]


def damage_bytes(data, rng):
    changed = bytearray(data or b"\0")
    for _ in range(rng.randint(1, 3)):
        changed[rng.randrange(len(changed))] = rng.choice([0, 1, 2, 0x7F, 0x80, 0xFF, rng.randrange(256)])
    return bytes(changed)


def damaged_conversation(rng):
    messages = [dict(message) for message in CONVERSATION]
    for _ in range(rng.randint(1, 3)):
        message = rng.choice(messages)
        key = rng.choice(list(message))
        if rng.random() < 0.15:
            messages.insert(rng.randrange(1, len(messages)), messages[rng.randrange(len(messages))])
        elif isinstance(message[key], bytes):
            message[key] = damage_bytes(message[key], rng)
        else:
            message[key] = rng.choice(ODD_VALUES)
    encoded = [msgpack.packb({**message, "seq": seq}) for seq, message in enumerate(messages)]
    return [damage_bytes(data, rng) if rng.random() < 0.02 else data for data in encoded]


def check(seed, folder):
    """Whatever was accepted must give a profile that opens. True if all of it was."""
    first, *rest = damaged_conversation(random.Random(seed))
    path = folder / f"{seed}.wprof"
    recording, accepted = Recording(path, ProfileInfo("fuzz"), [], None), True
    try:
        stream = recording.join(wire.Hello.read(wire.decode(first)))
        for data in rest:
            recording.apply(stream, wire.decode(data))
    except wire.WireError:
        accepted = False
    if recording.runtimes:
        recording.commit("closed")
        profile = open_profile(path)
        report_data(profile, profile.tree, profile.tree)
        assert profile.tree.self_us.min(initial=0) >= 0
        list(export_stream(profile, "speedscope", ExportOptions()))
        path.unlink()
    return accepted


if __name__ == "__main__":
    end, seed = time.monotonic() + 60 * float(sys.argv[1]), 1000
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < end:
            seed += 1
            try:
                check(seed, Path(folder))
            except Exception as error:
                print(f"seed {seed}: {error!r}")
    print(f"{seed - 1000} conversations")
