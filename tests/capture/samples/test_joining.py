"""Slices and samples that are written by hand, so that every figure of the joined tree is known."""

import json
import random

import pytest

from collector.capture.ingest.functions import LINE_FUNCTION
from collector.capture.ingest.recording import Recording
from collector.capture.ingest.wire import Fields, Hello, WireError
from collector.capture.samples.batch import Batch, Delivery
from collector.capture.samples.scripts import ScriptNames
from collector.model.profile import ProfileInfo
from collector.store.reader import open_profile
from tests.support.wire import RUNTIME, function, hello, time_slice

# The sampler's clock is this far ahead of the thread's.
LEAD_US = 7_000_000
URLS = {"wasm": "wasm://wasm/1", "(idle)": "", "(program)": "", "?": ""}


def event(stacks, began_ms=0):
    """A sample each millisecond. A stack is names with spaces; `shim` and `ownWork` are the shim's."""
    nodes, ids = [{"id": 0, "callFrame": {"functionName": "(root)"}}], {(): 0}
    for names in map(str.split, stacks):
        for depth, name in enumerate(names, 1):
            if (path := tuple(names[:depth])) not in ids:
                url, script = (
                    URLS.get(name, "http://localhost/app.js"),
                    "9" if name in ("shim", "ownWork") else "1",
                )
                frame = {
                    "functionName": name.replace("?", "(no stack)"),
                    "url": url,
                    "scriptId": script,
                    "lineNumber": 3 if url else -1,
                }
                nodes.append({"id": len(nodes), "parent": ids[path[:-1]], "callFrame": frame})
                ids[path] = len(ids)
    start = LEAD_US + 1000 * began_ms
    times = {"startTime": start, "endTime": start + 1000 * len(stacks), "timeDeltas": [1000] * len(stacks)}
    profile = {"nodes": nodes, "samples": [ids[tuple(stack.split())] for stack in stacks], **times}
    title = json.dumps({"wasmscope": hello(), "began": 1000 * began_ms})
    return {"title": title, "location": {"scriptId": "9"}, "profile": profile}


class Page:
    """Its tree is app.run > app.step."""

    def __init__(self, path):
        self.path, self.now_ms, self.totals = path, 0, [[0, 0], [0, 0]]
        self.connect()

    def connect(self):
        self.recording = Recording(self.path, ProfileInfo("id", options={"js": True}), [], None)
        if self.path.exists():
            self.recording.resume()
        self.stream = self.recording.join(Hello.read(Fields(hello())))
        self.send(RUNTIME, function(1, "app.run"), function(2, "app.step"))

    def send(self, *messages):
        for message in messages:
            self.recording.apply(self.stream, Fields(message))

    def sample(self, *stacks):
        batch = Batch.of(
            Delivery.read(event(stacks, self.now_ms)), ScriptNames(lambda _: None), builtins=False
        )
        self.recording.add_samples(batch, {})
        self.now_ms += len(stacks)

    def call(self, stacks, steps=1):
        """One call of app.run, which spends all its time in so many of app.step."""
        start, end = 1000 * self.now_ms + 1, 1000 * (self.now_ms + len(stacks))
        self.totals[0][0] += 1
        self.totals[1] = [self.totals[1][0] + steps, self.totals[1][1] + 1000 * len(stacks)]
        counters = [(node, calls, 0, us) for node, (calls, us) in enumerate(self.totals)]
        self.send(time_slice([(-1, 1), (0, 2)], counters, start=start, end=end))
        self.sample(*stacks)
        self.sample("(idle)")

    def end(self):
        self.recording.commit("finished")
        return open_profile(self.path)


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path / "run.wprof")


def figures(profile, tree=None):
    """By path, calls and own milliseconds."""
    tree = profile.tree if tree is None else tree
    return {
        " ".join(profile.functions[each].name for each in tree.function[tree.path(node)]): (calls, us / 1000)
        for node, (calls, us) in enumerate(zip(tree.calls.tolist(), tree.self_us.tolist(), strict=True))
        if calls or us
    }


