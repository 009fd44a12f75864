"""Decodes how an image tells which method an extra one is. Mono reads the same in `decode_method_ref`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple

from collector.runtimes.dotnet.compiled.images import AssemblyId, Image
from collector.runtimes.dotnet.metadata.assembly import Assembly, Type
from collector.runtimes.dotnet.metadata.csharp_names import argument_name
from collector.runtimes.dotnet.metadata.signatures import (
    HAS_TYPE_PARAMETERS,
    KEYWORDS,
    Element,
    Signature,
    array_of,
    item_or_unknown,
)
from collector.runtimes.dotnet.metadata.tables import Blob, MetadataError
from collector.runtimes.dotnet.metadata.tokens import ROW, MethodRef, resolve_method, type_spec_name


class _Method(IntEnum):
    """The top byte of a reference to a method. A lower one is the position of its assembly."""

    LARGE_IMAGE_INDEX = 249
    NO_TRAMPOLINE = 251
    WRAPPER = 252
    GENERIC_INSTANCE = 253
    TOKEN = 254
    IN_BLOB = 255


_FIRST_SPECIAL = 240


class _Class(IntEnum):
    OWN = 1
    OF_ASSEMBLY = 2
    TOKEN = 3
    GENERIC_INSTANCE = 4
    PARAMETER = 5
    ARRAY = 6
    IN_BLOB = 7
    POINTER = 8


# By Mono's MonoWrapperType.
_WRAPPERS = {
    1: "delegate invoke",
    2: "delegate begin invoke",
    3: "delegate end invoke",
    4: "runtime invoke",
    5: "native to managed",
    6: "managed to native",
    7: "managed to managed",
    8: "synchronized",
    10: "cast",
    11: "array store",
    12: "unbox",
    13: "write barrier",
    14: "other",
    15: "allocate",
}


class _Subtype(IntEnum):
    """Of Mono's WrapperSubtype, those that say more about a wrapper."""

    STRING_CONSTRUCTOR = 2
    RUNTIME_INVOKE = 11
    RUNTIME_INVOKE_DIRECT = 13
    RUNTIME_INVOKE_VIRTUAL = 14
    RUNTIME_HELPER = 15
    PLATFORM_INVOKE = 19
    SYNCHRONIZED_INNER = 20
    ARRAY_HELPER = 24
    SHARED_IN = 27
    SHARED_OUT = 28
    INTERPRETER_IN = 29
    INTERPRETER_FRAME = 30
    INITIALISE = 31


_OTHER_WRAPPERS: dict[int, str] = {
    _Subtype.SHARED_IN: "arguments in",
    _Subtype.SHARED_OUT: "arguments out",
    _Subtype.INTERPRETER_IN: "interpreter entry",
}


class Wrapper(NamedTuple):
    """Code that the runtime generates, and that has no row."""

    description: str


class _ClassRef(NamedTuple):
    # Without its namespace, as a type argument is written.
    name: str
    definition: Type | None = None


class MissingAssemblyError(MetadataError):
    """The message is its name."""


