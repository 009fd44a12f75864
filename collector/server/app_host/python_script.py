"""Makes a page that runs one Python file in Pyodide, with the files beside it."""

from __future__ import annotations

import asyncio
import importlib.util
import io
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from collector.errors import UsageError
from collector.server.app_host.folder import folder_app
from collector.server.http.asgi import (
    routed,
    text_response,
)

DEFAULT_PYODIDE = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"
# The page sets this to `{error}` when the script is over; `error` is null if all went well.
OUTCOME = "wasmscopeScriptOutcome"
_INSTALLED_PYODIDE = Path("node_modules/pyodide")
_PAGE = Path(__file__).with_name("python_script.html")
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages"}
_MAX_FILES = 3000
_MAX_BYTES = 30 << 20


def pyodide_folder(text: str) -> Path:
    folder = Path(text)
    if not (folder / "pyodide.mjs").is_file():
        raise UsageError(
            f"--pyodide {text} is not a folder with pyodide.mjs in it. "
            "`npm install pyodide` makes one at node_modules/pyodide."
        )
    return folder


def script_app(script: Path, pyodide: str | None, warn: Callable[[str], None]) -> ASGIApp:
    location = pyodide or (str(_INSTALLED_PYODIDE) if _INSTALLED_PYODIDE.is_dir() else DEFAULT_PYODIDE)
    is_url = location.startswith(("http://", "https://"))
    files = folder_app({} if is_url else {"pyodide/": pyodide_folder(location)}, follow_symlinks=True)
    base = (
        location.removesuffix("pyodide.mjs").removesuffix("pyodide.js").rstrip("/") if is_url else "/pyodide"
    )
    settings = json.dumps({"pyodide": f"{base}/", "script": script.name, "outcome": OUTCOME})
    page = _PAGE.read_text(encoding="utf-8").replace("SETTINGS", settings.replace("<", "\\u003c"))

    async def archive(scope: Scope, receive: Receive, send: Send) -> None:
        content = await asyncio.to_thread(_archive, script, warn)
        await Response(content, headers={"cache-control": "no-store"})(scope, receive, send)

    def route(request: HTTPConnection) -> ASGIApp:
        if request["type"] != "http" or request["path"] == "/":
            return text_response(page, media_type="text/html")
        if request["path"] == "/source":
            return _source(script)
        return archive if request["path"] == "/files.zip" else files

    return routed(route)


def _source(script: Path) -> Response:
    try:
        return text_response(importlib.util.decode_source(script.read_bytes()))
    except (OSError, SyntaxError, ValueError) as error:
        return text_response(f"Cannot read {script.name}: {error}. Save it as UTF-8.", 422)


def _archive(script: Path, warn: Callable[[str], None]) -> bytes:
    """Python files first, nearest first, so that a limit drops what matters least."""
    neighbours = sorted(_neighbours(script), key=lambda path: (path.suffix != ".py", len(path.parts)))
    buffer, size, left_out = io.BytesIO(), 0, []
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        archive.write(script, script.name)
        for count, path in enumerate(neighbours):
            if count >= _MAX_FILES or size + path.stat().st_size > _MAX_BYTES or not os.access(path, os.R_OK):
                left_out.append(path)
            else:
                size += path.stat().st_size
                archive.write(path, path.relative_to(script.parent))
    if left_out:
        warn(
            f"{len(left_out)} files beside {script.name}, such as {left_out[0].name}, were not copied into "
            "Pyodide. If it needs them, move it to a smaller folder."
        )
    return buffer.getvalue()


def _neighbours(script: Path) -> Iterator[Path]:
    seen = 0
    for folder, folders, names in os.walk(script.parent):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS
        )
        # A script in a home folder must not set off a walk of the whole disk.
        seen += len(names) + len(folders)
        if seen > 2 * _MAX_FILES:
            folders.clear()
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            if path != script and path.suffix != ".wprof" and path.is_file() and not path.is_symlink():
                yield path
