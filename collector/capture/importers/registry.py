"""Every kind of file that can become a profile. A new one is a module with an `Importer`, and a line here."""

import os
from dataclasses import replace
from pathlib import Path
from typing import IO

from collector.base.atomic import replacing
from collector.capture.importers import cpuprofile, nettrace, wprof
from collector.capture.importers.importer import HEAD_BYTES, Importer, UnusableError
from collector.errors import UsageError
from collector.store.history.runs import read_run
from collector.store.history.summary import keep_summary
from collector.store.reader import open_profile, read_info
from collector.store.schema import ProfileFileError
from collector.store.writer import ProfileWriter

# The first that recognises a file reads it.
IMPORTERS = [
    cpuprofile.IMPORTER,
    nettrace.IMPORTER,
    wprof.IMPORTER,
]


def import_profile(file: IO[bytes], name: str, path: Path) -> None:
    """Write a seekable file as the profile at `path`. Messages call it `name`. A failure leaves nothing."""
    file.seek(0)
    importer = _importer_for(file.read(HEAD_BYTES), name)
    if importer.max_megabytes and file.seek(0, os.SEEK_END) > importer.max_megabytes << 20:
        raise UsageError(
            f"{name} is larger than {importer.max_megabytes} MB, which is too large to import as "
            f"{importer.title}. Record for a shorter time."
        )
    file.seek(0)
    with replacing(path) as draft:
        try:
            importer.write(file, draft)
            if importer is not wprof.IMPORTER:
                _name_after_file(draft, name)
            # Only a profile that can be listed and opened is kept.
            read_run(draft)
            open_profile(draft)
        except UnusableError as error:
            raise UsageError(f"{name} {error}") from error
        except ValueError as error:
            raise UsageError(
                f"{name} cannot be read as {importer.title} ({error}). Copy it again."
            ) from error
        except ProfileFileError as error:
            raise UsageError(str(error).replace(str(draft), name)) from error


def _name_after_file(path: Path, name: str) -> None:
    writer, info = ProfileWriter(path), read_info(path)
    writer.set_info(replace(info, options={**info.options, "target": name}))
    writer.commit()
    keep_summary(path)


def _importer_for(head: bytes, name: str) -> Importer:
    if not head:
        raise UsageError(f"{name} is empty. Copy it again or record a new profile.")
    for importer in IMPORTERS:
        if importer.recognises(head):
            return importer
    titles = " or ".join(importer.title for importer in IMPORTERS)
    raise UsageError(f"{name} is damaged, cut off or not a profile. Copy it again, or choose {titles}.")
