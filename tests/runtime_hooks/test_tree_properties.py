"""Random call trees, run through the real recorder and collector, against a dictionary of paths."""

import random
from collections import Counter

import pytest
import wasmtime

from collector.automation import record
from tests.support.fib_app import page_html, site, wait_for
from tests.support.recording import Report, write_app

NAMES = ["app.a", "app.b", "app.deep.c", "apple.d", "lib.e"]
MODULE = '(module (import "host" "go" (func $go)) {})'.format(
    " ".join(f'(func ${name} (export "{name}") (call $go))' for name in NAMES)
)
# A call is [name, its callees, whether it then throws, whether its caller catches that].
PLAYER = """
let current;
const play = (calls) => {
  for (const call of calls) {
    current = call;
    try { instance.exports[call[0]](); } catch (error) { if (!call[3]) throw error; }
  }
};
const go = () => { const [, callees, throws] = current; play(callees); if (throws) throw new Error(); };
const { instance } = await WebAssembly.instantiateStreaming(fetch("tree.wasm"), { host: { go } });
window.play = (calls) => { try { play(calls); } catch {} };
"""


def random_calls(rng, depth=0):
    count = rng.randrange(4) if depth < 7 else 0
    return [
        [rng.choice(NAMES), random_calls(rng, depth + 1), rng.random() < 0.1, rng.random() < 0.8]
        for _ in range(count)
    ]


def tally(calls, is_included, counts, path=()):
    """True if an exception escapes."""
    for name, callees, throws, caught in calls:
        here = (*path, name) if is_included(name) else path
        counts[here] += is_included(name)
        if (tally(callees, is_included, counts, here) or throws) and not caught:
            return True
    return False


@pytest.mark.parametrize("seed", range(4))
def test_the_tree_equals_the_reference(chromium, tmp_path, seed):
    rng = random.Random(seed)
    rules = [
        (rng.choice(["include", "exclude"]), rng.choice(["app", "app.deep", "lib"])) for _ in range(seed)
    ]
    rules = [("include", "wasm:*"), *rules, ("exclude", "js:*")]

    def is_included(name):
        matching = [kind for kind, pattern in rules[1:] if f"{name}.".startswith(f"{pattern}.")]
        return matching[-1:] != ["exclude"]

    files = {"index.html": page_html(), "app.js": PLAYER, "tree.wasm": bytes(wasmtime.wat2wasm(MODULE))}
    expected, page = Counter(), chromium.new_page()
    filters = [{kind: pattern} for kind, pattern in rules]
    with site(write_app(tmp_path / "app", files)) as url, record(page, filters=filters) as recording:
        page.goto(url)
        wait_for(page, "window.play")
        for _ in range(60):
            calls = random_calls(rng)
            tally(calls, is_included, expected)
            page.evaluate("calls => play(calls)", calls)
    page.close()
    report = Report(recording.path)
    assert len(+expected) > 50
    assert report.paths() == +expected
    assert report.profile["repaired_events"] == 0
