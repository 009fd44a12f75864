"""Why a function's source is not in the profile, and how to get it."""

from collector.model.profile import PROFILER, Function, Profile
from collector.runtimes.registry import runtime_of

_UNKNOWN = "The profiler reads no source for this runtime."


def why_no_source(profile: Profile, function: Function) -> str:
    """Commands and flags are in backticks."""
    if function.runtime == PROFILER:
        return "This row stands for several functions, so it has no source."
    if profile.info.options.get("source") is False:
        return "The profile was recorded with `--no-source`. Record it again without that."
    if function.source:
        return (
            "The recording ended, or its backlog was full, before this file was sent. "
            "Record again, and let the app rest for a moment before the end."
        )
    runtime = runtime_of(function)
    return (runtime.no_source if function.file else runtime.no_position) or _UNKNOWN
