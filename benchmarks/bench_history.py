"""How long `collector list` takes on a store of 1,000 profiles, start-up included."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.checks import check, check_equal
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
MEMORY_BYTES = 20 << 20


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
        writer.add_event(Event(0, "memory", "main", 0, 0, {"bytes": MEMORY_BYTES}))
        writer.set_thread(0, Thread("main", "", 1_000_000))
        url, started = f"https://example.com/page{number % SERIES}", 1.7e9 + 600 * number
        writer.set_info(
            ProfileInfo(profile_id, url, "nightly", "0" * 40, "", started, 1_000_000, True, "finished")
        )
        writer.commit()


def seconds_to_list(store: Store, output: str) -> float:
    command = [sys.executable, "-m", "collector", "list", "--store", str(store.folder), "--format", output]
    start = time.perf_counter()
    listing = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    seconds = time.perf_counter() - start
    # A profile counts only if it is listed with its peak memory, which comes from its summary.
    if output == "json":
        listed = [run["id"] for run in json.loads(listing) if run["peak_memory_bytes"] == MEMORY_BYTES]
    else:
        listed = [line.split()[0] for line in listing.splitlines() if f"{MEMORY_BYTES / 1e6:.1f} MB" in line]
    check_equal(f"Profiles listed as {output}", len(listed), PROFILES)
    check("the listing has each file's id", set(listed) == _modified_times(store).keys())
    return seconds


def _modified_times(store: Store) -> dict[str, int]:
    return {path.stem: path.stat().st_mtime_ns for path in store.folder.glob("*.wprof")}


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        fill_store(store)
        written = _modified_times(store)
        seconds = seconds_to_list(store, "text")
        check("the first listing wrote every summary", not written.items() & _modified_times(store).items())
        yield Figure("List 1,000 profiles that have no summary yet", seconds, "s")
        for output in ("text", "json"):
            seconds = median(seconds_to_list(store, output) for _ in range(REPEATS))
            yield Figure(f"List 1,000 profiles as {output}", seconds, "s", at_most=1)
