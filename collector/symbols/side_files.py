"""Which files beside a module may hold its symbols."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from collector.errors import CollectorError
from collector.symbols.files import read_file
from collector.symbols.registry import SOURCES
from collector.symbols.sources.debug_info import has_dwarf
from collector.wasm.module import WasmModule


def side_file_urls(module: WasmModule, url: str = "") -> list[str]:
    """URLs for the page to try, relative to the module's own. Most guesses will not be there."""
    urls = declared_urls(module)
    name = url_file_name(url)
    if name and not module.custom_sections("name") and not has_dwarf(module):
        urls += [url for kind in SOURCES if kind.guesses for url in kind.guesses(module, name)]
    return list(dict.fromkeys(urls))


def declared_urls(module: WasmModule) -> list[str]:
    return [url for kind in SOURCES if kind.url_section and (url := declared_url(module, kind.url_section))]


def declared_url(module: WasmModule, section_name: str) -> str | None:
    """The last valid one wins."""
    for section in reversed(module.custom_sections(section_name)):
        try:
            return module.reader(section).name()
        except CollectorError:
            continue
    return None


def url_file_name(url: str) -> str:
    """Empty for a URL that has no folder to look in, such as a data: or blob: URL."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if parts.scheme in ("data", "blob", "wasm") else parts.path.rpartition("/")[2]


def read_side_files(module: WasmModule, path: Path) -> dict[str, bytes]:
    """For a module that the user named on disk. Only its own folder is read, wherever the module points."""
    names = (unquote(url_file_name(url.replace("\\", "/"))) for url in side_file_urls(module, path.name))
    found = {}
    for name in filter(re.compile(r"[^/\\\0]{1,200}").fullmatch, names):
        for candidate in (path.parent / name, path.parent / f"{name}.gz"):
            if candidate.is_file():
                found[str(candidate)] = read_file(candidate)
                break
    return found
