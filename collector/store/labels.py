"""Renames a profile, also while it is being recorded."""

import json
from pathlib import Path

from collector.store import schema


def set_label(path: Path, label: str) -> None:
    with schema.connect(path) as connection, connection:
        connection.execute("INSERT OR REPLACE INTO meta VALUES ('label', ?)", (json.dumps(label),))
