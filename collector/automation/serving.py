"""A file server for suites that have none of their own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from collector.errors import UsageError
from collector.server.app_host.folder import folder_app
from collector.server.listener import LOOPBACK, bind, serving, url_of


@contextmanager
def serve_folders(folders: Mapping[str, str | Path]) -> Iterator[str]:
    """Serve each folder at its URL path, such as `"/"` or `"/pyodide"`. Gives the server's URL."""
    mounts = {}
    for url_path, folder in folders.items():
        if not Path(folder).is_dir():
            raise UsageError(f"{folder} is not a folder. Give the folder to serve at {url_path!r}.")
        mounts[f"{url_path.rstrip('/')}/".lstrip("/")] = Path(folder)
    with bind(LOOPBACK, 0) as listening, serving(folder_app(mounts), listening):
        yield url_of(listening)
