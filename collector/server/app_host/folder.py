"""Serves a folder: nothing outside it, and no dotfiles."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from flask import Flask, redirect, request, send_file
from starlette.types import ASGIApp
from werkzeug import Response
from werkzeug.exceptions import RequestedRangeNotSatisfiable

from collector.server.app_host import trunk
from collector.server.app_host.precompressed import ENCODINGS, compressed_twin, is_for_the_browser
from collector.server.http.asgi import from_flask, routed
from collector.server.http.media_types import media_type

INDEX = "index.html"
# A browser looks for a page's own charset in this many bytes.
_PRESCAN_BYTES = 1024
_OWN_CHARSET = re.compile(rb"<meta\s[^>]*charset\s*=", re.IGNORECASE)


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
        prefix = next((prefix for prefix in roots if f"{name}/".startswith(prefix)), None)
        parts = [part for part in f"{name}/".removeprefix(prefix or "").split("/") if part]
        if prefix is None or any(part.startswith(".") or set(part) & set("\\:\0") for part in parts):
            return _missing(name)
        root = roots[prefix]
        path = root.joinpath(*parts)
        try:
            page = Path(f"{path}.html")
            if parts and not path.is_file() and not (path / INDEX).is_file() and page.is_file():
                path = page
            elif path.is_dir() and name and not name.endswith("/"):
                query = request.query_string.decode("latin-1")
                return redirect(f"/{quote(name)}/" + (f"?{query}" if query else ""))
            elif path.is_dir():
                path /= INDEX
            elif not path.exists() and not path.suffix and "text/html" in request.headers.get("Accept", ""):
                # A route of a single-page app.
                path = root / INDEX
            asked_for = path
            if not path.is_file():
                if not (twin := compressed_twin(path)):
                    return _missing(name)
                path = twin
            if not follow_symlinks and not _is_inside(path, root):
                text = f"/{name} is a link that leaves the served folder. To serve it, add --follow-symlinks."
                warn(text)
                return Response(text, 403, mimetype="text/plain")
            destination = request.headers.get("Sec-Fetch-Dest")
            is_encoded = path.suffix in ENCODINGS and (
                path != asked_for or is_for_the_browser(path, root, destination)
            )
            return _file_response(path, is_encoded=is_encoded)
        except OSError:
            return _missing(name)

    files = from_flask(app)
    return routed(
        lambda asked: (
            trunk.silent_socket
            if asked["type"] == "websocket" and asked["path"] in trunk.RELOAD_SOCKETS
            else files
        )
    )


def _file_response(path: Path, *, is_encoded: bool) -> Response:
    kind = media_type(path.stem if is_encoded else path.name)
    page = path.read_bytes() if kind == "text/html" and not is_encoded else b""
    if (filled := trunk.with_address(page, request.host)) != page:
        return Response(filled, mimetype=kind)
    try:
        response = send_file(path, kind, max_age=0)
    except RequestedRangeNotSatisfiable:
        # Werkzeug also refuses several ranges, other units and long suffixes. They get the whole file.
        asked, size = request.range, path.stat().st_size
        if asked and asked.units == "bytes" and all(start >= size for start, _end in asked.ranges):
            raise
        response = send_file(path, kind, max_age=0, conditional=False)
    # A charset here would overrule the one that the page names, which its scripts and styles inherit.
    if kind != "text/html" or is_encoded or _OWN_CHARSET.search(page, 0, _PRESCAN_BYTES):
        response.content_type = kind
    if is_encoded:
        response.content_encoding = ENCODINGS[path.suffix]
    return response


def _is_inside(path: Path, root: Path) -> bool:
    real = path.resolve()
    return (
        real.is_relative_to(root)
        and not real.name.startswith(".")
        and ".git" not in real.relative_to(root).parts
    )


def _missing(name: str) -> Response:
    return Response(f"/{name} is not in the served folder.", 404, mimetype="text/plain")
