"""All the recordings that one collector is receiving."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from collector.capture.ingest.functions import WasmNames
from collector.capture.ingest.live_recording import LiveRecording, Peer, Send
from collector.capture.ingest.recording import Recording
from collector.capture.ingest.wire import Fields, Hello, WireError
from collector.capture.options import RecordingOptions
from collector.capture.samples.batch import Delivery
from collector.capture.samples.scripts import Fetch
from collector.errors import CollectorError
from collector.model.profile import ProfileInfo
from collector.store.folder import Store, profile_id_for

SAVE_INTERVAL_SECONDS = 0.25
_SUSPEND_WAIT_SECONDS = 1.0
# A kind in runtime_hooks/warnings.ts.
_SHIM_LATE = "shim-late"


class HubListener:
    """Told what happens, from the hub's own thread."""

    def started(self, info: ProfileInfo) -> None: ...

    def ended(self, info: ProfileInfo) -> None: ...

    def problem(self, message: str) -> None: ...


class Hub:
    def __init__(
        self,
        store: Store,
        options: RecordingOptions,
        describe: Callable[[str], ProfileInfo],
        names: WasmNames | None = None,
        listener: HubListener | None = None,
        fetch: Fetch = lambda _url: None,
    ) -> None:
        """`describe` gives the first facts about a new profile, from its id. `fetch` reads scripts."""
        self._fetch = fetch
        self.listener = listener or HubListener()
        self._store = store
        self._options = options
        self._describe = describe
        self._names = names
        self._lock = threading.Lock()
        self._recordings: dict[str, LiveRecording] = {}
        self._awaited: set[str] = set()
        self._announced: set[LiveRecording] = set()
        self._told: set[LiveRecording] = set()
        self._stopping = threading.Event()
        self._saver = threading.Thread(target=self._keep_saving, name="wasmscope saver", daemon=True)

    def start(self) -> None:
        self._saver.start()

    def stop(self) -> None:
        self._stopping.set()
        self._saver.join()
        for live in self._snapshot().values():
            self._tend(live, lambda live: live.suspend(_SUSPEND_WAIT_SECONDS))

    def recordings(self) -> Mapping[str, LiveRecording]:
        """Those that pages are connected to now, by profile id."""
        return {key: live for key, live in self._snapshot().items() if live.is_connected and not live.closed}

    def expect(self, key: str, path: Path, info: ProfileInfo) -> LiveRecording:
        """Prepare a recording that goes to `path` and lasts until its `finish`."""
        live = LiveRecording(
            Recording(path, info, self._options.rules, self._names), self._fetch, awaited=True
        )
        with self._lock:
            self._recordings[profile_id_for(key)] = live
            self._awaited.add(profile_id_for(key))
        return live

    def connect(self, hello: Hello, send: Send) -> tuple[LiveRecording, Peer]:
        while True:
            live = self._find_or_open(profile_id_for(hello.recording))
            if peer := live.connect(hello, send):
                return live, peer

    def refuse(self, hello: Hello, reason: str) -> None:
        """Its page's profile, if there is one, says that this thread is missing."""
        if live := self._snapshot().get(profile_id_for(hello.recording)):
            live.refuse(hello, reason)

    def part(self, parting: Fields) -> None:
        hello = Hello.read(parting.nested("hello"))
        if live := self._snapshot().get(profile_id_for(hello.recording)):
            live.part(hello, parting)

    def add_samples(self, delivery: Delivery) -> None:
        if live := self._snapshot().get(profile_id_for(delivery.hello.recording)):
            live.add_samples(delivery)

    def _find_or_open(self, profile_id: str) -> LiveRecording:
        with self._lock:
            live = self._recordings.get(profile_id)
            if live and not live.closed:
                return live
            if profile_id in self._awaited:
                raise WireError("this recording has ended")
            if self._stopping.is_set():
                raise ConnectionError("the collector is stopping")
            path = self._store.path_for(profile_id)
            recording = Recording(path, self._describe(profile_id), self._options.rules, self._names)
            if path.exists():
                recording.resume()
            live = self._recordings[profile_id] = LiveRecording(recording, self._fetch)
            return live

    def _snapshot(self) -> dict[str, LiveRecording]:
        with self._lock:
            return dict(self._recordings)

    def _keep_saving(self) -> None:
        while not self._stopping.wait(SAVE_INTERVAL_SECONDS):
            for live in self._snapshot().values():
                self._tend(live, _save_or_close)

    def _tend(self, live: LiveRecording, step: Callable[[LiveRecording], None]) -> None:
        was_failing = live.save_error is not None
        try:
            step(live)
        except CollectorError as error:
            self.listener.problem(f"The end of profile {live.recording.info.id} was not saved. {error}")
        if live.save_error and not was_failing:
            self.listener.problem(f"{live.save_error} The page keeps its counts, and saving is tried again.")
        if live.recording.runtimes and live not in self._announced:
            self._announced.add(live)
            self.listener.started(live.recording.info)
        if not live.recording.runtimes:
            self._tell_what_is_missed(live)
        if live.closed:
            self._told.discard(live)
            with self._lock:
                self._recordings = {
                    key: other for key, other in self._recordings.items() if other is not live
                }
            if live in self._announced:
                self._announced.remove(live)
                self.listener.ended(live.recording.info)

    def _tell_what_is_missed(self, live: LiveRecording) -> None:
        """A page whose only module came before the shim leaves no profile that could say so."""
        late = [notice.message for notice in live.recording.notices if notice.code == _SHIM_LATE]
        if late and live not in self._told:
            self._told.add(live)
            self.listener.problem(late[0])


def _save_or_close(live: LiveRecording) -> None:
    live.save()
    live.close_if_deserted()
