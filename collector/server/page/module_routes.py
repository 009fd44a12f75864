"""How a page gets a module probed. It sends bytes; no URL or path that it names is ever opened here."""

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import RequestEntityTooLarge

from collector.capture.instrument.instrumenter import Instrumenter
from collector.capture.instrument.rewriter import Engine
from collector.capture.instrument.scan import Exceptions
from collector.errors import CollectorError
from collector.symbols.side_files import side_file_urls
from collector.wasm.parser import MAX_MODULE_BYTES

_MAX_URL_LENGTH = 2000
_MAX_QUESTION_BYTES = 1 << 20


def blueprint(instrumenter: Instrumenter, *, tell_names: bool = False) -> Blueprint:
    """`tell_names` lets pages learn names that may come from private symbol files."""
    routes = Blueprint("instrument", __name__)

    @routes.before_request
    def allow_large_bodies() -> None:
        request.max_content_length = MAX_MODULE_BYTES

    @routes.post("/modules")
    def offer() -> Response:
        """The body is a module, or is empty to ask whether the one with `?hash=` is already here."""
        data = request.get_data(cache=False)
        cached = instrumenter.add(data, _url()) if data else instrumenter.cached(request.args.get("hash", ""))
        if not cached:
            # Not a 404, which the browser would log as the page's error.
            return jsonify(None)
        return jsonify(hash=cached.hash, sideFiles=side_file_urls(cached.module, _url()))

    @routes.post("/modules/<module_hash>/probed")
    def probe(module_hash: str) -> Response:
        """The body is a form of the side files that were found, each named by its position in `sideFiles`.

        For a .NET runtime that has compiled methods, it also has the app's assemblies.
        """
        cached = instrumenter.cached(module_hash)
        if not cached:
            return _refusal("The collector no longer has this module. Reload the page.", 404)
        exceptions = request.args.get("exceptions", "")
        if exceptions not in list(Exceptions):
            return _refusal(f"`exceptions` must be one of {', '.join(Exceptions)}.", 400)
        side_files = {
            url: request.files[str(position)].read()
            for position, url in enumerate(side_file_urls(cached.module, _url()))
            if str(position) in request.files
        }
        engine = Engine(Exceptions(exceptions), inline=request.args.get("inline") == "true")
        probed = instrumenter.probe(
            cached,
            _url(),
            side_files,
            engine,
            heap=request.args.get("heap") == "true",
            assemblies=[
                file.read() for field, file in request.files.items() if field.startswith("assembly-")
            ],
            native=request.args.get("native") != "false",
        )
        return Response(probed, mimetype="application/wasm")

    @routes.post("/names")
    def names() -> Response:
        """For `--marks`. The body is a JSON list of `{hash, index}`."""
        request.max_content_length = _MAX_QUESTION_BYTES
        places = request.get_json(force=True, silent=True)
        if not tell_names or not isinstance(places, list):
            return _refusal("Names are given only with --marks, for a JSON list of {hash, index}.", 400)
        return jsonify([_definition(instrumenter, place) for place in places])

    @routes.errorhandler(CollectorError)
    def refuse(error: CollectorError) -> Response:
        return _refusal(str(error), 422)

    @routes.errorhandler(RequestEntityTooLarge)
    def refuse_size(_: RequestEntityTooLarge) -> Response:
        return _refusal("The module or its symbol files exceed 1 GB. Pass large symbols with --symbols.", 413)

    return routes


def _definition(instrumenter: Instrumenter, place: object) -> dict[str, object] | None:
    match place:
        case {"hash": str(digest), "index": int(index)}:
            if (module := instrumenter.find(digest)) and 0 <= index < len(module):
                function = module.function(index)
                return {key: getattr(function, key) for key in ("name", "runtime", "module", "file", "line")}
    return None


def _url() -> str:
    return request.args.get("url", "")[:_MAX_URL_LENGTH]


def _refusal(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")
