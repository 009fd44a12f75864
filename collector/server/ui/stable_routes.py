"""The routes that other programs may rely on."""

import re
from collections.abc import Mapping

from flask import Blueprint, Response, jsonify, request

from collector.errors import UsageError
from collector.present.exports.exporter import Exporter, ExportOptions
from collector.present.exports.registry import export_stream, find_exporter
from collector.server.ui.catalog import Catalog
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
        return _as_download(response, path.stem + schema.SUFFIX)

    @routes.get("/profiles/<profile_id>/export/<name>")
    def export(profile_id: str, name: str) -> Response:
        path, exporter = catalog.path(profile_id), find_exporter(name)
        pieces = export_stream(open_profile(path), name, _options(exporter, request.args))
        return _as_download(Response(pieces, content_type=exporter.media_type), path.stem + exporter.suffix)

    return routes


def _as_download(response: Response, name: str) -> Response:
    plain_name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    response.headers["Content-Disposition"] = f'attachment; filename="{plain_name}"'
    return response


def _options(exporter: Exporter, parameters: Mapping[str, str]) -> ExportOptions:
    texts = {}
    for name, text in parameters.items():
        if name not in exporter.options:
            takes = ", ".join(exporter.options) or "none"
            raise UsageError(f"The {exporter.name} format has no parameter {name!r}. It takes: {takes}.")
        texts[name] = text + exporter.options[name].sign if text[-1:].isdigit() else text
    return exporter.parse_options(texts)
