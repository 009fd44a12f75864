"""Puts names into a saved profile, or into the output of other tools."""
