"""Turns the symbols of Mono's AOT compiler back into C# names, as far as they allow.

A symbol is the assembly and then the method's full name, with `_` for nearly every punctuation mark:
`Shop.Cart/<>c:<Add>b__2_0 (int)` in Shop.dll becomes `Shop_Shop_Cart__c__Addb__2_0_int`. So where the
parameters begin is a guess, and a name that has `_` in it is split there.
"""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import NamedTuple

from collector.model.profile import TO_COMPILED, TO_INTERPRETED
from collector.runtimes.dotnet.locator import ENTRY_EXPORT
from collector.wasm.module import Kind, SectionId, WasmModule

_CORE_LIBRARY = {"corlib": "System.Private.CoreLib"}
# Holds the generic instances of all assemblies.
_SHARED_INSTANCES = "aot_instances"
_IMAGE_FUNCTION = re.compile(r"mono_aot_(\w+?)_(?:get_method|init_method\w*)")
_REPEATED_ROOT = re.compile(r"(([A-Z][A-Za-z0-9]*)(?:_[A-Za-z0-9]+)*?)_\2_")
_WRAPPER = re.compile(r"(?:aot_)?wrapper_(.+)")
_STATE_MACHINE = re.compile(r"(.+?)__([A-Za-z]\w*?)d__\d+(?:_\w+)?_MoveNext")
_CLOSURE = r"(.+?)(?:__c(?:__DisplayClass\d+_\d+)?)?__([A-Za-z][A-Za-z0-9]*?)"
_LAMBDA = re.compile(_CLOSURE + r"b__(?:\d+_)?(\d+)(?:_\w*)?")
_LOCAL_FUNCTION = re.compile(_CLOSURE + r"g__([A-Za-z0-9]+)_\d+\w*")
_KEYWORDS = "bool byte sbyte char int16 uint16 int uint long ulong single double string object intptr uintptr"
_SIMPLE_TYPE = rf"(?:{_KEYWORDS.replace(' ', '|')}|[A-Za-z0-9]+_(?:REF|INST|GSHAREDVT|[U]?(?:BYTE|INT|LONG)))"
_SHARING_SUFFIX = re.compile(r"_[A-Z]+$")
_SPELLINGS = {"single": "float", "int16": "short", "uint16": "ushort", "intptr": "nint", "uintptr": "nuint"}
_TRANSITIONS = {
    "do_jit_call": TO_COMPILED,
    "interp_entry": TO_INTERPRETED,
    "mono_jiterp_interp_entry": TO_INTERPRETED,
}


class Part(Enum):
    """What a compiled function is to the C# that was written."""

    METHOD = auto()
    # The MoveNext of an async method or an iterator.
    STEP = auto()
    # The rest of what the C# compiler adds.
    PLUMBING = auto()
    WRAPPER = auto()
    TRANSITION = auto()


class AotName(NamedTuple):
    name: str
    # Empty for a transition or a wrapper, which is the runtime's code and not C#.
    assembly: str = ""
    # For callspecs.
    namespace: str = ""
    type: str = ""
    method: str = ""
    part: Part = Part.METHOD
    # Its place among those with the same name.
    rank: int = 1

    @property
    def is_recorded(self) -> bool:
        """Without --native. The interpreter reports no wrappers or plumbing either."""
        return self.part not in (Part.PLUMBING, Part.WRAPPER)

    def shown(self, others: int) -> str:
        """`others` more methods have the same function."""
        return (
            self.name
            + f" #{self.rank}" * (self.rank > 1)
            + f" (or {others} more with the same code)" * (others > 0)
        )


def is_aot_build(module: WasmModule) -> bool:
    """Each image exports a function, and that of shared generic instances is also known by a name."""
    exports = module.exported(Kind.FUNCTION)
    if ENTRY_EXPORT not in exports:
        return False
    data = module.section(SectionId.DATA)
    has_instances = data is not None and module.data.find(b"aot-instances", data.start, data.end) >= 0
    return has_instances or bool(aot_images(exports))


