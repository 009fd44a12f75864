"""The UI and its API, for this origin alone."""

from collections.abc import Mapping, Sequence

from flask import Flask
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from collector.capture.ingest.hub import Hub
from collector.capture.ingest.live_recording import LiveRecording
from collector.errors import CollectorError
from collector.server.http.access import Access, guarded, is_same_origin
from collector.server.http.asgi import (
    from_flask,
    routed,
    text_response,
)
from collector.server.ui import Catalog, LiveFilter, LiveState, create_blueprint


def create_ui_app(catalog: Catalog, access: Access, hub: Hub | None = None) -> ASGIApp:
    flask_app = Flask(__name__, static_folder=None)
    flask_app.register_blueprint(create_blueprint(catalog, _HubControls(hub) if hub else None))
    inner = from_flask(flask_app)

    def check_origin(request: HTTPConnection) -> ASGIApp:
        if request["type"] == "http" and is_same_origin(request):
            return inner
        return text_response("Only wasmscope's own pages may read or change profiles.", 403)

    return guarded(routed(check_origin), access, access.token)


class _HubControls:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def states(self) -> Mapping[str, LiveState]:
        return {profile_id: _state(live) for profile_id, live in self._hub.recordings().items()}

    def start(self, profile_id: str) -> None:
        self._find(profile_id).set_paused(False)

    def stop(self, profile_id: str) -> None:
        self._find(profile_id).set_paused(True)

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


def _state(live: LiveRecording) -> LiveState:
    terms = live.recording.info.options["filters"]
    filters = [LiveFilter(text, kind == "include") for kind, text in terms if kind != "callspec"]
    return LiveState(live.recording.paused, filters)
