"""One profile while it is being written. Not thread-safe: the hub holds its lock."""

from __future__ import annotations

import importlib.util
import time
from collections import deque
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from collector.capture.filters.rules import Rule
from collector.capture.filters.usage import FilterUsage
from collector.capture.ingest import notices
from collector.capture.ingest.functions import FOLDED, ProfileFunctions, ThreadFunctions, WasmNames
from collector.capture.ingest.thread_stream import StreamState, ThreadStream, Totals
from collector.capture.ingest.wire import (
    MAX_FUNCTION_ID,
    MAX_SOURCE_LENGTH,
    Fields,
    Hello,
    Slice,
    WireError,
    read_costs,
)
from collector.capture.options import FilterTerm, compile_filters, compile_lines
from collector.capture.samples.batch import Batch
from collector.capture.samples.recording_samples import RecordingSamples
from collector.model.counters import CALLS
from collector.model.notices import leaves_unprofiled, threads_refused
from collector.model.profile import Notice, ProfileInfo, Thread
from collector.model.samples import NO_ORIGIN, sampled_nodes
from collector.model.timeline import Event
from collector.store.reader import PARTIAL_LINES, open_with_origins, read_meta
from collector.store.schema import ProfileFileError
from collector.store.writer import ProfileWriter

MAX_THREADS = 1000
_MAX_NOTICES = 200
_REFUSALS_NAMED = 3
# Summed over slices, because on a loaded machine a single poll can take as long as real work.
_POLLING_US = 250_000
_TOTALS_INTERVAL_SECONDS = 10
_FILTER_CHECK_INTERVAL_SECONDS = 3
# Held in memory between commits, beyond which the timeline is dropped.
MAX_PENDING_BYTES = 64 << 20


@dataclass
class _Refusals:
    count: int = 0
    examples: list[str] = field(default_factory=list)
    reason: str = ""


