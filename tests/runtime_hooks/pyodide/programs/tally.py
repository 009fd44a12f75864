"""Lets a program count its own calls, by path, from Python's real frames."""

import sys

paths = {}


def note():
    """Call first thing in a function."""
    frame, names = sys._getframe(1), []
    while frame:
        if frame.f_globals.get("__name__") == "program":
            names.append(frame.f_code.co_qualname)
        frame = frame.f_back
    path = " ".join(reversed(names))
    paths[path] = paths.get(path, 0) + 1
