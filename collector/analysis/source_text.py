"""The lines of the source that a profile holds."""

import re

from collector.model.profile import Function, Profile


class SourceText:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._files: dict[str, list[str]] = {}

    def of(self, function: Function) -> list[str]:
        """Its whole file. Empty if the profile lacks it."""
        if not (key := function.source):
            return []
        if key not in self._files:
            text = self._profile.detail.source(key)
            self._files[key] = [] if text is None else re.split(r"\r\n|\r|\n", text.rstrip("\r\n"))
        return self._files[key]

    def line(self, function: Function, number: int) -> str:
        """With no indentation. Empty if the profile lacks it."""
        lines = self.of(function)
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""
