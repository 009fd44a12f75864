"""Names a method as it was written, undoing what the C# compiler does to lambdas and state machines.

A method has one name whether it is compiled or interpreted, so a test holds this to csharp_names.ts.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from collector.runtimes.dotnet.metadata.assembly import Assembly, Type
from collector.runtimes.dotnet.metadata.signatures import KEYWORDS, bracketed, signature_of, without_arity

_LAMBDA = re.compile(r"<(.+)>b__(?:\d+_)?(\d+)")
_LOCAL_FUNCTION = re.compile(r"<(.+)>g__(.+)\|[\d_]+")
_ITERATOR_FINALLY = re.compile(r"<>m__Finally(\d+)")
_CLOSURE_TYPE = re.compile(r"<>c(?:__|`|$)")
_EXPORT_WRAPPER = re.compile(r"__Wrapper_.+_\d+")
_SPECIAL_NAME = re.compile(r"(get|set|add|remove|op)_(.+)")
_NAMESPACES = re.compile(r"(?:\w+\.)+")
_TOP_LEVEL_STATEMENTS = "<Main>$"
_MAX_NAME_LENGTH = 4096
_PRIMITIVES = "Void Boolean Char SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double String"
_TYPE_KEYWORDS = {name: KEYWORDS[code] for code, name in enumerate(_PRIMITIVES.split(), 1)} | {
    "IntPtr": "nint",
    "UIntPtr": "nuint",
    "Object": "object",
    "Decimal": "decimal",
}
_OPERATORS = {
    name: symbol
    for symbol, names in {
        "+": "Addition UnaryPlus",
        "-": "Subtraction UnaryNegation",
        "*": "Multiply",
        "/": "Division",
        "%": "Modulus",
        "++": "Increment",
        "--": "Decrement",
        "==": "Equality",
        "!=": "Inequality",
        "<": "LessThan",
        "<=": "LessThanOrEqual",
        ">": "GreaterThan",
        ">=": "GreaterThanOrEqual",
        "&": "BitwiseAnd",
        "|": "BitwiseOr",
        "^": "ExclusiveOr",
        "~": "OnesComplement",
        "!": "LogicalNot",
        "<<": "LeftShift",
        ">>": "RightShift",
        ">>>": "UnsignedRightShift",
        "true": "True",
        "false": "False",
    }.items()
    for name in names.split()
}


class CSharpMethod(NamedTuple):
    name: str
    # The same for a state machine's step and the method that starts it.
    definition: int
    # The declaring method as in the metadata, for callspecs.
    namespace: str
    type: str
    method: str


def describe_method(assembly: Assembly, row: int, type_arguments: Sequence[str] = ()) -> CSharpMethod | None:
    """`type_arguments` are those of its type and then its own. None for the compiler's plumbing."""
    definition = written = row
    suffix = ""
    if machine := assembly.as_state_machine(assembly.type_of(row)):
        written = machine.kickoff
        if assembly.method_name(row) == "MoveNext":
            definition = written
        elif block := _ITERATOR_FINALLY.fullmatch(assembly.method_name(row)):
            suffix = f".<finally {block[1]}>"
        else:
            return None
    method, inner = _inner_function(assembly.method_name(written))
    type_ = assembly.type_of(written)
    if _CLOSURE_TYPE.match(type_.name) and type_.enclosing:
        if not inner:
            return None
        type_ = type_.enclosing
    if _is_plumbing(type_, method):
        return None

    overloads = assembly.methods_named(type_, method)
    declaring = overloads[0] if inner and overloads else written
    rest = type_arguments[len(type_.type_parameters) :]
    shared = len(assembly.method_type_parameters(declaring)) if inner else len(rest)
    member = _member_name(assembly, declaring, method, type_)
    name = f"{_type_name(type_, type_arguments)}.{member}{bracketed(rest[:shared])}"
    if inner:
        name += f".{inner}{bracketed(rest[shared:])}"
    elif len(overloads) > 1:
        name += f"({', '.join(signature_of(assembly, written).parameters)})"
    return CSharpMethod(name + suffix, definition, type_.namespace, _metadata_name(type_), method)


def as_compiled(assembly: Assembly, row: int, type_arguments: Sequence[str] = ()) -> CSharpMethod:
    """For plumbing, which has no name in the source."""
    type_, method = assembly.type_of(row), assembly.method_name(row)
    own = bracketed(type_arguments[len(type_.type_parameters) :])
    name = f"{_type_name(type_, type_arguments)}.{_member_name(assembly, row, method, type_)}{own}"
    return CSharpMethod(name, row, type_.namespace, _metadata_name(type_), method)


def _type_name(type_: Type, type_arguments: Sequence[str] = ()) -> str:
    enclosing = type_.enclosing
    own = type_arguments[len(enclosing.type_parameters) if enclosing else 0 : len(type_.type_parameters)]
    outer = _type_name(enclosing, type_arguments) if enclosing else type_.namespace
    return f"{outer and f'{outer}.'}{without_arity(type_.name)}{bracketed(own)}"


def argument_name(namespace: str, path: Sequence[str], type_arguments: Sequence[str]) -> str:
    """A type as a type argument, as mono_names.ts makes it of Mono's name: its own arguments come last."""
    name = ".".join(map(without_arity, path))
    if namespace == "System" and name == "Nullable" and type_arguments and "<" not in type_arguments[0]:
        return f"{type_arguments[0]}?"
    name = _TYPE_KEYWORDS.get(name, name) if namespace == "System" else name
    return (name + bracketed(type_arguments))[:_MAX_NAME_LENGTH]


def _inner_function(compiled_name: str) -> tuple[str, str]:
    """The method that declares it, and its own name if it is a lambda or a local function."""
    if found := _LAMBDA.fullmatch(compiled_name):
        return found[1], f"<lambda {int(found[2]) + 1}>"
    if found := _LOCAL_FUNCTION.fullmatch(compiled_name):
        return found[1], found[2]
    return compiled_name, ""


def _is_plumbing(type_: Type, method: str) -> bool:
    is_builder = type_.namespace == "System.Runtime.CompilerServices" and "MethodBuilder" in type_.name
    return (is_builder and method == "Start") or bool(_EXPORT_WRAPPER.fullmatch(method))


def _member_name(assembly: Assembly, row: int, method: str, type_: Type) -> str:
    if method in (".ctor", ".cctor"):
        return "static " * (method == ".cctor") + without_arity(type_.name)
    if method == _TOP_LEVEL_STATEMENTS:
        return "Main"
    # An explicit implementation is named after its interface, namespace and all.
    interface, dot, name = method.rpartition(".")
    own = _special_name(assembly, row, name) if assembly.has_special_name(row) else name
    return _NAMESPACES.sub("", interface) + dot + own


def _special_name(assembly: Assembly, row: int, name: str) -> str:
    if not (found := _SPECIAL_NAME.fullmatch(name)):
        return name
    kind, subject = found.groups()
    if kind != "op":
        return f"{subject}.{kind}"
    if subject in ("Implicit", "Explicit"):
        return f"{subject.lower()} operator {signature_of(assembly, row).result}"
    return f"operator {_OPERATORS[subject]}" if subject in _OPERATORS else name


def _metadata_name(type_: Type) -> str:
    return f"{type_.namespace and f'{type_.namespace}.'}{'/'.join(type_.path)}"
