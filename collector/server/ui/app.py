"""The UI and its API, for this origin alone."""

from flask import Flask
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from collector.capture.ingest.hub import Hub
from collector.server.http.access import Access, guarded, is_same_origin
from collector.server.http.asgi import (
    from_flask,
    routed,
    text_response,
)
from collector.server.ui import Catalog, create_blueprint
from collector.server.ui.hub_controls import HubControls


def create_ui_app(catalog: Catalog, access: Access, hub: Hub | None = None) -> ASGIApp:
    flask_app = Flask(__name__, static_folder=None)
    flask_app.register_blueprint(create_blueprint(catalog, HubControls(hub, access) if hub else None))
    inner = from_flask(flask_app)

    def check_origin(request: HTTPConnection) -> ASGIApp:
        if request["type"] == "http" and is_same_origin(request):
            return inner
        return text_response("Only wasmscope's own pages may read or change profiles.", 403)

    return guarded(routed(check_origin), access, access.token)
