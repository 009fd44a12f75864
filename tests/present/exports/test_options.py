"""An export's options are declared once, for the command and the route."""

import subprocess
import sys

import httpx
import pytest

from collector.store.folder import Store
from tests.support.recording import serve
from tests.support.synthetic import Call, write_profile

WITH_TOY_EXPORT = """
from collector.base.units import parse_duration
from collector.cli.main import main
from collector.present.exports.exporter import Exporter
from collector.present.exports.options import Option
from collector.present.exports.registry import EXPORTERS

NAP = Option("nap-time", "TIME", "How long the toy sleeps.", parse_duration, 5, "5us")

def write(profile, options):
    yield f"{profile.functions[0].name} sleeps {options[NAP]}".encode()

EXPORTERS["toy"] = Exporter("toy", "A toy", ".toy", "text/plain", write, (NAP,))
main()
"""
COMMAND = [sys.executable, "-c", WITH_TOY_EXPORT]


@pytest.fixture(autouse=True)
def stored(private_store):
    write_profile(Store().path_for("run"), {"main": [Call("app.f", 0, 60), Call("app.g", 60, 100)]})


def export(*arguments):
    return subprocess.run([*COMMAND, "export", "run", *arguments], capture_output=True, text=True)


def test_a_new_option_reaches_the_command():
    assert "--nap-time TIME How long the toy sleeps. [default: 5us]" in " ".join(
        export("--help").stdout.split()
    )
    assert export("--format", "toy").stdout == "app.f sleeps 5"
    assert export("--format", "toy", "--nap-time", "2ms").stdout == "app.f sleeps 2000"
    assert "Bad duration 'long'" in export("--format", "toy", "--nap-time", "long").stderr
    assert "It is for: toy." in export("--format", "pprof", "--nap-time", "2ms").stderr


def test_new_and_released_options_reach_the_route():
    with (
        serve(command=COMMAND) as served,
        httpx.Client(base_url=f"{served.ui}api/profiles/run/export/", trust_env=False) as client,
    ):
        assert client.get("toy").text == "app.f sleeps 5"
        assert client.get("toy?nap-time=2ms").text == "app.f sleeps 2000"
        assert client.get("collapsed?metric=calls").text == "app.f 1\napp.g 1\n"
        for query, is_listed in {"": True, "share=50": False, "share=50%25": False}.items():
            answer = client.get(f"hot-functions?{query}")
            assert (answer.status_code, "app.g" in answer.text) == (200, is_listed)
        for url, message in {
            "toy?nap-time=long": "Bad duration 'long'",
            "toy?section=sort": "It takes: nap-time.",
            "marks?share=50": "It takes: section, occurrence, range, thread, no-source, min-duration.",
            "collapsed?metric=size": "Use one of: time, calls",
            "hot-functions?share=0": "more than 0%",
        }.items():
            refusal = client.get(url)
            assert (refusal.status_code, message in refusal.json()["error"]) == (400, True), url
