"""Each cell of the table of what is recorded where, read from docs/browsers.md."""

import json
import re
from contextlib import suppress

import pytest

from collector.store.reader import open_profile
from tests.runtime_hooks.scopes import CASES, scopes_app
from tests.support.command import ROOT
from tests.support.fib_app import fib_app, fib_calls, open_app, site
from tests.support.recording import (
    calls_of,
    ended_profiles,
    eventually,
    record,
    serve,
    stored_profiles,
    warnings_of,
)

pytestmark = pytest.mark.integration

WAYS = ("serve", "record folder", "record URL", "script tag")
ANSWERS = dict.fromkeys(CASES, 55)


def documented():
    text = (ROOT / "docs/browsers.md").read_text().partition("## What is recorded where")[2]
    lines = re.search(r"(?:^\|.*\n)+", text, re.MULTILINE)[0].splitlines()[2:]
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return {row.partition(": ")[0]: dict(zip(WAYS, cells, strict=True)) for row, *cells in rows}


def expected(way):
    table = documented()
    return {name: table[case.row][way] for name, case in CASES.items()}


def outcome(name, main, *others):
    if calls := calls_of(main, name):
        return "Yes" if calls == fib_calls(10) else f"{calls} calls"
    if any(calls_of(other, name) == fib_calls(10) for other in others):
        return "Own profile"
    is_named = any(re.search(rf"\b{name}\b", notice.message) for notice in main.info.warnings)
    return "Warning" if is_named else "Missed in silence"


def outcomes(profiles):
    return {name: outcome(name, *profiles) for name in CASES}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.fixture
def elsewhere(folder):
    with site(folder) as url:
        yield url.replace("127.0.0.1", "localhost")


def test_each_row_has_a_case():
    assert set(documented()) == {case.row for case in CASES.values()}


def test_every_case_runs_with_no_profiler(chromium, folder, elsewhere):
    with site(scopes_app(folder, elsewhere)) as url:
        page = open_app(chromium, url, "window.answers")
        assert page.evaluate("answers") == ANSWERS
        page.context.close()


@pytest.mark.parametrize("way", ["serve", "script tag"])
def test_under_a_running_collector(chromium, folder, elsewhere, way):
    is_hosted = way == "serve"
    with serve(*[folder] * is_hosted) as served, site(folder) as url:
        scopes_app(folder, elsewhere, "" if is_hosted else served.script_tag)
        page = open_app(chromium, served.app or url, "window.answers")
        assert page.evaluate("answers") == ANSWERS
        # Threads report in their own time. What never came is shown below.
        with suppress(AssertionError):
            eventually(lambda: (stored := stored_profiles()) and outcomes(stored) == expected(way), 15)
        for each in page.context.pages:
            each.goto("about:blank")
        profiles = ended_profiles(len(stored_profiles()))
    assert outcomes(profiles) == expected(way)
    assert profiles[0].info.complete, profiles[0].info.warnings


@pytest.mark.parametrize("way", ["record folder", "record URL"])
def test_under_record(folder, elsewhere, tmp_path, way):
    with site(scopes_app(folder, elsewhere)) as url:
        target = folder if way == "record folder" else url
        report = record(target, tmp_path / "run.wprof", "--until", "window.answers", "--console")
    assert json.loads(re.search(r"ANSWERS (.*)", report.run.stderr)[1]) == ANSWERS
    assert outcomes([open_profile(report.path)]) == expected(way)
    assert report.profile["complete"], report.warnings


PLAYING = """
const audio = new AudioContext(), module = await WebAssembly.compileStreaming(fetch("fib.wasm"));
await audio.audioWorklet.addModule("sound.js");
const node = new AudioWorkletNode(audio, "sound", { processorOptions: { module } });
node.connect(audio.destination);
await new Promise((resolve) => { node.port.onmessage = resolve; });
await audio.close();"""
SOUND = """registerProcessor("sound", class extends AudioWorkletProcessor {
  left = 50;
  constructor({ processorOptions }) {
    super();
    this.wasm = new WebAssembly.Instance(processorOptions.module);
  }
  process() {
    if (this.left > 0) this.wasm.exports.fib(10);
    if (--this.left === 0) this.port.postMessage("played");
    return true;
  }
});"""


def test_a_playing_worklet_keeps_its_last_calls_when_its_context_is_closed(tmp_path):
    app = fib_app(tmp_path / "app", PLAYING, files={"sound.js": SOUND})
    report = record(app, tmp_path / "run.wprof", "--until", "window.done")
    assert (report.figure("fib"), report.profile["complete"]) == (50 * fib_calls(10), True)
    assert list(warnings_of(open_profile(report.path))) == ["worklet-clock"]
