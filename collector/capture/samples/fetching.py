"""Reads the app's scripts and source maps."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx

MAX_SCRIPT_MB = 64
_TIMEOUT_SECONDS = 5
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".map")


def read_file(url: str) -> str | None:
    """The script at a `file:` URL or an absolute path. No other kind of file is read."""
    path = Path(url2pathname(urlsplit(url).path) if url.startswith("file:") else url)
    is_share = path.as_posix().startswith("//")
    if is_share or not (path.is_absolute() and path.suffix in _SCRIPT_SUFFIXES):
        return None
    if not path.is_file():
        raise OSError("there is no such file")
    _check_size(path.stat().st_size)
    return path.read_text(encoding="utf-8-sig", errors="replace")


def fetch_script(url: str, *, admits: Callable[[str], bool], reads_files: bool) -> str | None:
    """`admits` judges an origin."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return read_file(url) if reads_files else None
    if not admits(f"{parts.scheme}://{parts.netloc}"):
        return None
    try:
        # Development servers sign their own certificates.
        with httpx.stream("GET", url, timeout=_TIMEOUT_SECONDS, verify=False, trust_env=False) as response:
            if response.status_code != 200:
                raise OSError(f"its server answered {response.status_code}")
            body = bytearray()
            for piece in response.iter_bytes():
                body += piece
                _check_size(len(body))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise OSError("its server did not answer") from error
    return body.decode("utf-8-sig", errors="replace")


def _check_size(size: int) -> None:
    if size > MAX_SCRIPT_MB << 20:
        raise OSError(f"it is larger than {MAX_SCRIPT_MB} MB")