def test_time_is_counted_once_and_the_shim_is_left_out(page):
    page.sample(*["main think"] * 5, "(program)", "main shim", "shim ownWork wasm", "main wasm")
    page.sample("(idle)")
    page.call(["main shim wasm"] * 6 + ["main shim wasm shim draw"] * 3 + ["main shim wasm shim"], steps=4)
    profile = page.end()
    assert figures(profile) == {
        "main think": (0, 5),
        "main app.run": (1, 0),
        "main app.run app.step": (4, 7),
        "main app.run app.step draw": (0, 3),
    }
    assert profile.detail.unprofiled_us().tolist() == [2000]


def test_javascript_hangs_below_the_function_whose_line_called_it(page):
    nodes, counters = [(-1, 1), (0, LINE_FUNCTION + 7)], [(0, 1, 0, 0), (1, 1, 0, 10_000)]
    page.send(time_slice(nodes, counters, end=10_000, stack=[(0, 0), (1, 0)]))
    page.sample(*["main wasm draw"] * 6, *["main wasm"] * 3)
    profile = page.end()
    assert figures(profile) == {"main app.run": (1, 4), "main app.run draw": (0, 6)}
    lines = profile.detail.lines()
    assert (lines.line.tolist(), lines.total["self_us"].tolist(), lines.complete.all()) == (
        [7],
        [10_000],
        True,
    )


def test_a_sample_that_may_be_idle_counts_only_where_the_page_is_known_to_be_busy(page):
    page.sample("main", *["?"] * 19)
    for kind, start, duration in (("frame", 1500, 3000), ("long-task", 1500, 8000)):
        page.send({"type": "event", "kind": kind, "name": kind, "start": start, "duration": duration})
    profile = page.end()
    assert figures(profile) == {"main": (0, 1), "(JavaScript with no stack)": (0, 3)}
    assert profile.detail.unprofiled_us().tolist() == [5000]


def test_a_sample_with_no_stack_makes_no_second_root(page):
    page.call(["main wasm", "(program)", "wasm", "main wasm"])
    assert figures(page.end()) == {"main app.run": (1, 0), "main app.run app.step": (1, 4)}


def test_callers_keep_their_parts_when_the_collector_restarts(page):
    page.call(["load wasm"] * 10, steps=3)
    page.call(["save wasm"] * 20, steps=5)
    page.end()
    page.connect()
    page.call(["save wasm"] * 30, steps=7)
    page.call(["load wasm"] * 40, steps=11)
    profile = page.end()
    assert figures(profile) == {
        "load app.run": (2, 0),
        "load app.run app.step": (14, 50),
        "save app.run": (2, 0),
        "save app.run app.step": (12, 50),
    }
    second = figures(profile, profile.detail.tree_during([(11_000, 32_000)]))
    assert second == {"save app.run": (1, 0), "save app.run app.step": (5, 20)}


@pytest.mark.parametrize("seed", range(10))
def test_no_samples_change_an_exact_count_or_add_to_an_exact_time(page, seed):
    chance = random.Random(seed)
    stacks = ["a wasm", "a b wasm", "c shim wasm", "wasm", "a wasm d", "c wasm shim d e", "(program)"]
    for _ in range(12):
        page.call(chance.choices(stacks, k=chance.randrange(1, 30)), steps=chance.randrange(1, 50))
    profile = page.end()
    tree = profile.tree
    for name, (calls, _) in zip(("app.run", "app.step"), page.totals, strict=True):
        nodes = tree.function == [each.name for each in profile.functions].index(name)
        assert (tree.calls[nodes].sum(), tree.total_us[nodes].sum()) == (calls, page.totals[1][1])
    assert (tree.self_us.min(), tree.self_us.sum()) == (0, page.totals[1][1])


@pytest.mark.parametrize("change", [{"title": "the app's own"}, {"profile": {}}, {"location": 5}])
def test_other_events_are_refused(change):
    with pytest.raises(WireError):
        Delivery.read({**event(["main"]), **change})
