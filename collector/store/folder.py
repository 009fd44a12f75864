"""The store: a folder of profile files, each named after its id."""

from __future__ import annotations

import hashlib
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from collector.base.atomic import check_writable
from collector.errors import CollectorError
from collector.model.profile import ProfileInfo
from collector.store.reader import read_info
from collector.store.schema import SUFFIX, ProfileFileError

DEFAULT_FOLDER = Path(".wasmscope")
FOLDER_VARIABLE = "WASMSCOPE_STORE"
LATEST = "latest"
PREVIOUS = "previous"
STORE_REMEDY = f"Choose another folder with --store or {FOLDER_VARIABLE}."


@dataclass(frozen=True)
class StoredProfile:
    path: Path
    info: ProfileInfo

    @property
    def id(self) -> str:
        """The file's name, which stays unique when a profile is copied."""
        return self.path.stem


def profile_id_for(recording_key: str) -> str:
    """One way only, so that knowing a profile's id does not let a page add to it."""
    return hashlib.sha256(recording_key.encode()).hexdigest()[:12]


def new_profile_id() -> str:
    return profile_id_for(secrets.token_hex())


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path(os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER)

    def path_for(self, profile_id: str) -> Path:
        return self.folder / f"{profile_id}{SUFFIX}"

    def check_writable(self) -> None:
        check_writable(self.path_for("ID"), STORE_REMEDY)

    def paths(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{SUFFIX}"))

    def scan(self) -> tuple[list[StoredProfile], list[ProfileFileError]]:
        """The readable profiles, newest first, and what is wrong with the others."""
        profiles, errors = [], []
        for path in self.paths():
            try:
                profiles.append(StoredProfile(path, read_info(path)))
            except ProfileFileError as error:
                errors.append(error)
        return sorted(profiles, key=lambda profile: -profile.info.started_at), errors

    def resolve(self, reference: str) -> Path:
        """Find a profile by file name, id, unique id prefix, `latest`, or `previous`: the one before that."""
        if Path(reference).is_file():
            return Path(reference)
        if reference in (LATEST, PREVIOUS):
            profiles = self.scan()[0]
            if found := profiles[reference == PREVIOUS :]:
                return found[0].path
            held = "is only one profile" if profiles else "are no profiles"
            raise CollectorError(
                f"There {held} in {self.folder}. Record one with `collector record`, "
                "or name another store with --store."
            )
        matches = [path for path in self.paths() if reference and path.stem.startswith(reference)]
        matches = [path for path in matches if path.stem == reference] or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = ", ".join(path.stem for path in matches[:5])
            raise CollectorError(f"{reference!r} matches several profiles ({ids}). Give more of the id.")
        raise CollectorError(
            f"{reference!r} is neither a file nor a profile in {self.folder}. "
            "`collector list` shows the stored profiles."
        )
