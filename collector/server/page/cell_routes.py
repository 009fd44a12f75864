"""For `%%wasmscope`: the one thing that a page may read, a report on a section of its own recording."""

from collections.abc import Callable
from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, request

from collector.capture.ingest.hub import Hub
from collector.errors import CollectorError
from collector.present.report.cell import cell_report
from collector.store.folder import profile_id_for
from collector.store.reader import open_profile

_MAX_QUESTION_BYTES = 1 << 16
_ARRIVAL_WAIT_SECONDS = 30
_PRIVATE_NAMES = "With --symbols, the figures are only in the UI, so that a page cannot read private names."


def blueprint(hub: Hub, has_ui: Callable[[], bool], *, has_private_names: bool) -> Blueprint:
    routes = Blueprint("cells", __name__)

    @routes.post("/cell")
    def cell() -> Response | tuple[str, int]:
        """The recording's key is a secret of its page. A profile's id does not lead back to it."""
        request.max_content_length = _MAX_QUESTION_BYTES
        match request.get_json(force=True, silent=True):
            case {"recording": str(key), "thread": str(thread), "after": int(after), "section": str(section)}:
                live = hub.recordings().get(profile_id_for(key))
            case _:
                return "Give a JSON object with recording, thread, after and section.", 400
        if not live or not live.save_once_received(thread, after, _ARRIVAL_WAIT_SECONDS):
            return "There is no such recording.", 404
        place: dict[str, object] = {"profile": live.recording.info.id, "section": section, "tab": "tree"}
        place["thread"] = number = next(
            each.number for each in live.recording.streams if each.state.key == thread
        )
        text = _PRIVATE_NAMES
        try:
            if not has_private_names:
                text, place["occurrence"] = cell_report(
                    open_profile(live.recording.writer.path), section, number
                )
        except CollectorError as error:
            text = str(error)
        return jsonify(text=text, link=f"/#{urlencode(place)}" if has_ui() else "")

    return routes