class Recording:
    def __init__(self, path: Path, info: ProfileInfo, rules: Sequence[Rule], names: WasmNames | None) -> None:
        self._line_rules = compile_lines(info.options.get("lines", ()))
        # The functions whose lines are partial. None if that may be so of any.
        self._partial_lines: set[int] | None = set()
        self.info = info
        self.rules = rules
        self.writer = ProfileWriter(path)
        self.streams: list[ThreadStream] = []
        # Until a runtime shows up there is no file, so that pages without wasm leave nothing behind.
        self.runtimes: list[str] = []
        self.paused = bool(info.options.get("paused"))
        self.changed = False
        # While recording, so that they are no longer those of the shim's configuration.
        self.filters_changed = False
        # The second leaves out workers that only poll.
        self.last_work_at = self.last_busy_at = time.monotonic()
        self._polled_us = 0
        self.notices = list(info.warnings)
        self._functions = ProfileFunctions(self.writer, names, keep_source=info.options.get("source", True))
        self._refusals = _Refusals()
        # The keys of terminated workers that have yet to connect, or whose own workers have.
        self._terminated: deque[str] = deque(maxlen=MAX_THREADS)
        self._totals = Totals()
        self._samples = RecordingSamples(self._functions, self._totals, self.writer)
        self._filter_usage = FilterUsage()
        self._filter_notices: list[Notice] = []
        self._totals_due = time.monotonic() + _TOTALS_INTERVAL_SECONDS
        self._filter_check_due: float | None = None

    @property
    def calls(self) -> int:
        """May be read from any thread, and is then a little behind."""
        calls = 0
        for stream in list(self.streams):
            nodes = stream.node_ids
            calls += int(self._totals.counts[CALLS][nodes[~stream.is_line[: len(nodes)]]].sum())
        return calls

    def resume(self) -> None:
        """Go on with the file that an earlier connection, or an earlier collector, left."""
        (profile, origin), meta = open_with_origins(self.writer.path), read_meta(self.writer.path)
        saved, partial = meta.get("ingest"), meta.get(PARTIAL_LINES, ())
        self._partial_lines = None if partial is None else set(partial)
        if saved is None:
            raise ProfileFileError(
                f"{self.writer.path} is in the way of a recording. Move it and reload the page."
            )
        tree = profile.tree
        self.info = replace(profile.info, complete=False, end_reason="")
        self.runtimes, self.paused = saved["runtimes"], saved["paused"]
        self.notices = [Notice(**notice) for notice in saved["notices"]]
        self._refusals = _Refusals(**saved.get("refusals", {}))
        if saved.get("filters_changed"):
            self.set_filters([(kind, text) for kind, text in self.info.options["filters"]])
        self._filter_usage = FilterUsage(saved["matched"])
        self._functions.restore(profile.functions)
        self._totals = Totals(tree.counts)
        self._samples = RecordingSamples(self._functions, self._totals, self.writer)
        is_sampled = sampled_nodes(tree, profile.functions) | (origin != NO_ORIGIN)
        for thread, state in zip(profile.threads, saved["streams"], strict=True):
            stream = self._add_stream(thread, StreamState(**state))
            stream.restore(tree, np.flatnonzero((tree.thread == stream.number) & ~is_sampled))
            self._samples.restore(stream, tree, origin, is_sampled)

    def join(self, hello: Hello) -> ThreadStream:
        stream = self.stream_of(hello)
        if hello.saved > (stream.state.seq if stream else 0):
            raise WireError("the start of this recording is not in the collector's store. Reload the page")
        self.changed = True
        if stream:
            return stream
        if len(self.streams) >= MAX_THREADS:
            reason = (
                f"a recording can hold {MAX_THREADS:,} threads. Reuse workers, or record for a shorter time"
            )
            self.note_refusal(hello, reason)
            raise WireError(reason)
        if not self.streams:
            self.info = replace(self.info, started_at=hello.page_origin_ms / 1000, browser=hello.browser)
        if not self.info.url and hello.is_page:
            self.info = replace(self.info, url=hello.url)
        offset_us = round((hello.time_origin_ms - self.info.started_at * 1000) * 1000)
        state = StreamState(hello.thread, hello.is_page, offset_us, shared_clock=hello.shared_clock)
        state.terminated = hello.thread.startswith(tuple(self._terminated))
        return self._add_stream(Thread(self._unused_name(hello.name), hello.url), state)

    def note_refusal(self, hello: Hello, reason: str) -> None:
        known = self._refusals
        self._refusals = _Refusals(known.count + 1, [*known.examples, hello.name][:_REFUSALS_NAMED], reason)
        self.changed = True

    def set_filters(self, filters: Sequence[FilterTerm]) -> None:
        self.rules = compile_filters(filters)
        options = {**self.info.options, "filters": [list(term) for term in filters]}
        self.info = replace(self.info, options=options)
        self.filters_changed = self.changed = True

    def stream_of(self, hello: Hello) -> ThreadStream | None:
        return next((stream for stream in self.streams if stream.state.key == hello.thread), None)

    def apply(self, stream: ThreadStream, message: Fields) -> None:
        """A numbered message is applied once. The others can be repeated without harm."""
        seq = message.integer("seq", 1) if "seq" in message else None
        if seq is not None and seq <= stream.state.seq:
            return
        if "after" in message and message.integer("after") != stream.state.seq:
            return
        self._apply(stream, message.text("type"), message)
        stream.state.seq = seq or stream.state.seq
        self.changed = True

    def add_notice(self, notice: Notice) -> None:
        if notice not in self.notices and len(self.notices) < _MAX_NOTICES:
            self.notices.append(notice)
            self.changed = True

    def add_event(self, event: Event) -> None:
        """One that no thread sent."""
        self.writer.add_event(event)
        self.info = replace(self.info, duration_us=max(self.info.duration_us, event.end_us))
        self.changed = True

    def add_samples(self, batch: Batch, sources: Mapping[str, str]) -> None:
        for key, text in sources.items():
            self.writer.set_source(key, text)
        self._samples.add(batch)
        self.changed |= self._samples.is_waiting(self.streams)

    def commit(
        self, end_reason: str = "", *, whole: bool = True, at_rest: Container[ThreadStream] = ()
    ) -> None:
        """With an `end_reason`, it is the last, unless a thread goes on. Those `at_rest` have sent all."""
        now = time.monotonic()
        with suppress(WireError):  # The threads are told of a limit as they reach it themselves.
            last_us = self._samples.settle(self.streams, self._join_for_samples, is_last=bool(end_reason))
            self.info = replace(self.info, duration_us=max(self.info.duration_us, last_us))
        if end_reason or (self._filter_check_due is not None and now >= self._filter_check_due):
            # In a runtime that could not be profiled, no pattern had anything to match.
            is_blind = any(map(leaves_unprofiled, self.notices))
            self._filter_notices = (
                [] if is_blind else self._filter_usage.notices([*self.rules, *self._line_rules])
            )
            self._filter_check_due = None
        if (end_reason or now >= self._totals_due) and not self.writer.failed:
            self.writer.set_totals(self._totals.counts)
            self._totals_due = now + _TOTALS_INTERVAL_SECONDS
        self.info = self._current_info(end_reason, whole, at_rest)
        for stream in self.streams:
            if end_reason:
                stream.close_open_events(self.info.duration_us)
            self.writer.set_thread(stream.number, stream.thread)
        self.writer.set_info(self.info)
        self.writer.set_meta("ingest", self._resume_state())
        self.writer.commit()
        self.changed = self._filter_check_due is not None or self._samples.is_waiting(self.streams)

    def _join_for_samples(self, hello: Hello) -> ThreadStream | None:
        return None if hello.is_page or len(self.streams) >= MAX_THREADS else self.join(hello)

    def _apply(self, stream: ThreadStream, kind: str, message: Fields) -> None:
        if self.writer.pending_bytes > 2 * MAX_PENDING_BYTES:
            raise WireError("too much was sent that could not be saved")
        match kind:
            case "slice":
                self._add_slice(stream, Slice.read(message))
            case "function":
                stream.functions.define(message)
            case "functions":
                for definition in message.nested_list("list"):
                    stream.functions.define(definition)
            case "module":
                if (names := stream.functions.define_module(message)) is not None and self.rules:
                    self._note_filter_use(names.matched_rules, names.seen_names())
            case "event":
                event = stream.add_event(message)
                self.info = replace(self.info, duration_us=max(self.info.duration_us, event.end_us))
                self._samples.note_event(stream, event)
            case "attachment":
                self.writer.add_attachment(message.text("kind", 64), message.text("text", MAX_SOURCE_LENGTH))
            case "source":
                self.writer.set_source(message.text("key"), message.text("text", MAX_SOURCE_LENGTH))
            case "python-source":
                # Its coding line can name a codec that only the app has.
                with suppress(SyntaxError, ValueError, LookupError):
                    text = importlib.util.decode_source(message.binary("bytes", MAX_SOURCE_LENGTH))
                    self.writer.set_source(message.text("key"), text)
            case "runtime":
                self._add_runtime(stream, message.text("name", 32), message.integer("clockStep"))
            case "filter-use":
                self._note_filter_use(message.texts("matched"), message.texts("seen"))
            case "warning":
                code, sentence = message.text("code", 64), message.text("message")
                self.add_notice(Notice(code, sentence, message.json_object("fields")))
            case "costs":
                stream.thread = replace(stream.thread, costs=read_costs(message))
            case "partial-lines":
                self._note_partial_lines(stream, message)
            case "dropped":
                stream.state.dropped_events = message.integer("count")
            case "state":
                self.paused = message.flag("paused")
            case "busy":
                stream.state.busy = message.flag("busy")
            case "terminated":
                self._note_terminated(message.text("thread", 128))
            case "end":
                stream.end(message.integer("time"))
            case "synced":
                stream.synced_us = message.integer("time") + stream.state.offset_us
                self._samples.note_edges(stream.synced_us)
            case "samples":
                pass  # `LiveRecording` has queued them to be named.
            case _:
                raise WireError(f"there is no message type {kind[:40]!r}")

    def _add_slice(self, stream: ThreadStream, piece: Slice) -> None:
        work_us = stream.add_slice(
            piece,
            keep_spans=self.writer.pending_bytes < MAX_PENDING_BYTES,
            awaits_samples=bool(self.info.options.get("js")),
        )
        self.last_work_at = time.monotonic()
        self._polled_us += work_us
        if stream.state.is_page or self._polled_us > _POLLING_US:
            self.last_busy_at, self._polled_us = self.last_work_at, 0

    def _note_partial_lines(self, stream: ThreadStream, message: Fields) -> None:
        if "functions" not in message:
            self._partial_lines = None
        elif self._partial_lines is not None:
            ids = np.array(message.integers("functions", MAX_FUNCTION_ID), np.int64)
            self._partial_lines.update(stream.functions.to_profile_ids(ids).tolist())
        self.writer.set_meta(
            PARTIAL_LINES, None if self._partial_lines is None else sorted(self._partial_lines)
        )

    def _note_terminated(self, key: str) -> None:
        self._terminated.append(key)
        for stream in self.streams:
            stream.state.terminated |= stream.state.key.startswith(key)

    def _note_filter_use(self, matched: Iterable[str], seen: Sequence[str]) -> None:
        self._filter_usage.add([*self.rules, *self._line_rules], matched, seen)
        self._filter_check_due = time.monotonic() + _FILTER_CHECK_INTERVAL_SECONDS

    def _add_runtime(self, stream: ThreadStream, name: str, clock_step_us: int) -> None:
        clock = "shared" if stream.state.shared_clock else "performance"
        if self.runtimes and self.info.clock != clock:
            clock = "performance"
        self.info = replace(self.info, clock=clock, clock_step_us=max(self.info.clock_step_us, clock_step_us))
        self.runtimes = list(dict.fromkeys([*self.runtimes, name]))[:16]
        self.last_work_at = self.last_busy_at = time.monotonic()

    def _add_stream(self, thread: Thread, state: StreamState) -> ThreadStream:
        functions = ThreadFunctions(self._functions)
        self.streams.append(
            ThreadStream(len(self.streams), thread, state, functions, self._totals, self.writer)
        )
        return self.streams[-1]

    def _unused_name(self, name: str) -> str:
        taken = {stream.thread.name for stream in self.streams}
        candidates = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
        return next(candidate for candidate in candidates if candidate not in taken)

    def _current_info(self, end_reason: str, whole: bool, at_rest: Container[ThreadStream]) -> ProfileInfo:
        missing = list(
            notices.cut_off_notices(each for each in self.streams if end_reason and each not in at_rest)
        )
        if self._refusals.count:
            missing.append(threads_refused(**asdict(self._refusals)))
        derived = notices.stream_notices(self.streams, folded=FOLDED in self._functions)
        return replace(
            self.info,
            duration_us=max([self.info.duration_us, *(stream.thread.end_us for stream in self.streams)]),
            complete=bool(end_reason) and whole and not missing,
            end_reason=end_reason,
            dropped_events=notices.dropped_events(self.streams),
            repaired_events=notices.total_health(self.streams, "repaired"),
            warnings=[*self._stored_notices(), *self._filter_notices, *derived, *missing],
        )

    def _stored_notices(self) -> list[Notice]:
        return list(dict.fromkeys([*self.notices, *self._functions.notices, *self._samples.notices]))

    def _resume_state(self) -> dict[str, object]:
        return {
            "streams": [asdict(stream.state) for stream in self.streams],
            "runtimes": self.runtimes,
            "paused": self.paused,
            "filters_changed": self.filters_changed,
            "refusals": asdict(self._refusals),
            "matched": sorted(self._filter_usage.matched),
            "notices": [asdict(notice) for notice in self._stored_notices()],
        }
