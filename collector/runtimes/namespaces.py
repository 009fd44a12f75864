"""Ways to find the namespace in a function's name."""

import re

from collector.model.profile import Function

# Generic arguments and parameters hold separators of their own.
_PLAIN_START = re.compile(r"[^(<\[]*")
_INNERMOST_ARGUMENTS = re.compile(r"<[^<>]*>")
_TRAIT_IMPLEMENTATION = re.compile(r"^<+(?:&|\*|mut |const |dyn )*")


def symbol_scope(function: Function) -> str:
    """All but the last part of a C++, Rust or dotted name."""
    match = _PLAIN_START.match(_TRAIT_IMPLEMENTATION.sub("", function.name))
    # A C++ template begins with its return type.
    symbol = (match[0] if match else "").split(" as ")[0].rpartition(" ")[2]
    return symbol.rpartition("::")[0] or symbol.rpartition(".")[0]


def module_scope(function: Function) -> str:
    return function.module or symbol_scope(function)


def type_scope(function: Function) -> str:
    """What comes before the type and the method."""
    name, changes = function.name.partition("(")[0], 1
    while changes:
        name, changes = _INNERMOST_ARGUMENTS.subn("_", name)
    return ".".join(name.replace("..", ".").split(".")[:-2])


def whole_module(function: Function) -> str:
    return function.module


def top_package(function: Function) -> str:
    return module_scope(function).partition(".")[0]


def is_within(namespace: str, outer: str) -> bool:
    return namespace == outer or namespace.startswith((f"{outer}.", f"{outer}::"))
