"""Records real apps with the real command, and reads the result."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from collector.store.reader import open_profile
from tests.support.command import COLLECTOR, NODE_MODULES, collector

PYODIDE = NODE_MODULES / "pyodide"


class Report:
    """`collector report --format json`, by name."""

    def __init__(self, profile, *options):
        self.path = profile
        self.data = json.loads(collector("report", profile, "--format", "json", *options).stdout)
        self.profile, self.functions, self.nodes = (
            self.data[key] for key in ("profile", "functions", "nodes")
        )
        self.warnings = "\n".join(self.profile["warnings"])
        # Which JavaScript a sample meets is chance.
        self.exact = [function for function in self.functions if not function["sampled"]]
        self.names = {function["name"] for function in self.exact}

    def figure(self, name, column="calls"):
        return sum(function[column] for function in self.functions if function["name"] == name)

    def paths(self, prefix="", column="calls", thread=None, sampled=False):
        """Figures by call path, without the frames whose names lack the prefix, or that are sampled."""
        paths, figures = [], {}
        for node in self.nodes:
            function = self.functions[node["function"]]
            name = function["name"]
            is_kept = name.startswith(prefix) and (sampled or not function["sampled"])
            above = () if node["parent"] is None else paths[node["parent"]]
            paths.append((*above, name.removeprefix(prefix)) if is_kept else above)
            if is_kept and thread in (None, node["thread"]):
                figures[paths[-1]] = figures.get(paths[-1], 0) + node[column]
        return figures


def write_app(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def copy_package(source, destination):
    """By hard links where it can: the folder server does not follow symlinks out of the app."""
    try:
        shutil.copytree(source, destination, copy_function=os.link)
    except (OSError, shutil.Error):
        shutil.copytree(source, destination, dirs_exist_ok=True, copy_function=_copy_if_missing)


def _copy_if_missing(source, destination):
    if not os.path.exists(destination):  # noqa: PTH110
        shutil.copy(source, destination)


def record(target, output, *options, expect=0):
    """The report, with the finished command as `.run`."""
    run = collector("record", target, "-o", output, *options, expect=expect)
    report = Report(output)
    report.run = run
    return report


def first_screen(profile):
    """What the report says before its first table."""
    return collector("report", profile).stdout.split("\n\n")[1]


def eventually(check, seconds=60):
    """The first true result of `check`. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@dataclass
class Served:
    process: subprocess.Popen
    ui: str
    app: str | None
    script_tag: str
    log: list

    @property
    def port(self):
        return int(re.search(r":(\d+)", self.ui)[1])

    def stop(self, how=signal.SIGINT):
        if self.process.poll() is None:
            self.process.send_signal(how)
        self.process.wait(60)


@contextmanager
def serve(*arguments, port=0, command=COLLECTOR, **options):
    """A running `collector serve`. `log` collects its standard error."""
    process = subprocess.Popen(
        [*command, "serve", *map(str, arguments), "--port", str(port)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )
    log, addresses = [], {}
    reader = threading.Thread(target=lambda: log.extend(process.stderr), daemon=True)
    reader.start()
    try:
        for line in process.stdout:
            addresses[line[:12].strip()] = line[12:].strip()
            if "Script tag" in addresses:
                break
        else:
            reader.join()
            raise AssertionError("".join(log))
        served = Served(process, addresses["UI"], addresses.get("App"), addresses["Script tag"], log)
        yield served
        served.stop()
        reader.join()
        assert "Traceback" not in "".join(log), "".join(log)
    finally:
        process.kill()
        process.wait()


def stored_profiles():
    """Those in the test's own store, oldest first."""
    paths = sorted(Path(os.environ["WASMSCOPE_STORE"]).glob("*.wprof"))
    return sorted(map(open_profile, paths), key=lambda profile: profile.info.started_at)


def wait_until_stored(check):
    """Until `check` holds of a stored profile, which may still be recording."""
    eventually(lambda: any(map(check, stored_profiles())))


def ended_profiles(count=1):
    def ended():
        profiles = [profile for profile in stored_profiles() if profile.info.end_reason]
        return len(profiles) >= count and profiles

    # A page's parting message can come after its socket has closed, and then completes the profile.
    profiles, deadline = eventually(ended), time.monotonic() + 3
    while not all(profile.info.complete for profile in profiles) and time.monotonic() < deadline:
        time.sleep(0.05)
        profiles = eventually(ended)
    return profiles


def calls_by_thread(profile, name):
    tree, calls = profile.tree, {}
    for function, thread, count in zip(tree.function, tree.thread, tree.calls.tolist(), strict=True):
        if profile.functions[function].name == name:
            calls[profile.threads[thread].name] = calls.get(profile.threads[thread].name, 0) + count
    return calls


def calls_of(profile, name):
    return sum(calls_by_thread(profile, name).values())


def warnings_of(profile):
    return {notice.code: notice.message for notice in profile.info.warnings if notice.code != "clock-stalled"}
