"""What Python, TypeScript and AssemblyScript must agree on, read from the real code on each side."""

from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest

from collector.browser.sections import IS_READY
from collector.capture.ingest import functions, thread_stream, wire
from collector.capture.instrument import heap_probes, probes, recorder_layout, rewriter, twin
from collector.capture.options import EVENT_GROUPS
from collector.model import notices
from collector.model.counters import BASIC, COUNTERS
from collector.model.heap import LIVE_UNKNOWN
from collector.model.profile import Notice
from collector.model.tree import NO_PARENT
from collector.server.app_host.worker_scripts import SHIM_PATH
from collector.wasm.module import SectionId
from tests.support.fib_app import fib_app
from tests.support.recording import serve
from tests.support.typescript import evaluate

SHIM = """
import * as manifest from "hooks/adapters/wasm/manifest";
import * as sections from "hooks/adapters/wasm/sections";
import * as layout from "hooks/assembly/recorder/layout";
import { MAX_NAME_LENGTH } from "hooks/function_table";
import { SYNCHRONOUS_BYTES } from "hooks/intercept/module_loader";
import * as protocol from "hooks/protocol";
import { createRecorder } from "hooks/recorder/recorder";
import { hostedBootstrap } from "hooks/threads/bootstrap";
import { MAX_DETAIL_LENGTH } from "hooks/timeline";
import { describeWarning, SENTENCES } from "hooks/warnings";

// One call lasts from 1 to 9 ms, and its callee from 2 to 5.
let now = 1;
const slices = [];
const recorder = createRecorder({
  shared: false,
  minDurationUs: 0,
  performanceNow: () => now,
  sliceBegan() {},
  rehearse: () => Infinity,
  sendSlice: ({ start, spans, nodes, counterNames, counters }) =>
    slices.push({ start, spans: [...spans], nodes: [...nodes], counterNames, counters: [...counters] }),
});
for (const [time, probe, id] of [[1, "enter", 7], [2, "enter", 8], [5, "leave", 8], [9, "leave", 7]]) {
  now = time;
  recorder[probe](id);
}
recorder.flushIdle();

export default {
  ...manifest, ...sections, ...layout, ...protocol, MAX_NAME_LENGTH, MAX_DETAIL_LENGTH, slices,
  SYNCHRONOUS_BYTES,
  ROUTES: { ...protocol.ROUTES, probed: protocol.ROUTES.probed("hash") },
  kinds: Object.keys(SENTENCES),
  warnings: [describeWarning("python-unsupported", { reason: "why" }), describeWarning("dotnet-reload")],
  liveWarnings: [describeWarning("dotnet-live"), describeWarning("dotnet-reload")],
  addedExports: [manifest.CONNECT, manifest.DISCONNECT, manifest.START, manifest.REWINDING,
    manifest.CONNECT_HEAP]
    .filter(manifest.isAddedExport),
  bootstrap: hostedBootstrap({ url: "http://app/app.js", type: "classic" }).url.replace("http://app", ""),
};
"""
EQUAL = {
    "WIRE_VERSION": wire.WIRE_VERSION,
    "MAX_DEPTH": wire.MAX_DEPTH,
    "SPAN_SIZE": wire.SPAN.itemsize,
    "FOLDED_FUNCTION": functions._FOLDED_ID,
    **{name: getattr(functions, name) for name in ("LINE_FUNCTION", "MAX_LINE", "OUTSIDE_FUNCTION")},
    "EVENT_GROUPS": list(EVENT_GROUPS),
    **{name: value for name, value in vars(recorder_layout).items() if name.isupper()},
    "SYNCHRONOUS_BYTES": rewriter.SYNCHRONOUS_BYTES,
    "TWIN_IMPORTS": twin.TWIN_IMPORTS,
    "RECORDER_MEMORY": twin.RECORDER_MEMORY,
    "MANIFEST_SECTION": rewriter.MANIFEST_SECTION,
    "addedExports": [
        probes.CONNECT_EXPORT,
        probes.DISCONNECT_EXPORT,
        probes.START_EXPORT,
        probes.REWINDING_EXPORT,
        heap_probes.CONNECT_HEAP_EXPORT,
    ],
    "CUSTOM_SECTION": SectionId.CUSTOM,
    "START_SECTION": SectionId.START,
    "CODE_SECTION": SectionId.CODE,
}
ACCEPTED = {
    "MAX_NAME_LENGTH": wire.MAX_NAME_LENGTH,
    "MAX_DETAIL_LENGTH": wire.MAX_DETAIL_LENGTH,
    "MAX_NODES": thread_stream.MAX_NODES,
    "MAX_DEPTH": (1 << wire.DEPTH_BITS) - 1,
}


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return evaluate(SHIM, tmp_path_factory.mktemp("constants"))


