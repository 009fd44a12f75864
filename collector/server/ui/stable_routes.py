"""The routes that other programs may rely on."""

from flask import Blueprint, Response, jsonify, request

from collector.present.exports.registry import export_stream, find_exporter
from collector.server.ui.catalog import Catalog
from collector.server.ui.downloads import as_download, export_options
from collector.server.ui.listing import list_profiles
from collector.server.ui.live import Live
from collector.store import schema
from collector.store.copying import profile_bytes
from collector.store.reader import open_profile


def stable_routes(catalog: Catalog, live: Live | None) -> Blueprint:
    routes = Blueprint("stable", __name__)

    @routes.get("/profiles")
    def profiles() -> Response:
        return jsonify(list_profiles(catalog, live))

    @routes.get("/profiles/<profile_id>/file")
    def file(profile_id: str) -> Response:
        path = catalog.path(profile_id)
        response = Response(profile_bytes(path), content_type="application/vnd.sqlite3")
        return as_download(response, path.stem + schema.SUFFIX)

    @routes.get("/profiles/<profile_id>/export/<name>")
    def export(profile_id: str, name: str) -> Response:
        path, exporter = catalog.path(profile_id), find_exporter(name)
        pieces = export_stream(open_profile(path), name, export_options(exporter, request.args))
        return as_download(Response(pieces, content_type=exporter.media_type), path.stem + exporter.suffix)

    return routes
