"""The routes that only the page uses. They may change in any release."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, jsonify, request

from collector.errors import UsageError
from collector.present.exports.registry import EXPORTERS
from collector.present.views.answers import ANSWERS
from collector.present.views.question import parse_question
from collector.present.views.selection import Subject
from collector.present.views.snapshot import Snapshots
from collector.present.views.wire import encode
from collector.server.ui.catalog import Catalog, UnknownProfileError
from collector.server.ui.live import Live, LiveFilter
from collector.store.history.removal import delete_profile
from collector.store.labels import set_label

_LONGEST_LABEL = 200


def internal_routes(catalog: Catalog, live: Live | None) -> Blueprint:
    routes = Blueprint("internal", __name__)
    snapshots = Snapshots()

    def recording(profile_id: str) -> Live:
        if live is None or profile_id not in live.states():
            raise UsageError("This profile is no longer being recorded. Reload the app to start a new one.")
        return live

    @routes.get("/collector")
    def collector() -> Response:
        formats = [
            {"name": item.name, "description": item.description, "by_section": "section" in item.options}
            for item in EXPORTERS.values()
        ]
        return jsonify(only=catalog.only_id, editable=catalog.editable, formats=formats)

    @routes.post("/profiles/<profile_id>/answers/<name>")
    def answer(profile_id: str, name: str) -> Response:
        if name not in ANSWERS:
            raise UnknownProfileError(f"This collector has no answer named {name!r}. Reload the page.")
        body = _json_body()
        path = catalog.path(profile_id)
        read = snapshots.current if name == "status" else snapshots.last_seen
        base = read(catalog.path(str(body["base"]))) if body.get("base") else None
        result = ANSWERS[name](Subject(read(path), base), parse_question(body))
        if name == "status":
            state = live.states().get(path.stem) if live else None
            result = {**result, "live": state and asdict(state)}
        return Response(encode(result), content_type="application/octet-stream")

    @routes.post("/profiles")
    def upload() -> Response:
        return jsonify(id=catalog.add(request.stream, request.args.get("name", "The file")))

    @routes.put("/profiles/<profile_id>/label")
    def rename(profile_id: str) -> Response:
        label = _json_body().get("label")
        if not isinstance(label, str) or len(label) > _LONGEST_LABEL:
            raise UsageError(f"A name is text of at most {_LONGEST_LABEL} characters. Give a shorter one.")
        set_label(catalog.path_to_change(profile_id), label.strip())
        return jsonify({})

    @routes.delete("/profiles/<profile_id>")
    def delete(profile_id: str) -> Response:
        path = catalog.path_to_change(profile_id)
        if live and path.stem in live.states():
            raise UsageError("This profile is still being recorded. Close the app's page, then delete it.")
        delete_profile(path)
        return jsonify({})

    @routes.post("/profiles/<profile_id>/start")
    def start(profile_id: str) -> Response:
        recording(profile_id).start(profile_id)
        return jsonify({})

    @routes.post("/profiles/<profile_id>/stop")
    def stop(profile_id: str) -> Response:
        recording(profile_id).stop(profile_id)
        return jsonify({})

    @routes.put("/profiles/<profile_id>/filters")
    def set_filters(profile_id: str) -> Response:
        try:
            filters = [
                LiveFilter(str(item["pattern"]), bool(item["include"])) for item in _json_body()["filters"]
            ]
        except (KeyError, TypeError) as error:
            raise UsageError("Send filters as a list of {pattern, include}.") from error
        recording(profile_id).set_filters(profile_id, filters)
        return jsonify({})

    return routes


def _json_body() -> dict[str, Any]:
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise UsageError("Send a JSON object, with the content type application/json.")
    return body
