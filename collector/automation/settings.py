"""The keyword arguments of `record`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict


class Settings(TypedDict, total=False):
    """Where the profile goes, and the recording options. Filters apply in the order given."""

    output: str | Path
    store: str | Path
    label: str
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    callspec: str | Sequence[str]
    filters: Sequence[Mapping[str, str]]
    min_duration: str
    lines: str | Sequence[str] | bool
    memory: bool
    allocator: str | Sequence[str]
    js: bool
    native: bool
    builtins: bool
    symbols: str | Path | Sequence[str | Path]
    mute_hot: str | Path
    events: str | Sequence[str]
    marks: bool
    source: bool
    paused: bool
