"""Narrows a profile to a named section."""

from collector.errors import CollectorError
from collector.model.profile import Profile
from collector.model.timeline import TimeRange
from collector.model.tree import CallTree

_NAMES_LISTED = 20


def section_tree(profile: Profile, name: str | None) -> CallTree:
    """What ran in every section or interaction of that name. `None` means the whole profile."""
    return profile.tree if name is None else profile.detail.tree_during(section_ranges(profile, name))


def section_ranges(profile: Profile, name: str) -> list[TimeRange]:
    ranges = [(section.start_us, section.end_us) for section in profile.sections if section.name == name]
    if ranges:
        return ranges
    names = list(dict.fromkeys(repr(section.name) for section in profile.sections))
    remedy = (
        f"It has: {', '.join(names[:_NAMES_LISTED])}."
        if names
        else "It has no sections; open one in the app with wasmscope.section()."
    )
    raise CollectorError(f"The profile has no section named {name!r}. {remedy}")
