"""Finds `mp_execute_bytecode`, which runs every Python function and every step of a generator."""

from collector.errors import CollectorError
from collector.wasm.module import WasmModule
from collector.wasm.search import callers_of

_I32 = b"\x7f"
# It switches on the opcodes from LOAD_CONST_STRING to IMPORT_STAR, so this also fixes the bytecode's version.
_OPCODES = 0x69 - 0x10 + 1
# The call of a function, and the resumption of a generator.
_CALLERS = 2
_LARGEST_TRIED = 8


def locate_hooks(module: WasmModule) -> dict[str, int]:
    def takes_a_frame(function: int) -> bool:
        signature = module.signature(function)
        return (signature.params, signature.results) == ((_I32, _I32), (_I32,))

    def dispatches(function: int) -> bool:
        steps = module.instructions(function)
        return any(step.name == "br_table" and len(step.operands[0]) == _OPCODES for step in steps)

    defined = filter(takes_a_frame, range(len(module.imported_functions), module.function_count))
    largest = sorted(defined, key=lambda function: module.body(function).start - module.body(function).end)
    found = list(filter(dispatches, largest[:_LARGEST_TRIED]))
    if len(found) != 1 or len(list(callers_of(module, found[0]))) != _CALLERS:
        raise CollectorError("its bytecode interpreter was not recognised")
    return {"execute": found[0]}
