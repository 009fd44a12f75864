"""Rewrites a module so that chosen functions report their entry and every exit."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from collector.capture.instrument.additions import Additions
from collector.capture.instrument.probes import Probes
from collector.capture.instrument.reentry import find_asyncify, is_go
from collector.capture.instrument.scan import Exceptions, Scanner
from collector.errors import CollectorError
from collector.model.notices import functions_unprobed, go_stacks
from collector.model.profile import Notice
from collector.wasm import encoding
from collector.wasm.module import Kind, WasmModule
from collector.wasm.parser import MAX_BODY_BYTES
from collector.wasm.reader import MalformedModuleError, Reader
from collector.wasm.types import FUNCREF, REF, REF_NULL, GlobalType, ValueType

# JSON that tells the page how to connect the module. It travels with a compiled module, to workers too.
MANIFEST_SECTION = "wasmscope"
_FUNC_HEAP_TYPE = -0x10


@dataclass(frozen=True)
class Rewritten:
    data: bytes
    notices: tuple[Notice, ...]


def rewrite(module: WasmModule, module_hash: str, selected: Collection[int], engine: Exceptions) -> Rewritten:
    """Probes the `selected` functions. The page wraps the selected imports, as the manifest tells it.

    `engine` is the exception encoding for a module that has none of its own.
    """
    if module.custom_sections(MANIFEST_SECTION):
        raise CollectorError(f"{module.file} already has probes. Serve the module as it was built.")
    first = len(module.imported_functions)
    asyncify, go = find_asyncify(module), is_go(module)
    untouched: list[str] = []
    scanner = Scanner(module)
    scans: dict[int, list[int]] = {}
    for function, body in enumerate(module.bodies, first):
        wanted = function in selected and not (asyncify and function in asyncify.controls)
        # Any function at all may be the one that shows the module's exception encoding.
        if wanted or (selected and not scanner.exceptions):
            try:
                positions = scanner.scan(body)
            except MalformedModuleError as error:
                if wanted:
                    untouched.append(f"function {function}: {error.problem} at byte {error.position}")
            else:
                if wanted:
                    scans[function] = positions

    additions = Additions(module)
    probes = Probes(module, additions, scanner.exceptions or engine, asyncify, go)
    view = memoryview(module.data)
    bodies: list[bytes | memoryview] = []
    for function, body in enumerate(module.bodies, first):
        code: bytes | memoryview = view[body.start : body.end]
        if function in scans:
            probed = probes.probed_body(function, scans.pop(function))
            if len(probed) <= MAX_BODY_BYTES:
                code = probed
            else:
                untouched.append(f"function {function}: probes would take it past the size limit of browsers")
        bodies += (encoding.unsigned(len(code)), code)

    pieces = additions.write(bodies)
    manifest = {
        "hash": module_hash,
        "name": module.file,
        "functions": module.function_count,
        "firstId": 1 << 26,
        "imports": [
            (index, item.module, item.name)
            for index, item in enumerate(module.imported_functions)
            if index in selected
        ],
        "guardable": _is_guardable(module),
    }
    pieces.append(encoding.custom_section(MANIFEST_SECTION, json.dumps(manifest).encode()))
    return Rewritten(b"".join(pieces), _notices(module.file, untouched, go))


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
