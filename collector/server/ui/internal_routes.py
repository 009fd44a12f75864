"""The routes that only the page uses. They may change in any release."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, jsonify, request

from collector.capture.filters.patterns import compile_pattern
from collector.capture.filters.rules import selects
from collector.capture.filters.usage import FilterUsage
from collector.errors import UsageError
from collector.present.exports.html import write_comparison
from collector.present.exports.registry import EXPORTERS
from collector.present.views.answers import ANSWERS
from collector.present.views.question import parse_question
from collector.present.views.subject import Subject
from collector.present.views.wire import encode
from collector.server.ui.catalog import Catalog, UnknownProfileError
from collector.server.ui.downloads import as_download, export_options
from collector.server.ui.live import Live, LiveFilter
from collector.store.history.removal import delete_profile
from collector.store.history.renaming import rename_run
from collector.store.reader import open_profile

_LONGEST_LABEL = 200


def internal_routes(catalog: Catalog, live: Live | None) -> Blueprint:
    routes = Blueprint("internal", __name__)
    snapshots = catalog.snapshots

    def recording(profile_id: str) -> Live:
        if live is None or profile_id not in live.states():
            raise UsageError("This profile is no longer being recorded. Reload the app to start a new one.")
        return live

    @routes.get("/collector")
    def collector() -> Response:
        formats = [
            {"name": item.name, "description": item.description, "runtime": item.runtime}
            for item in EXPORTERS.values()
        ]
        return jsonify(
            only=catalog.only_id, editable=catalog.editable, shim=live and live.shim_path, formats=formats
        )

    @routes.post("/profiles/<profile_id>/answers/<name>")
    def answer(profile_id: str, name: str) -> Response:
        if name not in ANSWERS:
            raise UnknownProfileError(f"This collector has no answer named {name!r}. Reload the page.")
        body = _json_body()
        path = catalog.path(profile_id)
        read = snapshots.current if name == "status" else snapshots.last_seen
        base = read(catalog.path(str(body["base"]))) if body.get("base") else None
        result = ANSWERS[name](Subject(read(path), base, body.get("swapped") is True), parse_question(body))
        if name == "status":
            state = live.states().get(path.stem) if live else None
            result = {**result, "live": state and asdict(state)}
        return Response(encode(result), content_type="application/octet-stream")

    @routes.get("/profiles/<profile_id>/comparison")
    def comparison(profile_id: str) -> Response:
        parameters, exporter = request.args.to_dict(), EXPORTERS["html"]
        base, new = catalog.path(parameters.pop("base", "")), catalog.path(profile_id)
        pieces = write_comparison(open_profile(base), open_profile(new), export_options(exporter, parameters))
        name = f"{base.stem}-to-{new.stem}{exporter.suffix}"
        return as_download(Response(pieces, content_type=exporter.media_type), name)

    @routes.post("/profiles")
    def upload() -> Response:
        return jsonify(id=catalog.add(request.stream, request.args.get("name", "The file")))

    @routes.put("/profiles/<profile_id>/label")
    def rename(profile_id: str) -> Response:
        label = _json_body().get("label")
        if not isinstance(label, str) or len(label) > _LONGEST_LABEL:
            raise UsageError(f"A name is text of at most {_LONGEST_LABEL} characters. Give a shorter one.")
        rename_run(catalog.path_to_change(profile_id), label.strip())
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
        recording(profile_id).set_filters(profile_id, _filters())
        return jsonify({})

    @routes.post("/profiles/<profile_id>/filters/check")
    def check_filters(profile_id: str) -> Response:
        rules = [compile_pattern(item.pattern, include=item.include) for item in _filters()]
        functions = snapshots.current(catalog.path(profile_id)).profile.functions
        matched: set[str] = set()
        for function in functions:
            selects(rules, {"name": function.name, "runtime": function.runtime}, matched)
        usage = FilterUsage()
        usage.add(rules, matched, [function.name for function in functions])
        return jsonify(unmatched=[notice.message for notice in usage.notices(rules)])

    return routes


def _filters() -> list[LiveFilter]:
    try:
        return [LiveFilter(str(item["pattern"]), bool(item["include"])) for item in _json_body()["filters"]]
    except (KeyError, TypeError) as error:
        raise UsageError("Send filters as a list of {pattern, include}.") from error


def _json_body() -> dict[str, Any]:
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise UsageError("Send a JSON object, with the content type application/json.")
    return body
