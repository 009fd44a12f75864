"""Finds what would stop or degrade a recording."""
