"""Rewrites a module so that chosen functions report their entry and every exit."""

import json
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from collector.capture.instrument.additions import Additions
from collector.capture.instrument.allocators import NO_ALLOCATOR, Allocator
from collector.capture.instrument.heap_probes import HeapProbes
from collector.capture.instrument.probes import Probes
from collector.capture.instrument.recorder_layout import FIRST_FIXED_FUNCTION
from collector.capture.instrument.reentry import find_asyncify, is_go
from collector.capture.instrument.scan import Exceptions, Scan, Scanner
from collector.capture.instrument.twin import can_have_twin, describe_twin
from collector.errors import CollectorError
from collector.model.notices import functions_unprobed, go_stacks
from collector.model.profile import Notice
from collector.wasm import encoding
from collector.wasm.module import Kind, WasmModule
from collector.wasm.parser import MAX_MODULE_BYTES
from collector.wasm.reader import MalformedModuleError, Reader
from collector.wasm.types import FUNCREF, REF, REF_NULL, GlobalType, ValueType

# JSON that tells the page how to connect the module. It travels with a compiled module, to workers too.
MANIFEST_SECTION = "wasmscope"
# Chromium's main thread compiles and instantiates a module synchronously only up to this size.
SYNCHRONOUS_BYTES = 8 << 20
_SIZE_LIMITS = (SYNCHRONOUS_BYTES, MAX_MODULE_BYTES)
_TWIN_GROWTH = 4096
_FUNCTION_IDS = 1 << 30
_FUNC_HEAP_TYPE = -0x10


@dataclass(frozen=True)
class Rewritten:
    data: bytes
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Engine:
    """What the page that asks for a module can run."""

    # The exception encoding for a module that has none of its own.
    exceptions: Exceptions
    # It has multiple memories, and the recorder's is shared.
    inline: bool = False


def rewrite(
    module: WasmModule,
    module_hash: str,
    selected: Collection[int],
    engine: Engine,
    *,
    first_id: int | None = None,
    rehearsal: Callable[[Engine], Mapping[str, str]] | None = None,
    allocator: Allocator = NO_ALLOCATOR,
    resuming: Collection[int] = (),
) -> Rewritten:
    """Probes the `selected` functions. The page wraps the selected imports, as the manifest tells it."""
    if module.custom_sections(MANIFEST_SECTION):
        raise CollectorError(f"{module.file} already has probes. Serve the module as it was built.")
    asyncify, go = find_asyncify(module), is_go(module)
    wanted = set(selected).difference(asyncify.controls if asyncify else ())
    scanner = Scanner(module)
    scans, undecoded = _scan(module, scanner, wanted, catches=bool(wanted or allocator.shapes))
    first_id = first_id or _fixed_first_id(module_hash, module.function_count)
    exceptions = scanner.exceptions or engine.exceptions

    def probed(inline: bool) -> Rewritten:
        additions = Additions(module)
        heap = HeapProbes(module, additions, exceptions)
        probes = Probes(module, additions, exceptions, asyncify, go, first_id if inline else None, heap)
        bodies, too_large = _bodies(module, probes, scans, wanted, resuming)
        for function, shape in allocator.shapes.items():
            at = 2 * (function - len(module.imported_functions))
            wrapper = heap.wrapper(function, bytes(bodies[at + 1]), shape, allocator.is_followed)
            bodies[at : at + 2] = encoding.unsigned(len(wrapper)), wrapper
        data = b"".join(additions.write(bodies))
        del bodies
        manifest = {
            "hash": module_hash,
            "name": module.file,
            "functions": module.function_count,
            "firstId": first_id,
            "imports": [
                (index, item.module, item.name)
                for index, item in enumerate(module.imported_functions)
                if index in selected
            ],
            "guardable": _is_guardable(module),
            "heap": {"isFollowed": allocator.is_followed} if allocator.shapes else None,
            "twin": describe_twin(module, data) if inline else None,
            "rehearsal": rehearsal and rehearsal(Engine(exceptions, inline)),
        }
        data += encoding.custom_section(MANIFEST_SECTION, json.dumps(manifest).encode())
        return Rewritten(data, (*_notices(module.file, [*undecoded, *too_large], go), *allocator.notices))

    if engine.inline and can_have_twin(module):
        in_line = probed(inline=True)
        if not any(len(module.data) <= limit < len(in_line.data) + _TWIN_GROWTH for limit in _SIZE_LIMITS):
            return in_line
    return probed(inline=False)


