"""Finds the path that an app was built to be served under, such as `/shop/`."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urljoin

_LOADING_ATTRIBUTES = {"script": "src", "link": "href"}


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.bases: list[str] = []
        self.loaded: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag == "base" and (url := values.get("href")):
            self.bases.append(url)
        elif url := values.get(_LOADING_ATTRIBUTES.get(tag, "")):
            self.loaded.append(url)


def base_path(page: Path) -> str:
    """A URL prefix such as `shop/`, or `""` if the page's folder can be served as the root."""
    links = _Links()
    try:
        links.feed(page.read_text(encoding="utf-8", errors="replace"))
        return _prefix(links, page.parent)
    except (OSError, ValueError):
        return ""


def _prefix(links: _Links, folder: Path) -> str:
    if links.bases:
        *parts, _file = _path_parts(urljoin("/", links.bases[0].strip()))
        if parts and not folder.joinpath(*parts).is_dir():
            return "/".join([*parts, ""])
    # Vite and Trunk write no <base>, but put the prefix before each file's URL.
    for parts in map(_path_parts, links.loaded):
        depth = next((at for at in range(len(parts)) if folder.joinpath(*parts[at:]).is_file()), 0)
        if depth:
            return "/".join([*parts[:depth], ""])
    return ""


def _path_parts(url: str) -> list[str]:
    """Only a URL that starts at this server's root has any."""
    if not url.startswith("/") or url.startswith("//"):
        return [""]
    return unquote(url.partition("#")[0].partition("?")[0]).split("/")[1:]
