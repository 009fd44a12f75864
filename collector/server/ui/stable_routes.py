"""The routes that other programs may rely on."""

import re
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, jsonify, request

from collector.base.units import parse_duration
from collector.errors import UsageError
from collector.present.exports.exporter import Exporter, ExportOptions
from collector.present.exports.registry import export_stream, find_exporter
from collector.server.ui.catalog import Catalog
from collector.server.ui.listing import list_profiles
from collector.server.ui.live import Live
from collector.store import schema
from collector.store.copying import profile_bytes
from collector.store.reader import open_profile

_OPTION_OF_PARAMETER = {
    "section": "section",
    "min-duration": "min_duration_us",
    "metric": "metric",
    "share": "share",
}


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
    known = [name for name, option in _OPTION_OF_PARAMETER.items() if option in exporter.options]
    options: dict[str, Any] = {}
    for name, text in parameters.items():
        if name not in known:
            takes = ", ".join(known) or "none"
            raise UsageError(f"The {exporter.name} format has no parameter {name!r}. It takes: {takes}.")
        options[_OPTION_OF_PARAMETER[name]] = _value(name, text)
    return ExportOptions(**options)


def _value(name: str, text: str) -> object:
    if name == "min-duration":
        return parse_duration(text)
    if name == "metric" and text not in ("time", "calls"):
        raise UsageError(f"Bad metric {text!r}. Use time or calls.")
    if name == "share":
        percent = re.fullmatch(r"(\d{1,3}(?:\.\d+)?)%?", text)
        if not (percent and 0 < float(percent[1]) <= 100):
            raise UsageError(f"Bad share {text!r}. Give a percentage above 0 and up to 100, such as 90.")
        return float(percent[1]) / 100
    return text
