"""Everything that limits how far a profile can be trusted, each with its remedy."""

from collector.model.profile import Notice, Profile


def trust_notices(profile: Profile) -> list[Notice]:
    return list(profile.info.warnings)
