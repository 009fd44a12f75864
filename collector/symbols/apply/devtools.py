"""A DevTools trace, .cpuprofile or heap profile: any JSON with V8's call frames in it."""

import json
import re
from typing import Any

from collector.errors import CollectorError
from collector.symbols.apply.frames import Frame, FrameNamer, Rewritten
from collector.symbols.decoding import decoded_text

_PLACEHOLDER = re.compile(r"wasm-function\[(\d{1,9})\]|\$func(\d{1,9})")
_WASM_URL = re.compile(r"^wasm://|\.wasm(?:[?#]|$)")
_STUB = re.compile(r"(?:generic-)?(?:js-to-wasm|wasm-to-js|c-wasm-entry)\b")


def rewrite_devtools(data: bytes, file: str, namer: FrameNamer) -> Rewritten:
    found: list[tuple[dict[str, Any], Frame]] = []

    def collect(item: dict[str, Any]) -> dict[str, Any]:
        if frame := _frame(item):
            found.append((item, frame))
        return item

    try:
        document = json.loads(decoded_text(data, file), object_hook=collect)
    except json.JSONDecodeError as error:
        raise CollectorError(
            f"{file}, line {error.lineno}, column {error.colno}: it is not whole JSON ({error.msg}). "
            "Save the trace or profile again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise CollectorError(f"{file} is JSON that no trace or profile is ({error}).") from error
    names = namer.names((frame for _, frame in found), file)
    for item, frame in found:
        # The URL and the offset stay, so that DevTools still links the frame to its code.
        if frame in names:
            item["functionName"] = names[frame].name
    return Rewritten(json.dumps(document, separators=(",", ":")).encode())


def _frame(item: dict[str, Any]) -> Frame | None:
    name = item.get("functionName")
    if not isinstance(name, str) or _STUB.match(name):
        return None
    url, column, line = str(item.get("url") or ""), item.get("columnNumber"), item.get("lineNumber")
    # A profile's frames are on line 0 and give the function's offset. A stack trace in a trace event counts
    # from 1 and gives the instruction's.
    offset = column - line if type(column) is int and type(line) is int and line in (0, 1) else 0
    placeholder = _PLACEHOLDER.fullmatch(name)
    index = int(placeholder[1] or placeholder[2]) if placeholder else None
    if not 0 < offset < 1 << 32:
        return None if index is None else Frame(url, index)
    if placeholder or _WASM_URL.search(url) or item.get("codeType") == "wasm":
        return Frame(url, index, offset, at_start=line == 0 and not placeholder)
    return None
