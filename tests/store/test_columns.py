"""A file may have columns that this release does not know, and lack some that it does."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from collector.store import rows, schema
from collector.store.columns import pack_columns, unpack_columns
from collector.store.reader import open_profile, open_stored

SAMPLES = Path(__file__).with_name("samples")
BLOCK_TABLES = ("nodes", "slices", "totals", "spans")


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(SAMPLES / f"version-{schema.FORMAT_VERSION}.wprof", tmp_path))


def contents(path):
    profile = open_stored(path)
    tree, during = profile.tree, profile.detail.tree_during([(0, profile.info.duration_us)])
    return {
        "records": (profile.info, profile.threads, profile.modules, profile.functions, profile.events),
        "nodes": [column.tolist() for column in (tree.parent, tree.function, tree.thread)],
        "totals": {name: column.tolist() for name, column in tree.counts.items()},
        "slices": {name: column.tolist() for name, column in during.counts.items()},
        "spans": [
            np.stack([each.node, each.depth, each.start_us, each.end_us]).tolist()
            for each in profile.detail.spans(0)
        ],
    }


def change_blocks(path, tables, change):
    with schema.connect(path) as connection, connection:
        for table in tables:
            for rowid, names, data in connection.execute(
                f"SELECT rowid, columns, data FROM {table}"
            ).fetchall():
                block = pack_columns(change(unpack_columns({"columns": names, "data": data})))
                update = f"UPDATE {table} SET columns = :columns, data = :data WHERE rowid = :rowid"
                connection.execute(update, {**block, "rowid": rowid})


def without(name):
    return lambda block: {key: column for key, column in block.items() if key != name}


def test_unknown_columns_and_another_order_in_tables_change_nothing(path):
    before = contents(path)
    with schema.connect(path) as connection, connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            names = [
                name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
            ]
            connection.executescript(
                f"CREATE TABLE new AS SELECT 7 AS later, {', '.join(names[::-1])} FROM {table};"
                f"DROP TABLE {table}; ALTER TABLE new RENAME TO {table}"
            )
    assert contents(path) == before


def test_unknown_columns_and_another_order_in_blocks_change_nothing(path):
    def reordered(block):
        return {"later": next(iter(block.values())) + 70_000, **dict(reversed(block.items()))}

    before = contents(path)
    change_blocks(path, BLOCK_TABLES, reordered)
    assert contents(path) == before


def test_a_column_that_a_table_lacks_has_its_default(path):
    before = open_profile(path).functions
    assert any(function.line for function in before) and any(function.index == 0 for function in before)
    with schema.connect(path) as connection, connection:
        for column in ("line", rows.FUNCTIONS.renamed["index"], "library"):
            connection.execute(f"ALTER TABLE functions DROP COLUMN {column}")
        connection.execute("ALTER TABLE events DROP COLUMN detail")
    after = open_profile(path)
    assert after.functions == [replace(each, line=None, index=None, library=False) for each in before]
    assert after.events and not any(event.detail for event in after.events)


def test_a_counter_that_the_blocks_lack_is_zero(path):
    expected = contents(path)
    for part in ("totals", "slices"):
        assert any(expected[part]["calls"])
        expected[part]["calls"] = [0] * len(expected[part]["calls"])
    change_blocks(path, ("slices", "totals"), without("calls"))
    assert contents(path) == expected


@pytest.mark.parametrize(("table", "name"), [("nodes", "parent"), ("slices", "node_step"), ("spans", "node")])
def test_a_block_is_refused_without_a_column_that_has_no_default(path, table, name):
    change_blocks(path, [table], without(name))
    with pytest.raises(schema.ProfileFileError, match=f"damaged.*{name}"):
        contents(path)


@pytest.mark.parametrize("lost", [1, 100, 4000, 4096, 8192])
@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_file_that_lost_its_end_is_refused(tmp_path, version, lost):
    content = (SAMPLES / f"version-{version}.wprof").read_bytes()[:-lost]
    path = tmp_path / "cut.wprof"
    path.write_bytes(content)
    with pytest.raises(schema.ProfileFileError, match=r"cut\.wprof is damaged, cut off.*Copy it again"):
        open_profile(path)
    assert path.read_bytes() == content
