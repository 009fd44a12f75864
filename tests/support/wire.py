"""Speaks the wire format as docs/wire-format.md gives it, without the shim."""

import struct
from contextlib import contextmanager

import msgpack
from websockets.sync.client import connect

HEALTH = dict.fromkeys(["repaired", "tooDeep", "ticking", "stalled", "longestStall"], 0)
RUNTIME = {"type": "runtime", "name": "python", "clockStep": 5}


def hello(**changes):
    return {
        "type": "hello",
        "version": 1,
        "recording": "secret",
        "thread": "one",
        "name": "main",
        "isPage": True,
        "url": "http://localhost/",
        "browser": "test",
        "timeOrigin": 1.7e12,
        "pageOrigin": 1.7e12,
        "sharedClock": False,
        **changes,
    }


def function(number, name):
    return {"type": "function", "id": number, "name": name, "runtime": "python", "module": "app"}


def packed(code, rows):
    return b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)


def time_slice(nodes=(), counters=(), *, first_node=0, start=0, end=100, stack=()):
    return {
        "type": "slice",
        "start": start,
        "end": end,
        "firstNode": first_node,
        "nodes": packed("i", nodes),
        "counters": packed("d", counters),
        "firstSpan": 0,
        "spanCount": 0,
        "spans": b"",
        "stack": packed("d", stack),
        "health": HEALTH,
    }


class Client:
    def __init__(self, socket):
        self.socket, self.seq = socket, 0

    def send(self, *messages):
        for message in messages:
            self.seq += message["type"] != "hello"
            self.socket.send(msgpack.packb({**message, "seq": self.seq}))

    def reply(self, *types):
        while (message := msgpack.unpackb(self.socket.recv(60)))["type"] not in types:
            pass
        return message

    def greet(self, **changes):
        self.send(hello(**changes))
        return self.reply("welcome", "refused")


@contextmanager
def client(served, prefix="/page", **options):
    with connect(f"ws://127.0.0.1:{served.port}{prefix}/socket", proxy=None, **options) as socket:
        yield Client(socket)
