"""How a page gets the edits that let it stand in for functions of a runtime: it sends the runtime's bytes."""

from flask import Blueprint, Response, abort, jsonify, request

from collector.errors import CollectorError
from collector.runtimes.patch import growable_table_edits, hook_edits
from collector.runtimes.registry import runtime_named
from collector.wasm.parser import MAX_MODULE_BYTES, parse_module


def blueprint() -> Blueprint:
    routes = Blueprint("hooks", __name__)

    @routes.post("/hooks/<runtime>")
    def hooks(runtime: str) -> Response:
        locate = runtime_named(runtime).hooks or abort(404)
        request.max_content_length = MAX_MODULE_BYTES
        try:
            module = parse_module(request.get_data(cache=False), "the runtime")
            edits = sorted([*hook_edits(module, locate(module)), *growable_table_edits(module)])
        except CollectorError as error:
            return jsonify(unrecognised=str(error).removesuffix("."))
        return jsonify(edits=[(start, end, list(new)) for start, end, new in edits])

    return routes
