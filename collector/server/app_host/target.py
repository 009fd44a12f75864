"""What the user named as their app."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from starlette.types import ASGIApp

from collector.errors import CollectorError, UsageError
from collector.server.app_host.base_path import base_path
from collector.server.app_host.folder import INDEX, folder_app
from collector.server.app_host.python_script import pyodide_folder, script_app

_HOST_AND_PORT = re.compile(r"(localhost|[\d.]+|\[::1\]):\d+(/.*)?")
# JupyterLite reaches its files in another way if it finds shared memory.
_JUPYTERLITE_SETTINGS = "jupyter-lite.json"
_PAGE_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True)
class Target:
    """A URL, or a local folder, HTML file or Python script."""

    url: str | None = None
    path: Path | None = None
    pyodide: str | None = None
    follow_symlinks: bool = False

    @classmethod
    def parse(cls, text: str, pyodide: str | None = None, *, follow_symlinks: bool = False) -> Target:
        if text.startswith("file://"):
            parts = urlsplit(text)
            # A host is that of a Windows share.
            share = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
            text = share + url2pathname(parts.path)
        if re.match(r"https?://", text, re.IGNORECASE) or _HOST_AND_PORT.fullmatch(text):
            return cls(url=_checked_url(text if "://" in text else f"http://{text}"))
        path = Path(text).absolute()
        if not path.exists():
            raise CollectorError(
                f"{text} does not exist. Give a folder, an HTML file, a .py file, or a URL that starts with http://."
            )
        if path.is_file() and path.suffix.lower() not in (*_PAGE_SUFFIXES, ".py"):
            raise UsageError(f"{text} is neither HTML nor Python. Give the page that loads it.")
        return cls(path=path, pyodide=pyodide, follow_symlinks=follow_symlinks)

    def __str__(self) -> str:
        return self.url or str(self.path and self.path.resolve())

    @property
    def is_script(self) -> bool:
        return self.path is not None and self.path.is_file() and self.path.suffix.lower() == ".py"

    @property
    def needs_no_isolation(self) -> bool:
        """A server sends the headers that its app needs. A folder does not say, unless it is a known app."""
        folder = self.path and (self.path if self.path.is_dir() else self.path.parent)
        return folder is None or (folder / _JUPYTERLITE_SETTINGS).is_file()

    @property
    def entry(self) -> str:
        """The path and query of the page to open, on whichever server hosts the app."""
        if self.url:
            return urlsplit(self.url)._replace(scheme="", netloc="").geturl() or "/"
        if self.path is None or self.is_script:
            return "/"
        return quote(f"/{self._base_path}{self.path.name if self.path.is_file() else ''}")

    @property
    def _base_path(self) -> str:
        return base_path(self.path / INDEX if self.path.is_dir() else self.path) if self.path else ""

    def check_entry(self) -> None:
        if self.path and self.path.is_dir() and not (self.path / INDEX).is_file():
            pages = sorted(str(page) for page in self.path.glob("*.html"))
            remedy = (
                f"Name the page, such as {pages[0]}."
                if pages
                else "Give the folder that holds the built app."
            )
            raise CollectorError(f"{self.path} has no {INDEX}. {remedy}")

    def app(self, warn: Callable[[str], None]) -> ASGIApp:
        if self.path is None:
            # Imported late, because its WebSocket client would slow the start of every command.
            from collector.server.app_host.proxy import Proxy

            return Proxy(str(self.url))
        if self.is_script:
            return script_app(self.path, self.pyodide, warn)
        mounts = dict.fromkeys(("", self._base_path), self.path if self.path.is_dir() else self.path.parent)
        if self.pyodide:
            mounts["pyodide/"] = pyodide_folder(self.pyodide)
        return folder_app(mounts, follow_symlinks=self.follow_symlinks, warn=warn)


def _checked_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.hostname and parts.hostname.encode("idna") and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
    raise UsageError(f"{text} is not a valid URL. Write it as http://localhost:5173.")
