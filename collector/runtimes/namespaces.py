"""Splits a function's name into the namespace that it belongs to and the rest."""

import re

from collector.model.profile import DOTNET, PYTHON, Function

# Generic arguments and parameters hold separators of their own.
_PLAIN_START = re.compile(r"[^(<\[]*")
_INNERMOST_ARGUMENTS = re.compile(r"<[^<>]*>")
_TRAIT_IMPLEMENTATION = re.compile(r"^<+(?:&|\*|mut |const |dyn )*")


def namespace_of(function: Function) -> str:
    """A Python module, a .NET namespace, or the scope of a native symbol; failing those, the module."""
    if function.runtime == PYTHON and function.module:
        return function.module
    if function.runtime == DOTNET:
        name, changes = function.name.partition("(")[0], 1
        while changes:
            name, changes = _INNERMOST_ARGUMENTS.subn("_", name)
        scope = ".".join(name.replace("..", ".").split(".")[:-2])
    else:
        match = _PLAIN_START.match(_TRAIT_IMPLEMENTATION.sub("", function.name))
        # A C++ template begins with its return type.
        symbol = (match[0] if match else "").split(" as ")[0].rpartition(" ")[2]
        scope = symbol.rpartition("::")[0] or symbol.rpartition(".")[0]
    return scope or function.module or function.runtime


def is_within(namespace: str, outer: str) -> bool:
    return namespace == outer or namespace.startswith((f"{outer}.", f"{outer}::"))
