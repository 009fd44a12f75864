"""The code that reports a memory's growth, and the blocks that an allocator gives out and takes back.

An allocator's code moves to a new function, and a wrapper takes its index. So every way to call it is seen,
and the block is charged once the allocator's own frame has closed: to its caller.
"""

from functools import cached_property

from collector.capture.instrument.additions import Additions
from collector.capture.instrument.allocator_forms import Argument, Shape
from collector.capture.instrument.frames import frame_for
from collector.capture.instrument.scan import Exceptions
from collector.wasm import encoding
from collector.wasm.assembly import END, NO_VALUES, f64, i32, i64, op
from collector.wasm.module import WasmModule
from collector.wasm.types import F64, FUNCREF, I32, I64, ValueType

# (a funcref for each slot, the heap's key salt: i32) -> ()
CONNECT_HEAP_EXPORT = "wasmscope:connect-heap"

# The recorder's noteGrowth, beginAllocating, endAllocating and freeBlock.
_GROWN, _BEGIN, _END, _FREE = _SLOTS = range(4)
_SIGNATURES: list[tuple[list[ValueType], list[ValueType]]] = [
    ([F64], []),
    ([I32], [I32]),
    ([I32] * 6, []),
    ([I32] * 2, []),
]
_FAILED = -1
_LARGEST_SIZE = (1 << 32) - 1
# The alignment and the offset of a load from the first memory.
_PLAINLY = (0, 0)


class HeapProbes:
    """It adds nothing to a module until it is asked for code."""

    def __init__(self, module: WasmModule, additions: Additions, exceptions: Exceptions) -> None:
        self._module = module
        self._additions = additions
        self._exceptions = exceptions
        self._growers: dict[int, int] = {}

    def grow(self, memory: int) -> bytes:
        """In place of `memory.grow`."""
        if memory >= len(self._module.all_memories):
            return op("memory.grow", memory)
        if memory not in self._growers:
            self._growers[memory] = self._add_grower(memory)
        return op("call", self._growers[memory])

    def wrapper(self, function: int, body: bytes, shape: Shape, is_followed: bool) -> bytes:
        """The new body of an allocator, which calls `body`. Blocks that are not followed are never live."""
        params, results = self._module.signature(function)
        moved = self._additions.add_body(self._module.function_types[function], body)
        call = b"".join(op("local.get", at) for at in range(len(params))) + op("call", moved)
        given = {argument: op("local.get", at) for at, argument in enumerate(shape)}
        heap = op("global.get", self._salt)
        old = self._key(given[Argument.BLOCK]) if Argument.BLOCK in given else i32(0)
        if Argument.SIZE not in given:
            return _locals() + heap + old + self._call(_FREE) + call + END

        outer, result = len(params), len(params) + 1
        block = op("local.get", result)
        if Argument.OUT in given:
            stored = given[Argument.OUT] + op("i64.load" if self._is_wide else "i32.load", *_PLAINLY)
            block += op("if") + I32 + i32(0) + op("else") + self._key(stored) + END
        else:
            block = self._key(block)
        begin = heap + self._call(_BEGIN) + op("local.set", outer)
        state = op("local.get", outer) + heap + i32(is_followed)
        end = state + old + block + self._size(given) + self._call(_END)
        returned = op("local.set", result) + end + op("local.get", result)
        thrown = state + i32(0) * 3 + self._call(_END)
        frame = frame_for(self._additions, results, self._exceptions)
        return _locals(I32, *results) + begin + frame.opening + call + frame.closing(returned, thrown)

    def _add_grower(self, memory: int) -> int:
        limits = self._module.all_memories[memory]
        kind, value, constant = ("i64", I64, i64) if limits.is_64_bit else ("i32", I32, i32)
        pages, before = op("local.get", 0), 1
        code = pages + op("memory.grow", memory) + op("local.tee", before)
        code += constant(_FAILED) + op(f"{kind}.ne") + pages + constant(0) + op(f"{kind}.ne") + op("i32.and")
        size = pages + op(f"f64.convert_{kind}_u") + f64(limits.page_bytes) + op("f64.mul")
        code += op("if") + NO_VALUES + size + self._call(_GROWN) + END + op("local.get", before) + END
        return self._additions.add_body(self._additions.add_type([value], [value]), _locals(value) + code)

    @property
    def _is_wide(self) -> bool:
        return self._module.all_memories[0].is_64_bit

    def _key(self, address: bytes) -> bytes:
        """An i32. The high half of an address goes into the bits that alignment leaves free."""
        if not self._is_wide:
            return address
        return address + address + i64(32) + op("i64.shr_u") + op("i64.xor") + op("i32.wrap_i64")

    def _size(self, given: dict[Argument, bytes]) -> bytes:
        """An i32. An allocator fails if the product overflows."""
        size = given[Argument.SIZE]
        if Argument.COUNT in given:
            size += given[Argument.COUNT] + op("i64.mul" if self._is_wide else "i32.mul")
        if not self._is_wide:
            return size
        largest = i64(_LARGEST_SIZE)
        lesser = op("i64.lt_u") + op("select") + encoding.vector([I64])
        return (size + largest) * 2 + lesser + op("i32.wrap_i64")

    def _call(self, slot: int) -> bytes:
        return i32(slot) + op("call_indirect", self._additions.add_type(*_SIGNATURES[slot]), self._table)

    @cached_property
    def _salt(self) -> int:
        return self._additions.add_variable()

    @cached_property
    def _table(self) -> int:
        """As the other probes' table, it starts out holding functions that do nothing."""
        additions = self._additions
        idle = [
            additions.add_function(additions.add_type(params, results), i32(0) * len(results) + END)
            for params, results in _SIGNATURES
        ]
        table = additions.add_function_table(idle)
        connect = b"".join(i32(slot) + op("local.get", slot) + op("table.set", table) for slot in _SLOTS)
        connect += op("local.get", len(_SLOTS)) + op("global.set", self._salt)
        additions.add_export(CONNECT_HEAP_EXPORT, [FUNCREF] * len(_SLOTS) + [I32], [], connect)
        return table


def _locals(*types: ValueType) -> bytes:
    return encoding.vector([encoding.unsigned(1) + each for each in types])
