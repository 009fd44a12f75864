"""The profile files that the UI shows."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from collector.capture.importers.registry import import_profile
from collector.errors import CollectorError, UsageError
from collector.present.views.snapshot import Snapshots
from collector.store.folder import LATEST, Store, new_profile_id


class UnknownProfileError(CollectorError):
    """No profile has this id, or has it any longer."""


class Catalog:
    """A store, for `collector serve`, or some files, for `collector view`.

    Only ids that it lists lead to a path, so no request can name a file of its own choosing.
    """

    def __init__(self, store: Store, files: Mapping[str, Path] | None = None) -> None:
        self.store = store
        self.files = files or {}
        self.editable = files is None
        self.snapshots = Snapshots()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def of_store(cls, store: Store) -> Catalog:
        return cls(store)

    @classmethod
    def of_files(cls, paths: Iterable[Path]) -> Catalog:
        """The files cannot be renamed or deleted. Profiles that are dropped on the page last until exit."""
        files: dict[str, Path] = {}
        for path in dict.fromkeys(path.resolve() for path in paths):
            names = (path.stem, *(f"{path.stem}-{number}" for number in range(2, len(files) + 2)))
            files[next(name for name in names if name not in files)] = path
        scratch = tempfile.TemporaryDirectory(prefix="wasmscope-")
        catalog = cls(Store(Path(scratch.name)), files)
        catalog._scratch = scratch
        return catalog

    @property
    def only_id(self) -> str | None:
        """The profile to open at once, if just one file was named."""
        return next(iter(self.files)) if len(self.files) == 1 else None

    def read_ahead(self) -> None:
        """Open the only profile while the browser is still loading the page that will ask for it."""

        def read(profile_id: str) -> None:
            # The page's own request reports any fault.
            with suppress(CollectorError):
                self.snapshots.current(self.path(profile_id))

        if self.only_id:
            threading.Thread(target=read, args=(self.only_id,), daemon=True).start()

    def paths(self) -> dict[str, Path]:
        return {**{path.stem: path for path in self.store.paths()}, **self.files}

    def path(self, profile_id: str) -> Path:
        paths = self.paths()
        if profile_id == LATEST and LATEST not in paths and self.editable and paths:
            return self.store.resolve(LATEST)
        if profile_id not in paths or not paths[profile_id].is_file():
            raise UnknownProfileError(
                f"There is no profile {profile_id!r}. It was deleted, or this collector shows another store."
            )
        return paths[profile_id]

    def path_to_change(self, profile_id: str) -> Path:
        if not self.editable:
            raise UsageError(
                "`collector view` does not rename or delete profiles. Use `collector serve` for that."
            )
        return self.path(profile_id)

    def add(self, content: IO[bytes], file_name: str) -> str:
        """Keep an uploaded file as a profile, if an importer reads it, and return its id."""
        profile_id = new_profile_id()
        path = self.store.path_for(profile_id)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # An importer may seek, which a request's body cannot. The system's own folder may be in memory.
            with tempfile.TemporaryFile(dir=path.parent) as upload:
                shutil.copyfileobj(content, upload)
                import_profile(upload, file_name, path)
        except OSError as error:
            raise CollectorError(
                f"Cannot write to {path.parent}: {error.strerror}. Free some space or use another store."
            ) from error
        return profile_id
