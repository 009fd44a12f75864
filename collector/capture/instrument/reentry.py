"""Recognises modules that unwind their stack and re-enter it, so that re-entry is not counted as a call."""

import re
from typing import NamedTuple

from collector.wasm.module import Kind, WasmModule
from collector.wasm.reader import Reader
from collector.wasm.types import I32, FunctionType

REWINDING = 2
# Go passes every function the point to continue from, which is 0 for a new call.
GO_SIGNATURE = FunctionType((I32,), (I32,))

# Export names may be minified, so Asyncify is known by its code. Its two start functions are: no locals,
# `i32.const STATE; global.set $state; local.get 0; global.set $data`.
_INDEX = rb"[\x80-\xff]*[\x00-\x7f]"
_START = re.compile(rb"\x00\x41([\x01\x02])\x24(%b)\x20\x00\x24" % _INDEX)


class Asyncify(NamedTuple):
    state_global: int
    # The exports that get or set the state. They are the switch itself, so they get no probes.
    controls: frozenset[int]


def find_asyncify(module: WasmModule) -> Asyncify | None:
    first = len(module.imported_functions)
    bodies = {
        index: module.body(index) for index in module.exported(Kind.FUNCTION).values() if index >= first
    }
    starts = {match.groups() for body in bodies.values() if (match := _START.match(module.data, *body))}
    for state, target in sorted(starts):
        if state == b"\x02" and (b"\x01", target) in starts:
            control = re.compile(rb"\x00(?:\x41[\x00-\x02]\x24%b|\x23%b\x0b)" % ((re.escape(target),) * 2))
            controls = frozenset(index for index, body in bodies.items() if control.match(module.data, *body))
            return Asyncify(Reader(target, module.file).unsigned(64), controls)
    return None


def is_go(module: WasmModule) -> bool:
    return bool(module.custom_sections("go:buildid") or module.custom_sections("go.buildid")) or any(
        item.module in ("go", "gojs") and item.name == "runtime.wasmExit" for item in module.imports
    )
