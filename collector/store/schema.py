"""The tables of a profile file, and opening one safely. docs/file-format.md describes them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from collector.errors import CollectorError

SUFFIX = ".wprof"
APPLICATION_ID = int.from_bytes(b"WSCP", "big")
FORMAT_VERSION = 2
LOCK_WAIT_SECONDS = 30

TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE threads (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, url TEXT NOT NULL, end_us INTEGER NOT NULL,
    stack TEXT NOT NULL, costs TEXT NOT NULL);
CREATE TABLE modules (hash TEXT PRIMARY KEY, name TEXT NOT NULL, url TEXT NOT NULL, facts TEXT NOT NULL);
CREATE TABLE functions (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, runtime TEXT NOT NULL, module TEXT NOT NULL, file TEXT,
    line INTEGER, wasm_index INTEGER, module_hash TEXT, name_source TEXT NOT NULL, source TEXT,
    library INTEGER NOT NULL, probe TEXT NOT NULL, variant TEXT NOT NULL);
CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, thread INTEGER NOT NULL, columns TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE slices (
    id INTEGER PRIMARY KEY, thread INTEGER NOT NULL, start_us INTEGER NOT NULL, end_us INTEGER NOT NULL,
    columns TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE totals (last_slice INTEGER NOT NULL, columns TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE spans (
    id INTEGER PRIMARY KEY, thread INTEGER NOT NULL, start_us INTEGER NOT NULL, end_us INTEGER NOT NULL,
    count INTEGER NOT NULL, columns TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, thread INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    start_us INTEGER NOT NULL, duration_us INTEGER NOT NULL, detail TEXT NOT NULL);
CREATE TABLE sources (key TEXT PRIMARY KEY, text BLOB NOT NULL);
"""
# Only a profile that needs it has it.
ATTACHMENTS_TABLE = """
CREATE TABLE IF NOT EXISTS attachments (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, text BLOB NOT NULL)
"""
# Only a large profile has it.
OUTLINES_TABLE = """
CREATE TABLE IF NOT EXISTS outlines (
    thread INTEGER PRIMARY KEY, of_calls INTEGER NOT NULL, cell_us INTEGER NOT NULL,
    has_all_roots INTEGER NOT NULL, start_us INTEGER NOT NULL, end_us INTEGER NOT NULL,
    count INTEGER NOT NULL, columns TEXT NOT NULL, data BLOB NOT NULL)
"""


class ProfileFileError(CollectorError):
    """A file cannot be used as a profile."""


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an existing profile. Whatever is wrong with it, here or in the block, names the file."""
    if not path.is_file():
        raise ProfileFileError(f"{path} does not exist. `collector list` shows the stored profiles.")
    # Not mode=ro: a journal left by a killed collector has to be rolled back. SQLite falls back
    # to reading where it may not write.
    uri = f"{file_uri(path.absolute())}?mode=rw"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS)) as connection:
            check_format(connection, path)
            yield connection
    except sqlite3.OperationalError as error:
        raise ProfileFileError(
            f"{path} cannot be used ({error}). Check that it is a whole profile, its permissions, "
            "and the free disk space."
        ) from error
    except (sqlite3.Error, ValueError, TypeError, KeyError, IndexError, FileNotFoundError) as error:
        raise ProfileFileError(
            f"{path} is damaged, cut off or not a profile ({error}). Copy it again or record a new one."
        ) from error


def file_uri(path: PurePath) -> str:
    """SQLite refuses a URI with a host, so the server of a Windows share goes into the path."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


def pragma(connection: sqlite3.Connection, name: str) -> int:
    value: int = connection.execute(f"PRAGMA {name}").fetchone()[0]
    return value


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA trusted_schema = OFF")
    page_count = pragma(connection, "page_count")
    if page_count == 0:
        raise ProfileFileError(f"{path} is empty. Copy it again or record a new profile.")
    if pragma(connection, "application_id") != APPLICATION_ID:
        raise ProfileFileError(f"{path} is not a wasmscope profile. `collector record` makes one.")
    # SQLite reads the missing end of a last page as zeros.
    if (missing := page_count * pragma(connection, "page_size") - path.stat().st_size) > 0:
        raise ValueError(f"its last {missing:,} bytes are missing")
    version = pragma(connection, "user_version")
    if version > FORMAT_VERSION:
        raise ProfileFileError(
            f"{path} has format version {version}, and this wasmscope reads up to {FORMAT_VERSION}. "
            "Upgrade wasmscope to open it."
        )
    # Views and triggers are code, and opening someone else's profile must run none.
    code = "SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger') OR (sql NOTNULL AND rootpage = 0)"
    if connection.execute(code).fetchone():
        raise ProfileFileError(f"{path} holds SQL code, which no profile does. Ask for the original file.")
