"""The kinds of output from other tools that can be given names."""

import re
from collections.abc import Callable
from typing import NamedTuple

from collector.symbols.apply.devtools import rewrite_devtools
from collector.symbols.apply.frames import FrameNamer, Rewritten
from collector.symbols.apply.perf import JITDUMP_ORDERS, PERF_MAP_LINE, rewrite_jitdump, rewrite_perf_map
from collector.symbols.apply.stack_trace import rewrite_stack_trace
from collector.symbols.decoding import text_encoding

_SNIFFED_BYTES = 4096
_JSON = re.compile(r'(?:\[\s*)?\{\s*"')
# Without one of these, JSON is a log with stack traces in its strings.
_TRACE_KEYS = ('"functionName"', '"traceEvents"', '"nodes"')


class Format(NamedTuple):
    title: str
    # Given the bytes, and how they start as text.
    recognises: Callable[[bytes, str], object]
    rewrite: Callable[[bytes, str, FrameNamer], Rewritten]
    # `perf` finds these by their path, so they are rewritten where they are.
    in_place: bool = False


def _is_trace(data: bytes, text: str) -> bool:
    encoding, _ = text_encoding(data)
    return bool(_JSON.match(text)) and any(key.encode(encoding) in data for key in _TRACE_KEYS)


_FORMATS = (
    Format("jitdump", lambda data, _: data[:4] in JITDUMP_ORDERS, rewrite_jitdump, in_place=True),
    Format("perf map", lambda _, text: PERF_MAP_LINE.match(text), rewrite_perf_map, in_place=True),
    Format("trace", _is_trace, rewrite_devtools),
    Format("stack trace", lambda _, __: True, rewrite_stack_trace),
)


def format_of(data: bytes) -> Format:
    encoding, mark = text_encoding(data)
    text = data[mark:_SNIFFED_BYTES].decode(encoding, "replace").lstrip()
    return next(each for each in _FORMATS if each.recognises(data, text))
