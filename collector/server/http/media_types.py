"""The type that a file is served with."""

import mimetypes
from pathlib import PurePath

# Browsers refuse these under another type, and the system's table can be wrong, as on Windows.
_STRICT = {
    ".html": "text/html",
    ".htm": "text/html",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".cjs": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
    ".gz": "application/gzip",
    ".tgz": "application/gzip",
}


def media_type(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    return _STRICT.get(suffix) or mimetypes.guess_type(f"file{suffix}")[0] or "application/octet-stream"
