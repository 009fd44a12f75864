"""Finds the functions of a profile that a user means by a name."""

import difflib
from collections.abc import Sequence

import numpy as np

from collector.capture.filters.patterns import compile_pattern
from collector.errors import CollectorError
from collector.model.profile import Function
from collector.model.tree import Mask

_NAMES_SUGGESTED = 3


def matching_functions(functions: Sequence[Function], name: str) -> Mask:
    """Those with exactly that name or, failing that, those that match it as a filter pattern."""
    exact = np.array([function.name == name for function in functions], np.bool_)
    if exact.any():
        return exact
    rule = compile_pattern(name, include=True)
    fields = ({"name": one.name, "runtime": one.runtime, "module": one.module} for one in functions)
    return np.array([rule.matches(field) for field in fields], np.bool_)


def find_functions(functions: Sequence[Function], name: str) -> Mask:
    """The same, but to match nothing is an error."""
    if (chosen := matching_functions(functions, name)).any():
        return chosen
    names = sorted({function.name for function in functions})
    near = [each for each in names if each.endswith((f".{name}", f"::{name}"))][:_NAMES_SUGGESTED]
    near = near or difflib.get_close_matches(name, names, _NAMES_SUGGESTED, 0.5)
    hint = f"The nearest names are {', '.join(near)}." if near else "Check the name and the filters."
    raise CollectorError(f"No function named {name!r} ran in this profile. {hint}")
