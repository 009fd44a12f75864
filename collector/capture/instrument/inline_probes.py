"""The fast paths of the recorder's `enter` and `leave`, to be written into a function.

They follow runtime_hooks/assembly/recorder/stack.ts. Each access to a second memory costs the engine a load
of its base, so they make as few as they can: on leaving, the caller's node comes from a local.
"""

from functools import cache

from collector.capture.instrument import recorder_layout as layout
from collector.wasm import encoding
from collector.wasm.assembly import END, NO_VALUES, access, i32, i64, op
from collector.wasm.types import I32, I64

# The declarations of three more locals: the caller's node, the entry, and the entry's second half.
LOCALS = (encoding.unsigned(2) + I32, encoding.unsigned(1) + I64)
LOCAL_COUNT = 3

_ENTRY_MASK = ((1 << layout.RECENT_BITS) - 1) * layout.RECENT_SIZE
_TRY_FAST = (op("block") + NO_VALUES) * 2
_GO_SLOW = op("br_if", 0)
_FAST_ENDS = op("br", 1) + END


def enter(memory: int, first_local: int, function_id: int, is_reentry: bytes, slow: bytes) -> bytes:
    """`is_reentry` gives whether this is a resume, which only `slow` counts. It may be empty."""
    before_slot, before_id, after_id = _enter_pieces(memory, first_local)
    slot = (function_id * layout.RECENT_MULTIPLIER & 0xFFFFFFFF) >> (28 - layout.RECENT_BITS) & _ENTRY_MASK
    reentry = is_reentry and is_reentry + _GO_SLOW
    return b"".join((before_slot, reentry, i32(slot), before_id, i64(function_id << 32), after_id, slow, END))


def leave(memory: int, first_local: int, slow: bytes) -> bytes:
    return _fast_leave(memory, first_local) + slow + END


@cache
def _enter_pieces(memory: int, first_local: int) -> tuple[bytes, bytes, bytes]:
    parent, entry, counted = range(first_local, first_local + LOCAL_COUNT)
    calls = layout.RECENT + layout.RECENT_CALLS
    load_parent = i32(0) + access("i32.load", memory, layout.CURRENT) + op("local.tee", parent)
    find_entry = op("local.get", parent) + op("i32.xor") + i32(_ENTRY_MASK) + op("i32.and")
    load_key = op("local.tee", entry) + access("i64.load", memory, layout.RECENT + layout.RECENT_PARENT)
    compare_key = op("local.get", parent) + op("i64.extend_i32_u") + op("i64.or") + op("i64.ne") + _GO_SLOW
    count = op("local.get", entry) + access("i64.load", memory, calls) + i64(1) + op("i64.add")
    check_count = op("local.tee", counted) + op("i32.wrap_i64") + i32(layout.CHECK_EVERY - 1) + op("i32.and")
    store_count = op("local.get", entry) + op("local.get", counted) + access("i64.store", memory, calls)
    node = op("local.get", counted) + i64(32) + op("i64.shr_u")
    store_node = i32(0) + node + access("i64.store32", memory, layout.CURRENT)
    return (
        _TRY_FAST + load_parent + _unless_above_limit(memory),
        find_entry + load_key,
        compare_key + count + check_count + op("i32.eqz") + _GO_SLOW + store_count + store_node + _FAST_ENDS,
    )


@cache
def _fast_leave(memory: int, parent: int) -> bytes:
    store_parent = i32(0) + op("local.get", parent) + access("i32.store", memory, layout.CURRENT)
    return _TRY_FAST + op("local.get", parent) + _unless_above_limit(memory) + store_parent + _FAST_ENDS


def _unless_above_limit(memory: int) -> bytes:
    return i32(0) + access("i32.load", memory, layout.LIMIT) + op("i32.le_s") + _GO_SLOW
