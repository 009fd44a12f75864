"""The warnings that go with a report."""

from collector.model.notices import unmeasured_calls
from collector.model.profile import Notice, Profile
from collector.symbols.coverage import name_coverage

# The probes of fewer cost a few milliseconds at most.
_NOTABLE_CALLS = 10_000


def all_notices(profile: Profile) -> list[Notice]:
    """The stored ones, and those that follow from the profile as it is now."""
    found = [*profile.info.warnings, *name_coverage(profile).notices]
    if profile.overhead and profile.overhead.unmeasured_calls >= _NOTABLE_CALLS:
        found.append(unmeasured_calls(count=profile.overhead.unmeasured_calls))
    return found