def _bodies(
    module: WasmModule,
    probes: Probes,
    scans: Mapping[int, Scan],
    wanted: Collection[int],
    resuming: Collection[int],
) -> tuple[list[bytes | memoryview], list[str]]:
    """Each with its size before it. Also what is wrong with those that should have changed and have not."""
    view = memoryview(module.data)
    bodies: list[bytes | memoryview] = []
    faults = []
    for function, body in enumerate(module.bodies, len(module.imported_functions)):
        code: bytes | memoryview = view[body.start : body.end]
        if scan := scans.get(function):
            if function in wanted:
                changed = probes.probed_body(function, scan, resumes=function in resuming)
            else:
                changed = probes.unprobed_body(function, scan)
            if changed is None:
                faults.append(f"function {function}: probes would take it past the size limit of browsers")
            code = changed or code
        bodies += (encoding.unsigned(len(code)), code)
    return bodies, faults


def _scan(
    module: WasmModule, scanner: Scanner, wanted: Collection[int], *, catches: bool
) -> tuple[dict[int, Scan], list[str]]:
    """The scans of the functions that are to change, and what is wrong with those that cannot."""
    can_wait = any(memory.shared for memory in module.all_memories)
    scans, faults = {}, []
    for function, body in enumerate(module.bodies, len(module.imported_functions)):
        # Any function may wait, grow a memory, or be the one that shows the module's exception encoding.
        if function in wanted or can_wait or (catches and not scanner.exceptions) or scanner.may_grow(body):
            try:
                scan = scanner.scan(body)
            except MalformedModuleError as error:
                if function in wanted:
                    faults.append(f"function {function}: {error.problem} at byte {error.position}")
            else:
                if function in wanted or scan.waits or scan.grows:
                    scans[function] = scan
    return scans, faults


def _fixed_first_id(module_hash: str, function_count: int) -> int:
    """The same on every page, so that a rewritten module can be cached. Few modules overlap."""
    room = _FUNCTION_IDS - FIRST_FIXED_FUNCTION - function_count
    return FIRST_FIXED_FUNCTION + zlib.crc32(module_hash.encode()) % room


def _is_guardable(module: WasmModule) -> bool:
    """Whether JavaScript functions can stand in for the exports: not if functions are passed as values."""
    functions = {*range(len(module.imported_functions)), *module.exported(Kind.FUNCTION).values()}
    values = {value for each in set(map(module.signature, functions)) for value in each.params + each.results}
    globals_ = [item.type for item in module.imports if isinstance(item.type, GlobalType)]
    values.update(each.value for each in globals_)
    globals_ += [each.type for each in module.globals]
    exported = module.exported(Kind.GLOBAL).values()
    values.update(globals_[index].value for index in exported if index < len(globals_))
    return not any(_is_function_reference(module, value) for value in values)


def _is_function_reference(module: WasmModule, value: ValueType) -> bool:
    if value[0] not in (REF, REF_NULL):
        return value == FUNCREF
    heap_type = Reader(value, module.file, 1).signed(33)
    return heap_type == _FUNC_HEAP_TYPE or (
        0 <= heap_type < len(module.types) and bool(module.types[heap_type])
    )


def _notices(name: str, untouched: list[str], go: bool) -> tuple[Notice, ...]:
    notices = []
    if untouched:
        notices.append(functions_unprobed(module=name, count=len(untouched), examples=untouched[:3]))
    if go:
        notices.append(go_stacks(module=name))
    return tuple(notices)
