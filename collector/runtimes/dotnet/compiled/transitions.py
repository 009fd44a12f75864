"""Finds the runtime's functions through which calls pass between compiled and interpreted code."""

from collections import Counter

from collector.model.profile import TO_COMPILED, TO_INTERPRETED
from collector.wasm.module import Kind, WasmModule
from collector.wasm.search import callers_of

# Only `do_jit_call` uses the first import. The second is used by a stub for each number of arguments, and
# they all call `interp_entry`. The export takes the place of that for a method that is entered often.
_CALL_IMPORT = "mono_interp_invoke_wasm_jit_call_trampoline"
_ENTRY_IMPORT = "mono_interp_record_interp_entry"
_HOT_ENTRY_EXPORT = "mono_jiterp_interp_entry"
# A longer function is the interpreter's main loop, into which it was inlined.
_LONGEST = 16 << 10


def find_transitions(module: WasmModule) -> dict[int, str]:
    """Each function's direction. One that is not found is left out."""
    imports = {item.name: index for index, item in enumerate(module.imported_functions)}

    def callers(name: str) -> list[int]:
        return list(callers_of(module, imports[name])) if name in imports else []

    found = {}
    if len(leaving := callers(_CALL_IMPORT)) == 1:
        found[leaving[0]] = TO_COMPILED
    stubs = callers(_ENTRY_IMPORT)
    callees = Counter(
        callee
        for stub in stubs
        for callee in {step.operands[0] for step in module.instructions(stub) if step.name == "call"}
    )
    common = [callee for callee, count in callees.items() if count == len(stubs) and callee >= len(imports)]
    hot_entry = module.exported(Kind.FUNCTION).get(_HOT_ENTRY_EXPORT)
    # With only one of the two, the counts would be too low.
    if len(common) == 1 and hot_entry is not None:
        found |= dict.fromkeys((common[0], hot_entry), TO_INTERPRETED)
    return {index: way for index, way in found.items() if len(module.payload(module.body(index))) <= _LONGEST}
