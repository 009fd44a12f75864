"""Puts the page and the routes together. docs/ui.md describes them."""

from flask import Blueprint, Response, jsonify, send_file, send_from_directory

from collector.base.assets import asset_path
from collector.errors import CollectorError, UsageError
from collector.server.http.media_types import media_type
from collector.server.ui.catalog import Catalog, UnknownProfileError
from collector.server.ui.internal_routes import internal_routes
from collector.server.ui.live import Live
from collector.server.ui.stable_routes import stable_routes

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def create_blueprint(catalog: Catalog, live: Live | None = None) -> Blueprint:
    """Serves `/`, `/ui/` and `/api/`. With no `live`, nothing can be recorded into this collector."""
    blueprint = Blueprint("ui", __name__)
    blueprint.register_blueprint(stable_routes(catalog, live), url_prefix="/api")
    blueprint.register_blueprint(internal_routes(catalog, live), url_prefix="/api/internal")

    @blueprint.get("/")
    def page() -> Response:
        catalog.read_ahead()
        return send_file(asset_path("ui/index.html"), "text/html")

    @blueprint.get("/ui/<name>")
    def asset(name: str) -> Response:
        return send_from_directory(asset_path("ui"), name, mimetype=media_type(name))

    @blueprint.errorhandler(CollectorError)
    def explain(error: CollectorError) -> tuple[Response, int]:
        status = (
            404 if isinstance(error, UnknownProfileError) else 400 if isinstance(error, UsageError) else 422
        )
        return jsonify(error=str(error)), status

    @blueprint.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return blueprint
