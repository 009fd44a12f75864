"""Writes a method's signature (ECMA-335, II.23.2) as C# does, without namespaces."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from collector.runtimes.dotnet.metadata.assembly import Assembly
from collector.runtimes.dotnet.metadata.tables import Blob, Table

HAS_TYPE_PARAMETERS = 0x10
_PRIMITIVES = "void bool char sbyte byte short ushort int uint long ulong float double string"
KEYWORDS = dict(enumerate(_PRIMITIVES.split(), 1)) | {
    0x16: "TypedReference",
    0x18: "nint",
    0x19: "nuint",
    0x1C: "object",
}
_ARITY = re.compile(r"`\d+$")
_MAX_RANK = 32


class Element(IntEnum):
    POINTER = 0x0F
    BY_REFERENCE = 0x10
    VALUE_TYPE = 0x11
    CLASS = 0x12
    TYPE_PARAMETER = 0x13
    ARRAY = 0x14
    GENERIC_INSTANCE = 0x15
    FUNCTION_POINTER = 0x1B
    VECTOR = 0x1D
    METHOD_TYPE_PARAMETER = 0x1E
    REQUIRED_MODIFIER = 0x1F
    OPTIONAL_MODIFIER = 0x20
    PINNED = 0x45


class Signature(NamedTuple):
    result: str
    parameters: list[str]

    @property
    def as_pointer(self) -> str:
        return f"delegate*<{', '.join([*self.parameters, self.result])}>"


def without_arity(type_name: str) -> str:
    return _ARITY.sub("", type_name)


def bracketed(type_arguments: Sequence[str]) -> str:
    return f"<{', '.join(type_arguments)}>" if type_arguments else ""


def array_of(element: str, rank: int) -> str:
    return f"{element}[{',' * (min(rank, _MAX_RANK) - 1)}]"


def item_or_unknown(names: Sequence[str], position: int) -> str:
    return names[position] if position < len(names) else "?"


def signature_of(assembly: Assembly, method: int) -> Signature:
    return _OwnSignatureReader(assembly, method).signature()


class SignatureReader(ABC):
    def __init__(self, assembly: Assembly, blob: Blob) -> None:
        self.assembly = assembly
        self._blob = blob

    @abstractmethod
    def named(self, coded: int, arguments: list[str]) -> str:
        """`coded` is the row of a TypeDef or a TypeRef, above a tag of two bits."""

    @abstractmethod
    def parameter(self, position: int, *, of_method: bool) -> str: ...

    def signature(self) -> Signature:
        if self._blob.byte() & HAS_TYPE_PARAMETERS:
            self._blob.compressed()
        count = self._blob.compressed()
        return Signature(self.type(), [self.type() for _ in range(count)])

    def types(self) -> list[str]:
        return [self.type() for _ in range(self._blob.compressed())]

    def type(self) -> str:
        blob = self._blob
        match element := blob.byte():
            case Element.POINTER:
                return f"{self.type()}*"
            case Element.BY_REFERENCE:
                return f"ref {self.type()}"
            case Element.VALUE_TYPE | Element.CLASS:
                return self.named(blob.compressed(), [])
            case Element.TYPE_PARAMETER | Element.METHOD_TYPE_PARAMETER:
                return self.parameter(blob.compressed(), of_method=element == Element.METHOD_TYPE_PARAMETER)
            case Element.VECTOR:
                return array_of(self.type(), 1)
            case Element.ARRAY:
                name = array_of(self.type(), blob.compressed())
                blob.skip_bounds()
                return name
            case Element.GENERIC_INSTANCE:
                # Whether it is a class or a value type.
                blob.byte()
                return self.named(blob.compressed(), self.types())
            case Element.FUNCTION_POINTER:
                return self.signature().as_pointer
            case Element.REQUIRED_MODIFIER | Element.OPTIONAL_MODIFIER:
                blob.compressed()
                return self.type()
        return KEYWORDS.get(element, "?")


class _OwnSignatureReader(SignatureReader):
    def __init__(self, assembly: Assembly, method: int) -> None:
        super().__init__(assembly, assembly.signature(method))
        self._method = method

    def named(self, coded: int, arguments: list[str]) -> str:
        row, tag = divmod(coded, 4)
        name = without_arity(
            self.assembly.metadata.text(Table.TYPE_REF if tag == 1 else Table.TYPE_DEF, row, 1)
        )
        if name == "Nullable" and arguments:
            return f"{arguments[0]}?"
        return "decimal" if name == "Decimal" else name + bracketed(arguments)

    def parameter(self, position: int, *, of_method: bool) -> str:
        assembly, method = self.assembly, self._method
        names = (
            assembly.method_type_parameters(method) if of_method else assembly.type_of(method).type_parameters
        )
        return item_or_unknown(names, position)
