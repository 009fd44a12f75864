"""The Python program that counts its own calls, and the check of a profile against it."""

import json
import re

from tests.support.command import ROOT

PROGRAM = ROOT / "tests/runtime_hooks/pyodide/programs"
# These cannot call note(): they are too deep for it, or they are how the program counts.
UNTALLIED = ("bottomless", "resumed", "<genexpr>")


def tally_in(console_output):
    return json.loads(re.search(r"TALLY (.*)", console_output)[1])


def assert_exact(report, tally, thread=None):
    recorded = {
        " ".join(path): calls
        for path, calls in report.paths("program.", thread=thread).items()
        if calls and not path[-1].endswith(UNTALLIED)
    }
    assert len(tally["paths"]) > 90
    assert recorded == tally["paths"]
    assert report.profile["repaired_events"] == 0