@pytest.mark.parametrize("name", EQUAL)
def test_both_sides_have_the_same_value(shim, name):
    assert shim[name] == EQUAL[name]


@pytest.mark.parametrize("name", ACCEPTED)
def test_the_collector_accepts_the_most_that_the_shim_sends(shim, name):
    assert shim[name] <= ACCEPTED[name]


def test_the_collector_reads_the_spans_that_the_recorder_writes(shim):
    (sent,) = shim["slices"]
    spans = np.frombuffer(bytes(sent["spans"]), wire.SPAN)
    durations, depths = np.divmod(spans["duration_and_depth"], 1 << wire.DEPTH_BITS)
    assert sent["nodes"] == [NO_PARENT, 7, 0, 8]
    assert spans["node"].tolist() == [1, 0]
    assert (sent["start"] + spans["end"]).tolist() == [5000, 9000]
    assert (durations.tolist(), depths.tolist()) == ([3000, 8000], [1, 0])


def test_the_collector_knows_each_counter_by_the_shims_name(shim):
    (sent,) = shim["slices"]
    names = sent["counterNames"]
    assert set(BASIC) <= set(names) <= set(COUNTERS)
    rows = sorted(np.reshape(sent["counters"], (-1, 1 + len(names))).tolist())
    columns = dict(zip(["node", *names], zip(*rows, strict=True), strict=True))
    assert [columns[name] for name in ("calls", "resumes", "self_us")] == [(1, 1), (0, 0), (5000, 3000)]


def test_each_kind_of_warning_is_in_one_table(shim):
    assert notices.KINDS.isdisjoint(shim["kinds"])


def test_the_collector_knows_a_warning_that_a_runtime_is_unprofiled(shim):
    assert [notices.leaves_unprofiled(Notice(**each)) for each in shim["warnings"]] == [True, False]


def test_the_collector_knows_a_warning_that_live_bytes_are_unknown(shim):
    assert [LIVE_UNKNOWN in each["fields"] for each in shim["liveWarnings"]] == [True, False]


def test_the_driver_awaits_what_the_shim_offers(shim):
    assert f"Symbol.for('{shim['READY_KEY']}')" in IS_READY


def test_the_collector_has_the_routes_that_the_shim_asks_for(shim, tmp_path):
    def post(url, headers=()):
        try:
            return urlopen(Request(url, b"", dict(headers)), timeout=60)
        except HTTPError as refusal:
            return refusal

    with serve(fib_app(tmp_path / "app")) as served:
        app, endpoint = served.app.rstrip("/"), f"{served.ui.rstrip('/')}/page/"
        with post(endpoint + "no-such-route") as answer:
            unknown = answer.read()
        # The collector takes a WebSocket at any path under the endpoint.
        for name in shim["ROUTES"].keys() - {"socket"}:
            with post(endpoint + shim["ROUTES"][name]) as answer:
                assert answer.read() != unknown, name
        with post(app + shim["EDIT_PATH"], {shim["EDIT_HEADER"]: "edit"}) as answer:
            assert shim["EDIT_HEADER"] in answer.headers
        with urlopen(app + shim["bootstrap"], timeout=60) as answer:
            assert answer.read().decode() == f'importScripts("{SHIM_PATH}");'
    assert shim["HOSTED_MARKER"] in SHIM_PATH
