"""The list of profiles, with the figures that `collector list` shows."""

from typing import Any

from collector.server.ui.catalog import Catalog
from collector.server.ui.live import Live
from collector.store.history.runs import RECORDING, UNFINISHED, read_history, read_run
from collector.store.schema import ProfileFileError


def list_profiles(catalog: Catalog, live: Live | None) -> dict[str, Any]:
    runs, errors = read_history(catalog.store)
    profiles = [run.as_json() for run in runs]
    for profile_id, path in catalog.files.items():
        try:
            profiles.append({**read_run(path).as_json(), "id": profile_id})
        except ProfileFileError as error:
            errors.append(error)
    recording = live.states() if live else {}
    for profile in profiles:
        # A page that is idle writes nothing, so its file alone cannot tell.
        if profile["id"] in recording and profile["state"] == UNFINISHED:
            profile["state"] = RECORDING
    profiles.sort(key=lambda profile: profile["started_at"], reverse=True)
    return {"profiles": profiles, "unreadable": [str(error) for error in errors]}
