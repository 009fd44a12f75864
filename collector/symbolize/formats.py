"""The kinds of output from other tools that can be given names."""

import re
from collections.abc import Callable
from typing import NamedTuple

from collector.symbolize.devtools import rewrite_devtools
from collector.symbolize.frames import FrameNamer, Rewritten
from collector.symbolize.perf import JITDUMP_ORDERS, PERF_MAP_LINE, rewrite_jitdump, rewrite_perf_map
from collector.symbolize.stack_trace import rewrite_stack_trace
from collector.symbols.decoding import text_encoding

_SNIFFED_BYTES = 4096
# A log line can open with a bracket too.
_JSON = re.compile(r'\{\s*"(?:[^"]*"\s*:\s*[\[{]|startTime|endTime)|\[\s*\{')


class Format(NamedTuple):
    title: str
    # Given the first bytes, and the first text.
    recognises: Callable[[bytes, str], object]
    rewrite: Callable[[bytes, str, FrameNamer], Rewritten]
    # `perf` finds these by their path, so they are rewritten where they are.
    in_place: bool = False


_FORMATS = (
    Format("jitdump", lambda head, _: head[:4] in JITDUMP_ORDERS, rewrite_jitdump, in_place=True),
    Format("perf map", lambda _, text: PERF_MAP_LINE.match(text), rewrite_perf_map, in_place=True),
    Format("trace", lambda _, text: _JSON.match(text), rewrite_devtools),
    Format("stack trace", lambda _, __: True, rewrite_stack_trace),
)


def format_of(data: bytes) -> Format:
    encoding, mark = text_encoding(data)
    text = data[mark:_SNIFFED_BYTES].decode(encoding, "replace").lstrip()
    return next(each for each in _FORMATS if each.recognises(data[:_SNIFFED_BYTES], text))
