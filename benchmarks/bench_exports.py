"""Time and memory of `collector export`, in each format, on a long timeline."""

from __future__ import annotations

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.export_checks import EXPORT_CHECKS, Contents
from benchmarks.figures import Figure
from collector.model.counters import Counts
from collector.model.profile import Function, ProfileInfo, Thread
from collector.model.timeline import Event, Spans
from collector.present.exports.registry import EXPORTERS
from collector.store.writer import ProfileWriter

CALLS = 5_000_000
PATHS = 100_000
FUNCTIONS = 5_000
DEEPEST = 40
CHUNK_CALLS = 10_000

# A child's peak memory starts from its parent's, so a fresh, small parent measures it.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak)
"""


def write_long_profile(path: Path) -> Contents:
    """One call that is still running, and under it the same random walk, over and over."""
    chance = random.Random(0)
    parents, own_us, calls, stack, now = [-1], [0], [], [(0, 0)], 0
    while len(parents) <= PATHS or len(stack) > 1:
        pause = chance.choice((0, 0, 3, 40))
        now += pause
        own_us[stack[-1][0]] += pause
        if len(parents) <= PATHS and (len(stack) == 1 or chance.random() > len(stack) / DEEPEST):
            parents.append(stack[-1][0])
            own_us.append(0)
            stack.append((len(parents) - 1, now))
        else:
            node, start = stack.pop()
            calls.append((node, len(stack), start, now))
    rounds, nodes, writer = CALLS // PATHS, np.arange(len(parents)), ProfileWriter(path)
    names = []
    for number in range(FUNCTIONS):
        module = f"inventory.reports.part{number % 200}"
        file = f"/home/pyodide/{module.replace('.', '/')}.py"
        names.append(f"{module}.Table.method{number}")
        writer.set_function(number, Function(names[number], "python", module, file, number + 1))
    writer.add_nodes(0, np.array(parents), nodes % FUNCTIONS)
    counts = Counts.of(calls=np.where(nodes, rounds, 1), self_us=rounds * np.array(own_us))
    writer.add_slice(0, 0, rounds * now, nodes, counts)
    chunks = np.split(np.array(calls), PATHS // CHUNK_CALLS)
    for begin in range(0, rounds * now, now):
        writer.add_event(Event(0, "section", "round", begin, now))
        for chunk in chunks:
            writer.add_spans(Spans(0, *(chunk + np.array([0, 0, begin, begin])).T))
    writer.set_thread(0, Thread("main", "", rounds * now, [(0, 0)]))
    writer.set_info(ProfileInfo("long", duration_us=rounds * now, complete=True, end_reason="finished"))
    writer.commit()
    calls_by_name = dict.fromkeys(names, CALLS // FUNCTIONS)
    calls_by_name[names[0]] += 1
    return Contents(CALLS + 1, PATHS + 1, rounds, rounds * now, calls_by_name)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "long.wprof")
        contents = write_long_profile(profile)
        # A format for one runtime lists its functions, and does not grow with the calls.
        for name in (name for name, exporter in EXPORTERS.items() if not exporter.runtime):
            output = Path(folder, f"export.{name}")
            command = [
                sys.executable,
                "-m",
                "collector",
                "export",
                str(profile),
                "--format",
                name,
                "-o",
                str(output),
            ]
            result = subprocess.run([sys.executable, "-c", MEASURE, *command], capture_output=True, text=True)
            if result.returncode:
                raise RuntimeError(f"Exporting as {name} failed:\n{result.stderr}")
            seconds, peak_bytes = map(float, result.stdout.split())
            size_mb = output.stat().st_size / 1e6
            EXPORT_CHECKS[name](output, contents)
            output.unlink()
            yield Figure(f"Export 5 M calls as {name} ({size_mb:,.1f} MB)", seconds, "s", at_most=15)
            yield Figure(f"Export 5 M calls as {name}, peak memory", peak_bytes / 1e6, "MB", at_most=500)
