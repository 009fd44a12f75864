"""How long `collector list` takes on a store of 1,000 profiles, start-up included."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.figures import Figure
from collector.model.counters import Counts
from collector.model.profile import Function, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.store.folder import Store, new_profile_id
from collector.store.writer import ProfileWriter

PROFILES = 1_000
SERIES = 10
NODES = 200
REPEATS = 5


def fill_store(store: Store) -> None:
    chance, nodes = np.random.default_rng(0), np.arange(NODES)
    for number in range(PROFILES):
        profile_id = new_profile_id()
        writer = ProfileWriter(store.path_for(profile_id))
        for function in range(NODES):
            writer.set_function(function, Function(f"app.function{function}", "python", "app"))
        writer.add_nodes(0, (nodes - 1) // 2, nodes)
        calls, resumes, self_us = chance.integers(0, 2_000, (NODES, 3)).T
        writer.add_slice(0, 0, 1_000_000, nodes, Counts.of(calls=calls, resumes=resumes, self_us=self_us))
        writer.add_spans(Spans(0, *np.array([[0], [0], [0], [chance.integers(50_000, 90_000)]])))
        writer.add_event(Event(0, "memory", "main", 0, 0, {"bytes": 20 << 20}))
        writer.set_thread(0, Thread("main", "", 1_000_000))
        url, started = f"https://example.com/page{number % SERIES}", 1.7e9 + 600 * number
        writer.set_info(
            ProfileInfo(profile_id, url, "nightly", "0" * 40, "", started, 1_000_000, True, "finished")
        )
        writer.commit()


def seconds_to_list(store: Store, *options: str) -> float:
    command = [sys.executable, "-m", "collector", "list", "--store", str(store.folder), *options]
    start = time.perf_counter()
    listing = subprocess.run(command, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - start
    if listing.count(b"\n") < PROFILES:
        raise RuntimeError("The listing lacks profiles.")
    return seconds


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        fill_store(store)
        yield Figure("List 1,000 profiles that have no summary yet", seconds_to_list(store), "s")
        for output in ("text", "json"):
            seconds = median(seconds_to_list(store, "--format", output) for _ in range(REPEATS))
            yield Figure(f"List 1,000 profiles as {output}", seconds, "s", at_most=1)