def aot_images(symbols: Iterable[str]) -> frozenset[str]:
    """The prefixes of the compiled assemblies, from the functions that each one is given."""
    return frozenset(found[1] for symbol in symbols if (found := _IMAGE_FUNCTION.fullmatch(symbol)))


def decode(symbol: str, images: Collection[str] = ()) -> AotName | None:
    """None for one of the runtime's ordinary C functions."""
    if symbol in _TRANSITIONS:
        return AotName(f"{_TRANSITIONS[symbol]} {symbol}", part=Part.TRANSITION)
    prefixes = [
        each for each in (*images, *_CORE_LIBRARY, _SHARED_INSTANCES) if symbol.startswith(f"{each}_")
    ]
    if not prefixes and (repeated := _REPEATED_ROOT.match(symbol)):
        prefixes = [repeated[1]]
    if not prefixes:
        return None
    # `Shop_Web_Shop_Cart_Add` fits both Shop and Shop.Web.
    prefix = max(prefixes, key=len)
    rest = symbol[len(prefix) + 1 :]
    if wrapper := _WRAPPER.fullmatch(rest):
        return AotName(f"[wrapper] {wrapper[1]}", part=Part.WRAPPER)
    return _method(rest, _CORE_LIBRARY.get(prefix) or prefix.replace("_", "."))


def _method(text: str, assembly: str) -> AotName | None:
    if found := _LAMBDA.fullmatch(text):
        owner, method, suffix = found[1], found[2], f".<lambda {int(found[3]) + 1}>"
    elif found := _LOCAL_FUNCTION.fullmatch(text):
        owner, method, suffix = found[1], found[2], f".{found[3]}"
    elif found := _STATE_MACHINE.fullmatch(text):
        owner, method, suffix = found[1], found[2], ".<state machine>"
    elif found := _plain_method(text):
        owner, method = found[1], found[2].replace("_c", ".c", 1) if found[2][0] == "_" else found[2]
        suffix = f"({_type_list(found[3])})" if found[3] else ""
    else:
        return None
    plain_type, type_arguments = _generic_type(owner)
    namespace, _, short_type = plain_type.rpartition(".")
    accessor, _, subject = method.partition("_")
    special = {".ctor": short_type, ".cctor": f"static {short_type}"}
    member = special.get(method) or (f"{subject}.{accessor}" if accessor in ("get", "set") else method)
    return AotName(f"{plain_type}{type_arguments}.{member}{suffix}", assembly, namespace, plain_type, method)


def _plain_method(text: str) -> re.Match[str] | None:
    """Type, method and parameters. A parameter is a keyword, a type parameter or starts with a namespace."""
    root = re.escape(text.partition("_")[0])
    owner = rf"[A-Za-z0-9]+(?:_[A-Za-z][A-Za-z0-9]*)*?(?:_\d(?:_{_SIMPLE_TYPE})+|_\d_\w+?)?"
    method = r"_c?ctor|(?:get_|set_|op_)?[A-Z][A-Za-z0-9]*"
    parameters = rf"(?:{_SIMPLE_TYPE}(?:_|$)|(?:System|Microsoft|{root})_)\w*"
    return re.fullmatch(rf"({owner})_({method})(?:_({parameters}))?", text)


def _generic_type(text: str) -> tuple[str, str]:
    name, *arguments = re.split(r"_\d_", text, maxsplit=1)
    return name.replace("_", "."), "".join(f"<{_type_list(each)}>" for each in arguments)


def _type_list(text: str) -> str:
    """Only a list of simple types can be split. Any other is kept, and still tells overloads apart."""
    if not re.fullmatch(rf"{_SIMPLE_TYPE}(?:_{_SIMPLE_TYPE})*", text):
        return text
    names = (_SHARING_SUFFIX.sub("", each) for each in re.findall(rf"({_SIMPLE_TYPE})(?:_|$)", text))
    return ", ".join(_SPELLINGS.get(name, name) for name in names)
