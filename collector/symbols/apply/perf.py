"""The two files through which V8 and wasmtime tell `perf` what their generated code is."""

import re
import struct
from collections import Counter
from collections.abc import Sequence

from collector.errors import CollectorError
from collector.symbols.apply.frames import Frame, FrameNamer, Rewritten
from collector.symbols.decoding import lossless_text

# A line is START SIZE NAME, with both numbers in hex.
PERF_MAP_LINE = re.compile(r"^((?:0x)?[0-9a-fA-F]{4,16} (?:0x)?[0-9a-fA-F]{1,16} )([^\r\n]*)", re.MULTILINE)

# The header is u32 magic, version, header size and more. A record is u32 type, u32 size, u64 time, payload.
JITDUMP_ORDERS = {b"DTiJ": "<", b"JiTD": ">"}
_HEADER_SIZE = 40
_RECORD_HEADER_SIZE = 16
_CODE_LOAD = 0
# In a CODE_LOAD the name starts here and ends with a zero. The machine code follows.
_NAME_OFFSET = 56

_V8_LABEL = re.compile(
    r"(?:JS|Function):(?!wasm-to-js|js-to-wasm).*-(\d{1,9})-(liftoff|turbofan|turboshaft)", re.I
)
_WASMTIME_LABEL = re.compile(r"wasm\[(\d{1,9})\]::function\[(\d{1,9})\](?:::.*)?")
_LINE_BREAKS = re.compile(r"[\0\r\n]")


def rewrite_perf_map(data: bytes, file: str, namer: FrameNamer) -> Rewritten:
    text = re.sub(r"\r\n?", "\n", lossless_text(data, file))
    labels, warnings = _new_labels([line[2].rstrip() for line in PERF_MAP_LINE.finditer(text)], file, namer)
    text = PERF_MAP_LINE.sub(lambda line: line[1] + labels.get(line[2].rstrip(), line[2]), text)
    return Rewritten(text.encode(errors="surrogateescape"), warnings)


def rewrite_jitdump(data: bytes, file: str, namer: FrameNamer) -> Rewritten:
    order = JITDUMP_ORDERS[data[:4]]
    loads, end = _code_loads(data, file, order)
    old_labels = [data[start + _NAME_OFFSET : name_end].decode(errors="replace") for start, name_end in loads]
    labels, warnings = _new_labels(old_labels, file, namer)
    if end < len(data):
        warnings.append(
            f"{file}, byte {end}: the last record is cut short, as when the process is killed. "
            "It was left as it is."
        )
    parts, copied = [], 0
    for (start, name_end), label in zip(loads, old_labels, strict=True):
        if label in labels:
            name = labels[label].encode(errors="replace")
            (size,) = struct.unpack_from(f"{order}I", data, start + 4)
            size += len(name) - (name_end - start - _NAME_OFFSET)
            parts += [data[copied : start + 4], struct.pack(f"{order}I", size)]
            parts += [data[start + 8 : start + _NAME_OFFSET], name]
            copied = name_end
    return Rewritten(b"".join([*parts, data[copied:]]), warnings)


def _code_loads(data: bytes, file: str, order: str) -> tuple[list[tuple[int, int]], int]:
    """Where each CODE_LOAD starts and its name ends, and where the last whole record ends."""

    def damaged(position: int, problem: str) -> CollectorError:
        return CollectorError(f"{file}, byte {position}: {problem}. Record again to get a whole jitdump.")

    if len(data) < _HEADER_SIZE:
        raise damaged(len(data), "the header is cut short")
    (position,) = struct.unpack_from(f"{order}I", data, 8)
    if not _HEADER_SIZE <= position <= len(data):
        raise damaged(8, f"the header claims to be {position} bytes long")
    loads = []
    while position + _RECORD_HEADER_SIZE <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if size < _RECORD_HEADER_SIZE:
            raise damaged(position, f"a record claims to be {size} bytes long")
        if position + size > len(data):
            break
        if kind == _CODE_LOAD:
            name_end = data.find(0, position + _NAME_OFFSET, position + size)
            if name_end < 0:
                raise damaged(position, "a record of code has no name")
            loads.append((position, name_end))
        position += size
    if position < len(data) and not loads:
        raise damaged(position, "it is cut short before any code")
    return loads, position


def _new_labels(labels: Sequence[str], file: str, namer: FrameNamer) -> tuple[dict[str, str], list[str]]:
    """The index and the tier stay in a label, so that a file can be named again with better symbols."""
    frames: dict[str, Frame] = {}
    templates: dict[str, tuple[str, str]] = {}
    for label in labels:
        if v8 := _V8_LABEL.fullmatch(label):
            frames[label], templates[label] = Frame("", int(v8[1])), ("JS:", f"-{v8[1]}-{v8[2]}")
        elif wasmtime := _WASMTIME_LABEL.fullmatch(label):
            frames[label] = Frame(wasmtime[1], int(wasmtime[2]))
            templates[label] = (f"wasm[{wasmtime[1]}]::function[{wasmtime[2]}]::", "")
    names = namer.names(frames.values(), file)
    warnings = []
    repeated = [label for label, count in Counter(labels).items() if count > 1 and label in frames]
    if repeated:
        warnings.append(
            f"{file} lists {repeated[0]} more than once, and does not say of which module. If the process "
            "ran other modules too, their functions got this one's names."
        )
    return {
        label: _LINE_BREAKS.sub(" ", names[frame].name).join(templates[label])
        for label, frame in frames.items()
        if frame in names
    }, warnings
