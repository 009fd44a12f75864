"""Steers this collector's recordings for the UI."""

import threading
from collections.abc import Mapping, Sequence

from collector.capture.ingest.hub import Hub
from collector.capture.ingest.live_recording import LiveRecording
from collector.errors import CollectorError
from collector.server.http.access import Access
from collector.server.ui.live import LiveFilter, LiveState

_ASK_AGAIN_SECONDS = 5
# A page that is free answers well within this, and is then never shown as pending.
_PROMPT_SECONDS = 0.3


class HubControls:
    def __init__(self, hub: Hub, access: Access) -> None:
        self._hub = hub
        self.shim_path = "shim.js" + (f"?token={access.page_token}" if access.page_token else "")
        # By profile, what waits for the app to heed the last start or stop.
        self._waiting: dict[str, threading.Thread] = {}

    def states(self) -> Mapping[str, LiveState]:
        return {key: self._state(key, live) for key, live in self._hub.recordings().items()}

    def start(self, profile_id: str) -> None:
        self._set_paused(profile_id, paused=False)

    def stop(self, profile_id: str) -> None:
        self._set_paused(profile_id, paused=True)

    def set_filters(self, profile_id: str, filters: Sequence[LiveFilter]) -> None:
        live = self._find(profile_id)
        # The UI edits patterns only, so a callspec stays in front of them.
        kept = [(kind, text) for kind, text in live.recording.info.options["filters"] if kind == "callspec"]
        live.set_filters(
            [*kept, *(("include" if item.include else "exclude", item.pattern) for item in filters)]
        )

    def _find(self, profile_id: str) -> LiveRecording:
        if live := self._hub.recordings().get(profile_id):
            return live
        raise CollectorError("That recording has ended. Reload the app to start a new one.")

    def _set_paused(self, profile_id: str, *, paused: bool) -> None:
        live = self._find(profile_id)
        live.set_paused(paused)

        def wait() -> None:
            # A thread takes commands in order, so one that answers this has heeded the other.
            while not (live.closed or live.sync(_ASK_AGAIN_SECONDS)):
                if self._waiting[profile_id] is not waiter:
                    return

        waiter = self._waiting[profile_id] = threading.Thread(target=wait, daemon=True)
        waiter.start()
        waiter.join(_PROMPT_SECONDS)

    def _state(self, profile_id: str, live: LiveRecording) -> LiveState:
        terms = live.recording.info.options["filters"]
        filters = [LiveFilter(text, kind == "include") for kind, text in terms if kind != "callspec"]
        waiter = self._waiting.get(profile_id)
        return LiveState(live.recording.paused, filters, pending=waiter is not None and waiter.is_alive())
