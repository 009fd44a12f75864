"""Follows a token of one assembly to the method that it means, which may be in another."""

from collections.abc import Iterable
from typing import NamedTuple

from collector.runtimes.dotnet.metadata.assembly import Assembly, Type
from collector.runtimes.dotnet.metadata.csharp_names import argument_name, as_compiled, describe_method
from collector.runtimes.dotnet.metadata.signatures import Element, SignatureReader
from collector.runtimes.dotnet.metadata.tables import Blob, MetadataError, Table

ROW = 0xFFFFFF
_NESTED_SCOPE = 3
# The tags of a MemberRef's parent. Those of a TypeDef and a TypeRef are as in a signature.
_TYPE_TAGS = (0, 1)
_TYPE_SPEC_TAG = 4


class MethodRef(NamedTuple):
    assembly: Assembly
    row: int
    # Those of its type, and then its own.
    type_arguments: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return (describe_method(*self) or as_compiled(*self)).name


class _ArgumentReader(SignatureReader):
    """Spells types as type arguments are spelled, and type parameters by their position."""

    def named(self, coded: int, arguments: list[str]) -> str:
        return argument_name(*_path(self.assembly, coded), arguments)

    def parameter(self, position: int, *, of_method: bool) -> str:
        return f"{'M' if of_method else 'T'}{position}"


def type_spec_name(assembly: Assembly, row: int) -> str:
    return _ArgumentReader(assembly, assembly.metadata.blob(Table.TYPE_SPEC, row, 0)).type()


def resolve_method(assembly: Assembly, token: int, others: Iterable[Assembly]) -> MethodRef:
    metadata, row = assembly.metadata, token & ROW
    match token >> 24:
        case Table.METHOD_DEF:
            return MethodRef(assembly, row)
        case Table.MEMBER_REF:
            return _member(assembly, row, others)
        case Table.METHOD_SPEC:
            generic, is_member = divmod(metadata.cell(Table.METHOD_SPEC, row, 0), 2)
            found = _member(assembly, generic, others) if is_member else MethodRef(assembly, generic)
            blob = metadata.blob(Table.METHOD_SPEC, row, 1)
            blob.byte()
            return found._replace(type_arguments=(*found.type_arguments, *_arguments(assembly, blob)))
    raise MetadataError(f"0x{token:x} is not a method's token")


def _member(assembly: Assembly, row: int, others: Iterable[Assembly]) -> MethodRef:
    metadata, arguments = assembly.metadata, []
    parent, tag = divmod(metadata.cell(Table.MEMBER_REF, row, 0), 8)
    if tag == _TYPE_SPEC_TAG:
        blob = metadata.blob(Table.TYPE_SPEC, parent, 0)
        if blob.take(2)[0] != Element.GENERIC_INSTANCE:
            raise MetadataError("a method belongs to an array")
        coded, arguments = blob.compressed(), _arguments(assembly, blob)
    elif tag in _TYPE_TAGS:
        coded = parent << 2 | tag
    else:
        raise MetadataError("a method belongs to no type")
    path, name = _path(assembly, coded), metadata.text(Table.MEMBER_REF, row, 1)
    wanted = _ArgumentReader(assembly, metadata.blob(Table.MEMBER_REF, row, 2)).signature()
    # A reference's own scope may only forward the type.
    found = [
        MethodRef(other, method, tuple(arguments))
        for other in (others if coded & 3 else [assembly])
        if (type_ := _find_type(other, *path))
        for method in other.methods_named(type_, name)
        if _ArgumentReader(other, other.signature(method)).signature() == wanted
    ]
    if len(found) != 1:
        raise MetadataError(f"{len(found)} methods fit a reference to {name}")
    return found[0]


def _arguments(assembly: Assembly, blob: Blob) -> list[str]:
    return _ArgumentReader(assembly, blob).types()


def _path(assembly: Assembly, coded: int) -> tuple[str, tuple[str, ...]]:
    """Of a TypeDef or a TypeRef: its namespace, and its name after those of the types around it."""
    row, tag = divmod(coded, 4)
    if not tag:
        return assembly.type(row).namespace, assembly.type(row).path
    name, namespace = (assembly.metadata.text(Table.TYPE_REF, row, column) for column in (1, 2))
    scope, kind = divmod(assembly.metadata.cell(Table.TYPE_REF, row, 0), 4)
    if kind != _NESTED_SCOPE:
        return namespace, (name,)
    namespace, outer = _path(assembly, scope << 2 | 1)
    return namespace, (*outer, name)


def _find_type(assembly: Assembly, namespace: str, path: tuple[str, ...]) -> Type | None:
    named = map(assembly.type, assembly.types_named(path[-1]))
    return next((each for each in named if (each.namespace, each.path) == (namespace, path)), None)
