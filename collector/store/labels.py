"""Renames a profile, also while it is being recorded."""

import json
from pathlib import Path

from collector.store import rows, schema


def set_label(path: Path, label: str) -> None:
    with schema.connect(path) as connection, connection:
        connection.execute(*rows.insert("meta", {"key": "label", "value": json.dumps(label)}))
