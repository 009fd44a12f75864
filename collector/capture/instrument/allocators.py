"""Finds a module's allocator, and judges whether it sees every block."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from collector.capture.instrument.allocator_forms import FORMS, Argument, NamedAllocator, Shape
from collector.model import notices
from collector.model.profile import Notice
from collector.symbols.table import SymbolTable, placeholder
from collector.symbols.toolchain import build_advice
from collector.wasm.module import Kind, WasmModule
from collector.wasm.reader import MalformedModuleError
from collector.wasm.search import callers_of
from collector.wasm.types import I32, I64

_ANY_FORM = re.compile("|".join(f"({form.names})" for form in FORMS))
# Rust's standard library always resizes, so it is not for lack of use that such a module has no `realloc`.
_RUST_NAME = re.compile("__rust|__rdl_|__rg_|dlmalloc::")
_LONGEST_FORWARDER = 32


@dataclass(frozen=True)
class Allocator:
    # By function index.
    shapes: Mapping[int, Shape] = field(default_factory=dict)
    # Whether the freeing of its blocks is seen.
    is_followed: bool = False
    notices: tuple[Notice, ...] = ()


NO_ALLOCATOR = Allocator()


def find_allocator(module: WasmModule, table: SymbolTable, named: Sequence[NamedAllocator]) -> Allocator:
    if not module.all_memories:
        return NO_ALLOCATOR
    first = len(module.imported_functions)
    names = [(table.name(index), index) for index in range(first, module.function_count)]
    has_unnamed = any(name == placeholder(index) for name, index in names)
    names += [(name, index) for name, index in module.exported(Kind.FUNCTION).items() if index >= first]
    shapes, faults = _match(module, names, named)
    for function in list(shapes):
        _add_forwarded(module, function, shapes)

    file, advice = module.file, build_advice(table.outline.toolchain)
    giving = [function for function, shape in shapes.items() if Argument.SIZE in shape]
    freeing = [function for function in shapes if function not in giving]
    # A side module uses the allocator of the module that it is linked to.
    is_linked = bool(module.imported(Kind.MEMORY)) and any(
        _ANY_FORM.fullmatch(table.name(index)) for index in range(first)
    )
    if not giving and not is_linked:
        return Allocator(notices=(*faults, notices.allocator_missing(module=file, advice=advice)))
    if module.all_memories[0].shared:
        return Allocator(shapes, False, (*faults, notices.allocator_threads(module=file)))
    if is_linked:
        return Allocator(shapes, True, tuple(faults))
    if not freeing:
        return Allocator(shapes, False, (*faults, notices.allocator_no_free(module=file)))
    if has_unnamed and not (_is_used(module, giving) and _is_used(module, freeing)):
        return Allocator(shapes, False, (*faults, notices.allocator_bypassed(module=file, advice=advice)))
    is_rust = any(index in shapes and _RUST_NAME.search(name) for name, index in names)
    if (has_unnamed or is_rust) and not any(Argument.BLOCK in shapes[each] for each in giving):
        faults.append(notices.allocator_no_realloc(module=file))
    return Allocator(shapes, True, tuple(faults))


def _match(
    module: WasmModule, names: Sequence[tuple[str, int]], named: Sequence[NamedAllocator]
) -> tuple[dict[int, Shape], list[Notice]]:
    shapes: dict[int, Shape] = {}
    misfits: dict[int, str] = {}
    for name, function in names:
        if (found := _ANY_FORM.fullmatch(name)) and found.lastindex:
            known = FORMS[found.lastindex - 1].shapes
            if shape := next((each for each in known if _fits(module, function, each)), None):
                shapes[function] = shape
            else:
                misfits[function] = name
    faults = []
    for wanted in named:
        # A C++ name matches with its parameters or without.
        functions = {index for name, index in names if wanted.name in (name, name.partition("(")[0])}
        if not functions:
            faults.append(notices.allocator_unmatched(module=module.file, allocator=str(wanted)))
        for function in functions:
            more = len(module.signature(function).params) - len(wanted.shape)
            if _fits(module, function, shape := wanted.shape + (Argument.OTHER,) * more):
                shapes[function] = shape
            else:
                misfits[function] = wanted.name
    if refused := sorted({name for function, name in misfits.items() if function not in shapes}):
        faults.append(notices.allocator_signature(module=module.file, names=refused))
    return shapes, faults


def _fits(module: WasmModule, function: int, shape: Shape) -> bool:
    params, results = module.signature(function)
    word = I64 if module.all_memories[0].is_64_bit else I32
    if len(params) != len(shape):
        return False
    if any(
        value != word for value, argument in zip(params, shape, strict=True) if argument != Argument.OTHER
    ):
        return False
    return Argument.SIZE not in shape or results == ((I32 if Argument.OUT in shape else word),)


def _add_forwarded(module: WasmModule, function: int, shapes: dict[int, Shape]) -> None:
    """An optimiser inlines a function that only calls another. The other may have no name."""
    while (target := _forwards_to(module, function)) is not None and target not in shapes:
        shapes[target] = shapes[function]
        function = target


def _forwards_to(module: WasmModule, function: int) -> int | None:
    body, signature = module.body(function), module.signature(function)
    if body.end - body.start > _LONGEST_FORWARDER:
        return None
    try:
        steps = [(step.name, *step.operands) for step in module.instructions(function)]
    except MalformedModuleError:
        return None
    arguments = [("local.get", at) for at in range(len(signature.params))]
    match steps[len(arguments) :]:
        case [("call" | "return_call", int(target)), *rest] if steps[: len(arguments)] == arguments:
            is_last = rest in ([("end",)], [("return",), ("end",)])
            is_defined = len(module.imported_functions) <= target < module.function_count
            if is_last and is_defined and module.signature(target) == signature:
                return target
    return None


def _is_used(module: WasmModule, functions: Sequence[int]) -> bool:
    """By the rest of the module, and not only by JavaScript."""
    if any(function in element.functions for element in module.elements for function in functions):
        return True
    callers: Iterator[int] = chain.from_iterable(callers_of(module, each) for each in functions)
    try:
        return any(caller not in functions for caller in callers)
    except MalformedModuleError:
        return False
