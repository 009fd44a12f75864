"""A private collector for one recording, inside the program that drives the browser or Node."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from collector.base.atomic import check_writable, replacing
from collector.capture.ingest.hub import HubListener
from collector.capture.ingest.live_recording import LiveRecording
from collector.capture.options import RecordingOptions
from collector.capture.passes import second_pass
from collector.errors import CollectorError
from collector.model.notices import MISSED
from collector.model.profile import Notice
from collector.server.collector import Collector
from collector.server.http.access import Access
from collector.server.listener import LOOPBACK, bind
from collector.store.folder import STORE_REMEDY, Store, profile_id_for

# How long a busy page gets to report.
ANSWER_WAIT_SECONDS = 15
# A stuck thread never answers, and has been reported by its watchdog already.
_CUT_SHORT_WAIT_SECONDS = 2
_MISSED_SHOWN = 3


@dataclass(frozen=True)
class RunResult:
    """Either can be missing, but not both."""

    path: Path | None
    failure: CollectorError | None


def in_passes(
    run: Callable[[RecordingOptions, Path | None], RunResult],
    passes: int,
    options: RecordingOptions,
    output: Path | None,
) -> RunResult:
    first = run(options, output)
    if passes == 1 or first.failure or not first.path:
        return first
    with second_pass(first.path, options) as (muting, draft):
        second = run(muting, draft)
    return RunResult(first.path, second.failure)


@dataclass(frozen=True)
class EmbeddedRecording:
    collector: Collector
    live: LiveRecording
    key: str
    path: Path

    def shim(self, **extra: object) -> str:
        """Every page and frame that runs this script joins the one profile."""
        return self.collector.shim(None, recording=self.key, **extra)

    def finish(self) -> Path | None:
        """The profile, or None if no page loaded a runtime."""
        self.live.finish(timeout=ANSWER_WAIT_SECONDS)
        return self.path if self.live.recording.runtimes else None

    def what_was_missed(self) -> str:
        """Why there is no profile, if WebAssembly ran out of reach."""
        missed = [each.message for each in self.live.recording.notices if each.fields.get(MISSED)]
        sentences = ["No WebAssembly was recorded, so there is no profile.", *missed[:_MISSED_SHOWN]]
        return " ".join(sentences) if missed else ""

    def cut_short(self, reason: str, notice: Notice) -> Path | None:
        """As `finish`, but marks the profile incomplete."""
        self.live.finish(reason, notice, timeout=_CUT_SHORT_WAIT_SECONDS)
        return self.path if self.live.recording.runtimes else None


@contextmanager
def embedded_recording(
    options: RecordingOptions,
    store: Store,
    output: Path | None = None,
    *,
    label: str = "",
    facts: Mapping[str, object] | None = None,
    listener: HubListener | None = None,
) -> Iterator[EmbeddedRecording]:
    """The profile goes to `output`, else into `store`. An earlier `output` is replaced only at the end."""
    key = secrets.token_hex(16)
    profile_id = profile_id_for(key)
    path = output or store.path_for(profile_id)
    check_writable(path, "Choose another file with -o." if output else STORE_REMEDY)
    writing = replacing(path, keep_partial=True) if path.exists() else nullcontext(path)
    # The token admits the page whatever its origin, and nobody else.
    access = Access(token=secrets.token_hex(16))
    with bind(LOOPBACK, 0) as listening, writing as draft:
        collector = Collector(
            listening, store, options, access, label=label, facts=facts, listener=listener, reads_files=True
        )
        live = collector.hub.expect(key, draft, collector.describe(profile_id))
        with collector.running():
            yield EmbeddedRecording(collector, live, key, path)
