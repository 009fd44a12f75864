"""Feeds damaged files to the importers: `python -m tests.capture.importers.fuzz MINUTES`.

Each must give a profile that can be reported, or raise a UsageError, promptly.
"""

import io
import json
import lzma
import random
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from collector.capture.importers.registry import import_profile
from collector.errors import UsageError
from collector.present.report.request import Request
from collector.present.report.views import report_document
from collector.store.reader import open_profile
from tests.capture.importers.producers import SAVED_TRACE
from tests.capture.importers.written import cpu_profile, small_trace

HANG_CPU_SECONDS = 5
AWKWARD_BYTES = [b"\0", b"\x01", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, b"\xff" * 8, b"\x80" * 12, bytes(8)]
AWKWARD_VALUES = [None, True, -1, 0, 1, 2, 1e308, float("nan"), 10**40, "", "\ud800", "1", [], [1], [[]], {}]


@cache
def traces():
    return [small_trace(), small_trace(pointer_bytes=4), lzma.decompress(SAVED_TRACE.read_bytes())]


def damaged_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice([chance.choice(AWKWARD_BYTES), chance.randbytes(1)])
        # Mostly overwritten, which keeps the sizes right, so that the damage reaches the inner readers.
        data[at : at + chance.choice([len(piece)] * 12 + [0, len(data)])] = piece
    return bytes(data)


def damaged_json(document, chance):
    parent, key = None, None
    while isinstance(value := document if parent is None else parent[key], dict | list) and value:
        parent, key = value, chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.15:
            break
    if chance.random() < 0.2:
        del parent[key]
    else:
        parent[key] = chance.choice(AWKWARD_VALUES)
    return json.dumps(document).encode()


def damaged(seed):
    chance = random.Random(seed)
    if seed % 2:
        return damaged_bytes(chance.choices(traces(), [10, 10, 1])[0], chance)
    return (
        damaged_json(cpu_profile(), chance)
        if seed % 8
        else damaged_bytes(json.dumps(cpu_profile()).encode(), chance)
    )


def exercise(data, path):
    """Whether the input was accepted."""
    try:
        import_profile(io.BytesIO(data), "damaged", path)
    except UsageError as error:
        assert str(error).startswith("damaged ") and not path.exists()
        return False
    functions = report_document(Request.of(open_profile(path)))["functions"]
    assert all(function["sampled"] and function["self_ms"] >= 0 for function in functions)
    path.unlink()
    return True


if __name__ == "__main__":
    end, first, outcomes = time.monotonic() + 60 * float(sys.argv[1]), random.randrange(1 << 40), []
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < end:
            seed, began = first + len(outcomes), time.process_time()
            try:
                outcomes.append(exercise(damaged(seed), Path(folder, "out.wprof")))
                assert time.process_time() - began < HANG_CPU_SECONDS, "it was slow"
            except Exception as error:
                error.add_note(f"The seed was {seed}.")
                raise
    print(f"{len(outcomes):,} inputs, of which {sum(outcomes):,} were accepted")
