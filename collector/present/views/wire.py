"""An answer as bytes: JSON, with each NumPy array as a column that the page reads in place."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

Answer = Mapping[str, Any]

# u32 length of the JSON, the JSON, then the columns. Each part is padded to 8 bytes. In the JSON
# an array is {"$column": [type, offset from the first column, length]}.
_JSON_LENGTH = struct.Struct("<I")
_ALIGNMENT = 8
_INTEGER_TYPES = ("i1", "i2", "i4")


def encode(answer: Answer) -> bytes:
    columns: list[bytes] = []

    def describe(column: object) -> object:
        if isinstance(column, np.generic):
            return column.item()
        if not isinstance(column, np.ndarray):
            raise TypeError(f"{type(column).__name__} cannot be part of an answer")
        extent = max(int(column.max(initial=0)), -int(column.min(initial=0)))
        kind = next((kind for kind in _INTEGER_TYPES if extent <= np.iinfo(kind).max), "f8")
        offset = sum(map(len, columns))
        data = column.astype(f"<{kind}").tobytes()
        columns.append(data + bytes(-len(data) % _ALIGNMENT))
        return {"$column": [kind, offset, len(column)]}

    text = json.dumps(answer, default=describe, separators=(",", ":")).encode()
    text += b" " * (-(_JSON_LENGTH.size + len(text)) % _ALIGNMENT)
    return b"".join([_JSON_LENGTH.pack(len(text)), text, *columns])