class References:
    """Any method may raise `MetadataError`."""

    def __init__(self, image: Image, assemblies: Mapping[str, Assembly]) -> None:
        """`assemblies` go by GUID."""
        self._image = image
        self._assemblies = assemblies
        self._classes: dict[int, _ClassRef] = {}
        self._argument_lists: dict[int, tuple[str, ...]] = {}

    def method_at(self, offset: int) -> MethodRef | Wrapper:
        return self._method(self._blob(offset))

    def _blob(self, offset: int) -> Blob:
        return Blob(self._image.memory, self._image.blob + offset)

    def _assembly(self, position: int) -> Assembly:
        if position >= len(self._image.assemblies):
            raise MetadataError("a reference names an assembly that its image does not list")
        return self._assembly_with(self._image.assemblies[position])

    def _assembly_with(self, wanted: AssemblyId) -> Assembly:
        if wanted.guid not in self._assemblies:
            raise MissingAssemblyError(wanted.name)
        return self._assemblies[wanted.guid]

    def _method(self, blob: Blob) -> MethodRef | Wrapper:
        value = blob.compressed()
        match kind := value >> 24:
            case _Method.NO_TRAMPOLINE:
                return self._method(blob)
            case _Method.IN_BLOB:
                return self.method_at(blob.compressed())
            case _Method.WRAPPER:
                return self._wrapper(blob)
            case _Method.LARGE_IMAGE_INDEX:
                return MethodRef(self._assembly(blob.compressed()), blob.compressed() & ROW)
            case _Method.TOKEN:
                assembly = self._assembly(blob.compressed())
                return resolve_method(assembly, blob.compressed(), self._assemblies.values())
            case _Method.GENERIC_INSTANCE:
                owner = self._class(blob).definition
                assembly, row, lists = self._assembly(blob.compressed()), blob.compressed(), blob.compressed()
                given = [self._arguments_at(blob.compressed()) for bit in (1, 2) if lists & bit]
                if owner and owner is not assembly.type_of(row & ROW):
                    raise MetadataError("a generic instance is not of its method's type")
                return MethodRef(assembly, row & ROW, sum(given, ()))
        if kind >= _FIRST_SPECIAL:
            raise MetadataError(f"a reference to a method is of the unknown kind {kind}")
        return MethodRef(self._assembly(kind), value & ROW)

    def _wrapper(self, blob: Blob) -> Wrapper:
        kind = _WRAPPERS.get(blob.compressed())
        if not kind:
            raise MetadataError("a wrapper is of an unknown kind")

        def method() -> str:
            wrapped = self._method(blob)
            return wrapped.description if isinstance(wrapped, Wrapper) else wrapped.name

        def signature() -> str:
            result, parameters = self._signature(blob)
            return f"{result}({', '.join(parameters)})"

        if kind in ("synchronized", "native to managed"):
            return Wrapper(f"{kind}: {method()}")
        if kind in ("write barrier", "unbox"):
            return Wrapper(kind)
        subtype = blob.compressed()
        if kind.startswith("delegate"):
            # Here it says whether the delegate is generic.
            if not subtype and kind == "delegate invoke" and blob.compressed():
                return Wrapper(kind)
            return Wrapper(f"{kind}: {self._class(blob).name if subtype else signature()}")
        if kind in ("allocate", "array store", "cast"):
            return Wrapper(kind)
        details: dict[int, Callable[[], str]] = {
            0: method if kind == "managed to native" else str,
            _Subtype.STRING_CONSTRUCTOR: method,
            _Subtype.RUNTIME_INVOKE: signature,
            _Subtype.RUNTIME_INVOKE_DIRECT: method,
            _Subtype.RUNTIME_INVOKE_VIRTUAL: method,
            _Subtype.RUNTIME_HELPER: lambda: f"runtime helper {blob.compressed()}",
            _Subtype.PLATFORM_INVOKE: method,
            _Subtype.SYNCHRONIZED_INNER: method,
            _Subtype.ARRAY_HELPER: lambda: f"{self._class(blob).name}, {method()}",
            _Subtype.INTERPRETER_FRAME: lambda: "interpreter frame",
            _Subtype.INITIALISE: lambda: "initialise a method",
            **dict.fromkeys(_OTHER_WRAPPERS, signature),
        }
        detail = details.get(subtype, str)()
        kind = _OTHER_WRAPPERS.get(subtype, kind)
        return Wrapper(f"{kind}: {detail}" if detail else kind)

    def _class(self, blob: Blob) -> _ClassRef:
        match kind := blob.compressed():
            case _Class.OWN | _Class.OF_ASSEMBLY:
                row = blob.compressed()
                return _instance(self._assembly(0 if kind == _Class.OWN else blob.compressed()).type(row), ())
            case _Class.GENERIC_INSTANCE:
                return _instance(self._class(blob).definition, self._arguments_at(blob.compressed()))
            case _Class.TOKEN:
                own = self._assembly_with(self._image.own)
                return _ClassRef(type_spec_name(own, blob.compressed() & ROW))
            case _Class.PARAMETER:
                return _ClassRef(self._parameter(blob))
            case _Class.ARRAY:
                rank = blob.compressed()
                return _ClassRef(array_of(self._class(blob).name, rank))
            case _Class.POINTER:
                return _ClassRef(self._type(blob))
            case _Class.IN_BLOB:
                offset = blob.compressed()
                if offset not in self._classes:
                    self._classes[offset] = self._class(self._blob(offset))
                return self._classes[offset]
        raise MetadataError(f"a reference to a type is of the unknown kind {kind}")

    def _parameter(self, blob: Blob) -> str:
        """In code that instances share: `T` for any reference type, `T: int` for any type like an int."""
        if blob.compressed():
            stands_for_any_struct = blob.data[blob.position : blob.position + 1] == bytes(
                [Element.VALUE_TYPE]
            )
            constraint, name = self._type(blob), self._class(blob).name
            if stands_for_any_struct and constraint == "ValueType":
                return f"{name}: any"
            return name if constraint == "object" else f"{name}: {constraint}"
        _element, position, has_owner = (blob.compressed() for _ in range(3))
        if not has_owner:
            return f"T{position}"
        if not blob.compressed():
            owner = self._class(blob).definition
            return item_or_unknown(owner.type_parameters if owner else (), position)
        method = self._method(blob)
        names = method.assembly.method_type_parameters(method.row) if isinstance(method, MethodRef) else []
        return item_or_unknown(names, position)

    def _arguments_at(self, offset: int) -> tuple[str, ...]:
        if offset not in self._argument_lists:
            self._argument_lists[offset] = self._arguments(self._blob(offset))
        return self._argument_lists[offset]

    def _arguments(self, blob: Blob) -> tuple[str, ...]:
        return tuple(self._class(blob).name for _ in range(blob.compressed()))

    def _signature(self, blob: Blob) -> Signature:
        if blob.byte() & HAS_TYPE_PARAMETERS:
            blob.compressed()
        count = blob.compressed()
        return Signature(self._type(blob), [self._type(blob) for _ in range(count)])

    def _type(self, blob: Blob) -> str:
        match element := blob.byte():
            case Element.REQUIRED_MODIFIER:
                for _ in range(blob.compressed()):
                    blob.compressed()
                    self._type(blob)
                return self._type(blob)
            case Element.PINNED:
                return self._type(blob)
            case Element.BY_REFERENCE:
                return f"ref {self._type(blob)}"
            case Element.POINTER:
                return f"{self._type(blob)}*"
            case Element.VALUE_TYPE | Element.CLASS | Element.TYPE_PARAMETER | Element.METHOD_TYPE_PARAMETER:
                return self._class(blob).name
            case Element.VECTOR:
                return array_of(self._class(blob).name, 1)
            case Element.ARRAY:
                name = array_of(self._class(blob).name, blob.compressed())
                blob.skip_bounds()
                return name
            case Element.FUNCTION_POINTER:
                return self._signature(blob).as_pointer
            case Element.GENERIC_INSTANCE:
                return _instance(self._class(blob).definition, self._arguments(blob)).name
        if element not in KEYWORDS:
            raise MetadataError(f"a type is of the unknown kind {element}")
        return KEYWORDS[element]


def _instance(type_: Type | None, arguments: tuple[str, ...]) -> _ClassRef:
    if type_ is None:
        raise MetadataError("a generic instance is of no generic type")
    return _ClassRef(argument_name(type_.namespace, type_.path, arguments), type_)
