"""The warnings that go with a report."""

from collector.model.profile import Notice, Profile
from collector.symbols.coverage import name_coverage


def all_notices(profile: Profile) -> list[Notice]:
    """The stored ones, and those that follow from the profile as it is now."""
    return [*profile.info.warnings, *name_coverage(profile).notices]
