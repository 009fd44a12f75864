"""Writes millions of JSON records without a Python step for each."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collector.model.tree import Ints

PIECE_BYTES = 1 << 18


def to_json(value: object) -> str:
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False)
    except ValueError:
        # A page can put NaN into an event's detail, and JSON has no word for it.
        return to_json(json.loads(json.dumps(value), parse_constant=lambda _: None))


def template_json(value: object) -> str:
    """JSON that a template leaves as it is."""
    return to_json(value).replace("%", "%%")


class Templates:
    """Numbered records that are the same but for some values, written as in `%` formatting.

    A template is made when it is first needed, because a thread runs few of a profile's functions.
    """

    def __init__(self, count: int, make: Callable[[int], str]) -> None:
        self._make = make
        self._templates = np.empty(count, object)
        self._lengths = np.zeros(count, np.int64)

    def fill(self, chosen: Ints, columns: Sequence[NDArray[Any]]) -> Iterator[bytes]:
        """A record for each of the `chosen` templates, with that row of `columns`."""
        for number in np.unique(chosen[self._lengths[chosen] == 0]).tolist():
            self._templates[number] = template = self._make(number).encode()
            self._lengths[number] = len(template)
        piece = np.cumsum(self._lengths[chosen]) // PIECE_BYTES
        cuts = [0, *(np.flatnonzero(np.diff(piece)) + 1).tolist(), len(chosen)]
        for start, end in pairwise(cuts):
            joined = b"".join(self._templates[chosen[start:end]].tolist())
            values = [None] * ((end - start) * len(columns))
            for place, column in enumerate(columns):
                values[place :: len(columns)] = column[start:end].tolist()
            yield joined % tuple(values)


def in_pieces(records: Iterable[bytes]) -> Iterator[bytes]:
    """Join small records into pieces that are worth a write."""
    piece = bytearray()
    for record in records:
        piece += record
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)


def without_first_comma(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Records begin with the comma that parts them from the one before."""
    remaining = filter(None, pieces)
    yield next(remaining, b"").removeprefix(b",")
    yield from remaining
