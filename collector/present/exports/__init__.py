"""Turns a profile into other tools' formats. `registry` is the way in."""
