"""The HTTP routes that the profiled page may use. Only that of `cell_routes` reads a profile."""

from collections.abc import Iterable

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from collector.capture.ingest import wire
from collector.capture.ingest.hub import Hub
from collector.capture.samples.batch import Delivery
from collector.server.http.access import Access

MAX_UPLOAD_BYTES = 1 << 30


def create_page_app(hub: Hub, access: Access, blueprints: Iterable[Blueprint]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    for blueprint in blueprints:
        app.register_blueprint(blueprint)

    @app.before_request
    def check_origin() -> Response | None:
        if access.may_record(request.origin):
            return None
        return _plain(
            f"{request.origin} may not record here. To allow it, add --allow-origin {request.origin}", 403
        )

    @app.after_request
    def allow_reading(response: Response) -> Response:
        if request.origin and access.may_record(request.origin):
            response.headers["Access-Control-Allow-Origin"] = request.origin
            response.headers["Access-Control-Allow-Headers"] = "*"
            response.headers["Access-Control-Expose-Headers"] = "*"
            response.headers["Access-Control-Max-Age"] = "600"
        response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.vary.add("Origin")
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        return _plain(error.description or error.name, error.code or 500)

    @app.errorhandler(RequestEntityTooLarge)
    def refuse_size(_error: RequestEntityTooLarge) -> Response:
        limit_mb = (request.max_content_length or MAX_UPLOAD_BYTES) >> 20
        return _plain(f"it is larger than {limit_mb} MB. Strip its debug sections into a side file.", 413)

    @app.post("/alive")
    def alive() -> Response:
        return Response(status=204)

    @app.post("/parting")
    def parting() -> Response:
        request.max_content_length = wire.MAX_MESSAGE_BYTES
        try:
            hub.part(wire.decode(request.get_data()))
        except wire.WireError as error:
            return _plain(str(error), 400)
        return Response(status=204)

    @app.post("/samples")
    def samples() -> Response:
        request.max_content_length = wire.MAX_MESSAGE_BYTES
        try:
            hub.add_samples(Delivery.read(request.get_data()))
        except wire.WireError as error:
            return _plain(str(error), 400)
        return Response(status=204)

    return app


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")
