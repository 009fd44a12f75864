"""Tells a compressed file that the browser must unpack from one that the app unpacks itself."""

import re
from itertools import islice
from pathlib import Path

ENCODINGS = {".br": "br", ".gz": "gzip"}
# What `Sec-Fetch-Dest` is when the app's own code gets the bytes, or they are saved as a file.
_RAW_DESTINATIONS = (None, "empty", "document")
_CODE_SUFFIXES = (".html", ".js", ".mjs")
# Names and messages of the usual decoders, which outlive minifying.
_DECODER = re.compile(
    rb"DecompressionStream|pako|fflate|gunzip|ungzip|incorrect header check|invalid gzip|brotli.?dec", re.I
)
_MAX_FILES_SEARCHED = 2000


def compressed_twin(path: Path) -> Path | None:
    return next((twin for suffix in ENCODINGS if (twin := Path(f"{path}{suffix}")).is_file()), None)


def is_for_the_browser(path: Path, root: Path, destination: str | None) -> bool:
    """`path` was asked for by its own name, which ends in one of `ENCODINGS`."""
    plain = path.with_suffix("")
    if destination not in _RAW_DESTINATIONS:
        return True
    # With both at hand, as in a published Blazor app, only a decoder would ask for this one.
    if plain.suffix in ("", ".tar") or plain.exists():
        return False
    # A build that compresses even its scripts, as Unity's does, counts on the server for all its files.
    if any(not script.with_suffix("").exists() for script in path.parent.glob(f"*.js{path.suffix}")):
        return True
    return plain.suffix == ".wasm" and not _has_decoder(root)


def _has_decoder(root: Path) -> bool:
    files = islice(root.rglob("*"), _MAX_FILES_SEARCHED)
    return any(
        _DECODER.search(file.read_bytes())
        for file in files
        if file.suffix in _CODE_SUFFIXES and file.is_file()
    )
