"""Serves a folder: nothing outside it, and no dotfiles."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from flask import Flask, redirect, request, send_file
from starlette.types import ASGIApp
from werkzeug import Response

from collector.server.http.asgi import from_flask

INDEX = "index.html"
# The system's own table can lack these, or be wrong, as on Windows.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".wasm": "application/wasm",
    # Sent as they are: with a guessed Content-Encoding the browser would unpack them.
    ".gz": "application/gzip",
    ".tgz": "application/gzip",
    ".br": "application/octet-stream",
}


def folder_app(
    mounts: Mapping[str, Path],
    *,
    follow_symlinks: bool = False,
    warn: Callable[[str], None] = lambda _text: None,
) -> ASGIApp:
    """`mounts` maps a URL prefix, such as `""` or `"pyodide/"`, to a folder."""
    app = Flask(__name__, static_folder=None)
    roots = {prefix: mounts[prefix].resolve() for prefix in sorted(mounts, key=len, reverse=True)}

    @app.get("/")
    @app.get("/<path:name>")
    def serve(name: str = "") -> Response:
        prefix = next((prefix for prefix in roots if name.startswith(prefix)), None)
        parts = [part for part in name.removeprefix(prefix or "").split("/") if part]
        if prefix is None or any(part.startswith(".") or set(part) & set("\\:\0") for part in parts):
            return _missing(name)
        root = roots[prefix]
        path = root.joinpath(*parts)
        try:
            if path.is_dir() and name and not name.endswith("/"):
                query = request.query_string.decode("latin-1")
                return redirect(f"/{quote(name)}/" + (f"?{query}" if query else ""))
            if path.is_dir():
                path /= INDEX
            elif not path.exists() and not path.suffix and "text/html" in request.headers.get("Accept", ""):
                # A route of a single-page app.
                path = root / INDEX
            if not path.is_file():
                return _missing(name)
            if not follow_symlinks and not _is_inside(path, root):
                text = f"/{name} is a link that leaves the served folder. To serve it, add --follow-symlinks."
                warn(text)
                return Response(text, 403, mimetype="text/plain")
            return send_file(path, _TYPES.get(path.suffix.lower()), max_age=0)
        except OSError:
            return _missing(name)

    return from_flask(app)


def _is_inside(path: Path, root: Path) -> bool:
    real = path.resolve()
    return (
        real.is_relative_to(root)
        and not real.name.startswith(".")
        and ".git" not in real.relative_to(root).parts
    )


def _missing(name: str) -> Response:
    return Response(f"/{name} is not in the served folder.", 404, mimetype="text/plain")
