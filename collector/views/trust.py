"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collector.model.profile import Notice, Profile
from collector.symbols.coverage import name_coverage


def trust_notices(profile: Profile) -> list[Notice]:
    return [*profile.info.warnings, *name_coverage(profile).notices]
