"""Named integer columns as compressed blocks."""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from collector.model.tree import Ints

# A block is a row's `columns`, which names them with commas between, and its `data`.
# That is one zstd frame of: u32 row count, one byte per column giving its width in bytes,
# then each column in turn as signed little-endian integers.
_ROW_COUNT = struct.Struct("<I")
_WIDTHS = (1, 2, 4, 8)
# Far above what the writer makes, so that a forged header cannot ask for all memory.
_MAX_BLOB_BYTES = 1 << 30


def compress(data: bytes) -> bytes:
    return zstandard.compress(data, 1)


def decompress(blob: bytes) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(blob) <= _MAX_BLOB_BYTES:
            raise ValueError("a compressed block has an impossible size")
        return zstandard.decompress(blob)
    except zstandard.ZstdError as error:
        raise ValueError(f"a compressed block is damaged: {error}") from error


def pack_columns(columns: Mapping[str, NDArray[np.integer[Any]]]) -> dict[str, str | bytes]:
    """The two values of the row that holds them."""
    values = list(columns.values())
    widths = [_narrowest_width(column) for column in values]
    parts = [column.astype(f"<i{width}").tobytes() for column, width in zip(values, widths, strict=True)]
    data = compress(b"".join([_ROW_COUNT.pack(len(values[0])), bytes(widths), *parts]))
    return {"columns": ",".join(columns), "data": data}


def unpack_columns(row: Mapping[str, Any]) -> dict[str, Ints]:
    names, data = str(row["columns"]).split(","), decompress(row["data"])
    offset = _ROW_COUNT.size + len(names)
    widths = data[_ROW_COUNT.size : offset]
    if len(widths) < len(names) or not set(widths) <= set(_WIDTHS):
        raise ValueError("a block of columns has a damaged header")
    (rows,) = _ROW_COUNT.unpack_from(data)
    columns = {}
    for name, width in zip(names, widths, strict=True):
        columns[name] = np.frombuffer(data, f"<i{width}", rows, offset).astype(np.int64)
        offset += rows * width
    return columns


def _narrowest_width(column: NDArray[np.integer[Any]]) -> int:
    extent = max(int(column.max(initial=0)), -int(column.min(initial=0)))
    return next(width for width in _WIDTHS if extent < 1 << (8 * width - 1))
